//! How many threads share a tick makes no difference to what happens in it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use glam::{DVec3, Vec2};
use loam_client::{Button, Client, Intent, Options};
use loam_host::{Host, WorldSpec};
use loam_items::Stack;
use loam_net::{Conditions, Direction, PretendNetwork, Tap};
use loam_protocol::{Event, ToClient, Wire};
use loam_store::Seed;
use loam_survival::Survival;
use tempfile::TempDir;

use crate::rig::settings;

/// Enough for a full room, and for several jobs in each loop.
const CLIENTS: usize = 140;
const TICK: Duration = Duration::from_millis(50);

/// The length and the hash of each message that a client has received.
type Messages = Arc<Mutex<Vec<(usize, u64)>>>;

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(PartialEq)]
struct Outcome {
    blocks: Vec<([i32; 3], u64)>,
    entities: Vec<String>,
    messages: Vec<Vec<(usize, u64)>>,
}

fn play(threads: usize) -> Outcome {
    let (dir, network) = (TempDir::new().expect("a folder is made"), PretendNetwork::new(1));
    let world = WorldSpec { seed: Some(Seed(42)), ..WorldSpec::new(dir.path().join("main")) };
    let mut settings = settings(dir.path());
    // Land is made between ticks, and the order in which it arrives is an input, like a packet's.
    (settings.map.threads, settings.players_max) = (1, 200);
    let mut host = Host::open(Arc::new(Survival), &world, settings, Box::new(network.clone()))
        .expect("it opens");
    let threads = threads.try_into().expect("it is not 0");
    host.fork().expect("there is a room").helpers().set_threads(threads);
    host.set_calendar(SystemTime::UNIX_EPOCH);
    let (mut now, mut clients, mut taps) = (Duration::ZERO, Vec::<Client>::new(), Vec::new());
    let mut tick = |host: &mut Host, clients: &mut [Client], intent: Intent| {
        now += TICK;
        network.set_time(now);
        host.wait_for_workers();
        host.tick(&|| now);
        clients.iter_mut().for_each(|client| client.step(&|| now, &intent));
    };
    while !host.is_ready() {
        tick(&mut host, &mut [], Intent::default());
    }
    host.sim().world.rng.seed(7);
    for number in 0..CLIENTS {
        taps.push(Messages::default());
        let messages = Arc::clone(&taps[number]);
        let link = Tap::new(network.connect(Conditions::default()), move |way, _, bytes| {
            // Each new world gives its map a random id.
            let is_map = |it| matches!(it, ToClient::Event(Event::MapRules(_)));
            if way == Direction::Received
                && !(bytes.len() < 32 && ToClient::decode(bytes).is_ok_and(is_map))
            {
                messages.lock().expect("nothing has panicked").push((bytes.len(), hash_of(bytes)));
            }
        });
        let options =
            Options::headless(format!("player{number}").parse().expect("it is a name"), 32);
        clients.push(Client::new(Box::new(link), options));
    }
    (0..40).for_each(|_| tick(&mut host, &mut clients, Intent::default()));

    host.submit("time set midnight");
    let world = &mut host.sim().world;
    let ids = world.player_ids();
    assert_eq!(ids.len(), CLIENTS);
    for (number, id) in (0..).zip(ids) {
        let place = world.spawn.position
            + DVec3::new(f64::from(number % 12) * 9.0, 12.0, f64::from(number / 12) * 9.0);
        let abilities = &mut world.player_mut(id).expect("they are there").abilities;
        (abilities.invulnerable, abilities.instant_dig) = (true, true);
        world.teleport(id, place, None);
        (0..8).for_each(|_| world.spill(place + DVec3::X * 4.0, Stack::new("loam:dirt", 20)));
    }
    for step in 0..200_u16 {
        for (number, play) in (0_u16..).zip(clients.iter_mut().filter_map(Client::play_mut)) {
            play.set_angles(f32::from(number + step / 30), -0.6);
        }
        let dig = if step % 20 == 0 { Button::CLICK } else { Button::default() };
        tick(&mut host, &mut clients, Intent { walk: Vec2::Y, dig, ..Intent::default() });
    }

    let world = &host.sim().world;
    let blocks = world.terrain().map.blocks();
    let mut blocks = Vec::from_iter(blocks.map(|(pos, it)| (pos.0.into(), hash_of(it.encode()))));
    blocks.sort_unstable();
    assert!(world.entities().iter().any(|(_, it)| it.think_period > 0), "no creature has come");
    let entities = world.entities().iter().map(|it| format!("{it:?}"));
    let players =
        world.players().map(|(id, it)| format!("{id:?} {:?} {:?}", it.body, it.inventory()));
    Outcome {
        blocks,
        entities: entities.chain(players).collect(),
        messages: taps.iter().map(|it| it.lock().expect("nothing has panicked").clone()).collect(),
    }
}

#[test]
fn any_number_of_threads_gives_the_same_world_and_the_same_bytes_to_each_client() {
    let alone = play(1);
    assert!(alone.entities.len() > 512 && alone.messages.iter().all(|it| it.len() > 100));
    for threads in [2, 16] {
        let other = play(threads);
        assert!(alone.blocks == other.blocks, "the land differs with {threads} threads");
        let differing = alone.entities.iter().zip(&other.entities).find(|(a, b)| a != b);
        assert_eq!(differing, None, "with {threads} threads");
        for (client, (ours, theirs)) in alone.messages.iter().zip(&other.messages).enumerate() {
            let differing = ours.iter().zip(theirs).enumerate().find(|(_, (a, b))| a != b);
            assert_eq!(differing, None, "client {client}, with {threads} threads");
        }
        assert!(alone == other, "with {threads} threads");
    }
}
