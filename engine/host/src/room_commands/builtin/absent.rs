//! `player`: looking at a player and changing what they have, whether or not they are here.

use glam::DVec3;
use loam_commands::{MODERATE, SERVER, Tree, WORLD};
use loam_items::{Inventory, MAIN_LIST, Stack};
use loam_protocol::{PlayerName, Text};
use loam_sim::{PlayerRecord, World, commands::Call, unpack_contents};
use loam_store::Backups;
use loam_voxel::NodePos;

use crate::{
    files::typed_path,
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

/// A restored player keeps these fields: their homes, their waits, and what they have agreed to.
const KEPT_FIELDS: [&str; 5] = ["#home/", "#back", "#teleported", "#kit/", "#livemap"];

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(MODERATE, "player show <player:word>", |level, call| {
        Continuation::reply_lines(describe(&level.sim.world, &record_of(level, call)?))
    });
    tree.add(WORLD, "player give <player:word> <item:item> [count:1..2304]", give);
    tree.add(WORLD, "player take <player:word> <item:item> [count:1..1000000]", take);
    tree.add(WORLD, "player move <player:word> [to:point]", relocate);
    tree.add(WORLD, "player visit <player:word>", |level, call| {
        let (record, id) = (
            record_of(level, call)?,
            call.caller.player.ok_or_else(|| Text::key("command-needs-player"))?,
        );
        level.sim.world.within(record.dimension, |world| world.teleport(id, record.position, None));
        Continuation::reply(Text::key("command-done"))
    });
    tree.add(SERVER, "player restore <player:word> [backup:1..1000000000]", restore);
}

fn record_of(level: &Level, call: &Call) -> Result<PlayerRecord, Text> {
    let name = call.stored_name(&level.sim.world)?;
    level.player_record(&name).ok_or_else(|| unknown(&name))
}

fn unknown(name: &PlayerName) -> Text {
    Text::key("player-unknown").with("player", name)
}

fn describe(world: &World, record: &PlayerRecord) -> Vec<Text> {
    let heading = Text::key(if world.player_named(&record.name).is_some() {
        "player-is-here"
    } else {
        "player-is-away"
    })
    .with("player", &record.name)
    .with("pos", world.in_dimension(record.dimension, NodePos::containing(record.position)))
    .with_count("health", record.vitals.health);
    [heading].into_iter().chain(describe_inventory(&record.inventory)).collect()
}

/// A line for each list that holds anything.
fn describe_inventory(inventory: &Inventory) -> impl Iterator<Item = Text> {
    fn words(stacks: &mut dyn Iterator<Item = &Stack>) -> String {
        let word = |stack: &Stack| match unpack_contents(stack) {
            Some(inside) => {
                format!("{} {} ({})", stack.count, stack.name, words(&mut inside.iter()))
            }
            None => format!("{} {}", stack.count, stack.name),
        };
        Vec::from_iter(stacks.map(word)).join(", ")
    }
    let lists = inventory.lists().filter(|(_, slots)| slots.iter().any(Option::is_some));
    lists.map(|(list, slots)| {
        Text::plain(loam_protocol::clean_line(
            &format!("{list}: {}", words(&mut slots.iter().flatten())),
            8000,
        ))
    })
}

fn give(level: &mut Level, call: &Call) -> CommandResult {
    let (name, item, count) = (
        call.stored_name(&level.sim.world)?,
        call.get::<String>("item")?,
        call.optional("count").unwrap_or(1),
    );
    let rest = level.edit_player(&name, |record, items| {
        record.inventory.add(MAIN_LIST, Stack::new(&item, count), items)
    });
    match count - rest.ok_or_else(|| unknown(&name))?.map_or(0, |it| it.count) {
        0 => Err(Text::key("give-full").with("player", name)),
        given => Continuation::reply(
            Text::key("give-done")
                .with("player", name)
                .with_count("count", given)
                .with_item("item", &item),
        ),
    }
}

/// With no count, it takes all.
fn take(level: &mut Level, call: &Call) -> CommandResult {
    let (name, item) = (call.stored_name(&level.sim.world)?, call.get::<String>("item")?);
    let wanted = call.optional("count").unwrap_or(u32::MAX);
    let taken = level.edit_player(&name, |PlayerRecord { inventory, .. }, _| {
        let mut slots = Vec::new();
        for (list, stacks) in inventory.lists() {
            let fitting = stacks
                .iter()
                .enumerate()
                .filter(|(_, it)| it.as_ref().is_some_and(|it| it.kind() == item));
            slots.extend(fitting.map(|(at, _)| (list.to_owned(), at)));
        }
        slots.into_iter().fold(0, |taken, (list, at)| {
            let count = u16::try_from(wanted - taken).unwrap_or(u16::MAX);
            taken + inventory.take(&list, at, count).map_or(0, |it| u32::from(it.count))
        })
    });
    let taken = taken.ok_or_else(|| unknown(&name))?;
    let reply = Text::key("player-taken")
        .with("player", name)
        .with_count("count", taken)
        .with_item("item", &item);
    if taken > 0 { Continuation::reply(reply) } else { Err(reply) }
}

/// With no place, to where the caller stands.
fn relocate(level: &mut Level, call: &Call) -> CommandResult {
    let (name, to): (_, DVec3) =
        (call.stored_name(&level.sim.world)?, call.optional("to").unwrap_or(call.origin));
    if !NodePos::containing(to).is_in_world() {
        return Err(Text::key("command-outside-world").with("word", to));
    }
    let moved = level.edit_player(&name, |record, _| {
        (record.dimension, record.position) = (call.dimension, loam_physics::Body::at(to).position);
        (record.velocity, record.fallen) = Default::default();
    });
    moved.ok_or_else(|| unknown(&name))?;
    Continuation::reply(
        Text::key("tp-done").with("player", name).with("pos", NodePos::containing(to)),
    )
}

/// The answer lists what the player had before, since that is gone.
fn restore(level: &mut Level, call: &Call) -> CommandResult {
    let (name, id) = (record_of(level, call)?.name, call.optional::<u32>("backup"));
    let dir = level.data_dir().join(typed_path(&level.settings().backup.dir.to_string_lossy())?);
    let (store, wanted) = (level.saver().store(), name.clone());
    let (world, identity) = (store.dir().to_owned(), store.identity());
    let read = move || Backups::open_to_read(&dir)?.read_player(id, &world, &identity, &wanted);
    let (ticket, result) =
        level.structure_worker.submit(read).ok_or_else(|| Text::key("structure-busy"))?;
    Ok(Continuation::after(
        move |_| result.try_recv().ok(),
        move |level, result| {
            drop(ticket);
            let (id, old) = result.map_err(|cause| Text::plain(cause.to_string()))?;
            let old = old.filter(|it| level.sim.world.is_of_present_holder(it));
            let old = old.ok_or_else(|| {
                Text::key("player-not-in-backup").with("player", &name).with_count("backup", id)
            })?;
            let replaced = level.edit_player(&name, |record, _| {
                let is_kept = |key: &String| KEPT_FIELDS.iter().any(|it| key.starts_with(it));
                record.fields.retain(|key, _| is_kept(key));
                record.fields.extend(old.fields.into_iter().filter(|(key, _)| !is_kept(key)));
                std::mem::replace(&mut record.inventory, old.inventory)
            });
            let replaced = replaced.ok_or_else(|| unknown(&name))?;
            let heading =
                Text::key("player-restored").with("player", &name).with_count("backup", id);
            Continuation::reply_lines(
                [heading].into_iter().chain(describe_inventory(&replaced)).collect(),
            )
        },
    ))
}
