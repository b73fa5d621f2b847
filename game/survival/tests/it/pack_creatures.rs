//! A pack adds creatures that have the bundled behaviours.

use loam_physics::Look;
use loam_protocol::{Action, EntityId, Figure};

use crate::{content::CATALOG, packs::load, rig::Rig};

const CREATURES: &str = r#"
["gems:golem"]
behaviour = "melee"
health = 3
damage = 6
spawns = false

["gems:hare"]
like = ["puffhen"]
texture = "golem.png"
food = "diamond"
spawns_on = ["grass_*"]
"#;
const MODEL: &str = r#"
name = "gems:golem"
texture_size = [64, 64]
bones = [{ name = "body", boxes = [{ from = [-4, 0, -4], size = [8, 28, 8] }] }]
"#;

fn files() -> Vec<(&'static str, &'static [u8])> {
    vec![
        ("gems/content/creatures/all.toml", CREATURES.as_bytes()),
        ("gems/content/models/golem.toml", MODEL.as_bytes()),
        ("gems/content/drops/all.toml", b"'gems:golem' = [{ item = 'diamond', count = [2, 2] }]"),
        ("gems/textures/golem.png", &CATALOG.media["mossling.png"]),
    ]
}

/// Puts the creature before the player, who then acts on it.
fn act_on(rig: &mut Rig, kind: &str, nth: usize, action: fn(EntityId) -> Action) {
    let world = rig.world();
    let (ann, place) =
        world.players().map(|(id, it)| (id, it.body.position)).next().expect("she is there");
    let mut alike = world.entities().iter().filter(|(_, it)| &*it.kind == kind);
    let (id, _) = alike.nth(nth).expect("it is there");
    drop(alike);
    world.entities_mut().update(id, |it| it.body.position = place + glam::DVec3::Z * 1.5);
    let player = world.player_mut(ann).expect("she is there");
    player.look =
        Look::towards((place + glam::DVec3::new(0.0, 0.3, 1.5) - player.body.eye()).as_vec3());
    rig.ctx_of("ann").act(ann, action(id)).expect("she aims at it");
    rig.run(20);
}

#[test]
fn a_monster_has_its_own_look_damage_health_and_drops() {
    let mut rig = Rig::with_files(&files()).join();
    rig.order("time set night; gamerule natural_healing false; summon gems:golem 0 9 3");
    let look = Figure::Model { model: "gems:golem".to_owned(), texture: "golem.png".to_owned() };
    rig.until("it is seen", 20, |rig| {
        rig.play().entities().any(|(_, it)| it.appearance.figure == look)
    });
    rig.until("it strikes", 100, |rig| rig.health() < 20);
    assert_eq!(rig.health(), 14);

    // A bare hand deals 1, and the wounds outlast a restart.
    let punch = |rig: &mut Rig| act_on(rig, "gems:golem", 0, Action::Attack);
    rig.order("gamemode creative ann");
    rig.run(30);
    punch(&mut rig);
    punch(&mut rig);
    let rig = &mut rig.restart().join();
    assert_eq!(rig.entities("golem").len(), 1);
    punch(rig);
    assert_eq!((rig.entities("golem").len(), rig.total("loam:diamond")), (0, 2));
}

#[test]
fn an_animal_spawns_by_itself_on_its_ground() {
    let others = CATALOG.creatures.iter().map(|it| format!("'{}'.spawns = false\n", it.name));
    let others = String::from_iter(others);
    let mut files = files();
    files.push(("later/content/creatures/off.toml", others.as_bytes()));
    let rig = &mut Rig::with_files(&files).join();
    rig.order("time set noon; gamerule spawn_creatures true");
    rig.until("one has come", 600, |rig| !rig.entities("hare").is_empty());
    assert_eq!(rig.entities("hare").len(), rig.world().entities().len());
}

#[test]
fn an_animal_breeds_for_its_own_food() {
    let rig = &mut Rig::with_files(&files()).join();
    rig.order("give ann diamond 2; summon gems:hare 1 9 2; summon gems:hare -1 9 2");
    rig.take_up("diamond");
    rig.run(20);
    for nth in 0..2 {
        act_on(rig, "gems:hare", nth, Action::UseOn);
    }
    rig.until("there is a young one", 300, |rig| rig.entities("hare").len() == 3);
}

#[test]
fn a_creature_takes_what_it_does_not_give_from_what_it_is_like() {
    let catalog = load(&files()).unwrap();
    let hare = catalog.creatures.last().unwrap();
    assert_eq!(
        (&*hare.model, &*hare.texture, &*hare.voice, hare.health),
        ("loam:puffhen", "golem.png", "puffhen", 4)
    );
}
