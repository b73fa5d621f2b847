//! The general hooks through which a game sets its rules, and the view of one dimension.

use std::{cell::RefCell, rc::Rc};

use glam::DVec3;
use loam_items::{MAIN_LIST, Move, SlotRef, Stack};
use loam_mapgen::{Dressing, Params};
use loam_physics::Input;
use loam_protocol::{Action, EntityId, FormId, Sky, Text};
use loam_sim::{
    Alteration, BlockExtras, Cause, Content, Ctx, Damage, DamageKind, DimensionDef, DimensionId,
    Entity, Game, HealthRules, InventoryMove, Registry, Role, Seating, Sim, World, WorldState,
};
use loam_voxel::{Block, ContentId, Node, NodeDef, NodePos, Region};

const ROCK: Node = Node::new(ContentId(2));
const ORIGIN: NodePos = NodePos::new(0, 0, 0);
const CELLAR: DimensionId = DimensionId(1);

/// Players have 50 health and fall harder. The game's own damage is halved, and a crown cannot be dropped.
struct Court(Rc<RefCell<Vec<String>>>);

impl Game for Court {
    fn content(&self) -> Content {
        let cellar = DimensionDef {
            name: "cellar".to_owned(),
            params: Params::default(),
            dressing: Dressing::default(),
            sky: Sky::default(),
            flows: Vec::new(),
        };
        Content {
            nodes: vec![NodeDef { name: "rock".to_owned(), ..NodeDef::default() }],
            health: HealthRules {
                max: 50,
                safe_fall_nodes: 1.0,
                fall_damage_per_node: 3.0,
                ..HealthRules::default()
            },
            dimensions: vec![cellar],
            ..Content::default()
        }
    }

    fn modify_damage(&self, _: &mut World, _: EntityId, damage: &Damage) -> u16 {
        self.0.borrow_mut().push(format!("{:?} {}", damage.kind, damage.amount));
        if damage.kind == DamageKind::Game { damage.amount / 2 } else { damage.amount }
    }

    fn allows_move(&self, _: &World, _: EntityId, planned: &InventoryMove) -> bool {
        planned.thrown.iter().all(|stack| stack.name != "crown")
    }

    fn on_acted(&self, _: &mut Ctx, _: EntityId, action: &Action) {
        if let Action::Select(slot) = action {
            self.0.borrow_mut().push(format!("selected {slot}"));
        }
    }
}

/// A computer player stands 5 nodes above a floor, whose top is at y = 0.5.
fn court() -> (Sim, EntityId, impl Fn() -> Vec<String>) {
    let log = Rc::new(RefCell::new(Vec::new()));
    let (game, state) = (Court(Rc::clone(&log)), WorldState::default());
    let registry = Registry::new(&game, &state.names).expect("the content is valid");
    let mut sim = Sim::new(Box::new(game), registry, state);
    for dimension in [DimensionId::OVERWORLD, CELLAR] {
        for pos in Region::at(ORIGIN).grown(32).blocks() {
            sim.dimension_mut(dimension).publish(
                pos,
                Block::filled(Node::AIR),
                BlockExtras::default(),
            );
        }
    }
    sim.world.set_node(ORIGIN, ROCK);
    let role = Role::Seated(Seating { is_computer: true, ..Seating::default() });
    let player = sim.join("ann".parse().expect("it is a name"), None, role);
    sim.world.teleport(player, DVec3::new(0.0, 5.5, 0.0), None);
    (sim, player, move || log.take())
}

fn health(sim: &Sim, player: EntityId) -> u16 {
    sim.world.player(player).expect("the player has joined").vitals().health
}

#[test]
fn the_game_says_how_much_health_there_is_and_what_a_fall_takes() {
    let (mut sim, player, log) = court();
    assert_eq!(health(&sim, player), 50);
    for _ in 0..120 {
        sim.ctx(Cause::Rule).drive(player, Input::default()).unwrap();
    }
    assert_eq!((health(&sim, player), log()), (38, vec!["Fall 12".to_owned()]));
    sim.ctx(Cause::Rule).heal(player, u16::MAX);
    assert_eq!(health(&sim, player), 50);
}

#[test]
fn the_game_changes_damage_unless_it_is_forced() {
    let (mut sim, player, log) = court();
    sim.ctx(Cause::Rule).damage(player, 10, Text::plain("ouch"));
    assert_eq!(health(&sim, player), 45);
    sim.ctx(Cause::Rule).force_damage(player, 10, Text::plain("ouch"));
    assert_eq!((health(&sim, player), log()), (35, vec!["Game 10".to_owned()]));
}

#[test]
fn a_vetoed_move_changes_nothing() {
    let (mut sim, player, _) = court();
    for item in ["crown", "cabbage"] {
        sim.world.give(player, Stack::new(item, 1));
    }
    let mut throw = |slot| {
        let gesture = Move::Drop { slot: Some(SlotRef::main(slot)), all: true };
        sim.ctx(Cause::Rule).act(player, Action::Move { form: FormId::default(), gesture })
    };
    assert_eq!([throw(0), throw(1)], [None, Some(())]);
    let held = &sim.world.player(player).unwrap().inventory().list(MAIN_LIST)[..2];
    assert_eq!(held, [Some(Stack::new("crown", 1)), None]);
    let lying = Vec::from_iter(sim.world.entities().iter().map(|(_, it)| it.stack.clone()));
    assert_eq!(lying, [Some(Stack::new("cabbage", 1))]);
}

#[test]
fn the_game_hears_only_of_actions_that_were_carried_out() {
    let (mut sim, player, log) = court();
    let results = [3, 200].map(|slot| sim.ctx(Cause::Rule).act(player, Action::Select(slot)));
    assert_eq!((results, log()), ([Some(()), None], vec!["selected 3".to_owned()]));
}

#[test]
fn dimensions_share_their_ids_and_one_audit_log_in_order() {
    let (mut sim, player, _) = court();
    sim.set_audited(true);
    let mut ids = vec![player];
    for dimension in [CELLAR, DimensionId::OVERWORLD, CELLAR] {
        let id = sim.ctx(Cause::Console).within(dimension, |ctx| {
            let key = format!("visit {}", ids.len());
            ctx.world.metadata_mut(ORIGIN).unwrap().fields.insert(key, Vec::new());
            ctx.world.entities_mut().spawn(Entity::of_stack(Stack::new("crown", 1), DVec3::ZERO))
        });
        ids.push(id.unwrap().unwrap());
    }
    assert!(ids.is_sorted_by(|a, b| a < b), "{ids:?}");
    let logged = sim.take_audit_entries().into_iter().map(|entry| match entry.alteration {
        Alteration::Field(change) => (entry.serial, entry.dimension.0, change.key),
        other => panic!("{other:?}"),
    });
    let expected = [(0, 1, "visit 1"), (1, 0, "visit 2"), (2, 1, "visit 3")];
    assert_eq!(
        Vec::from_iter(logged),
        expected.map(|(serial, id, key)| (serial, id, key.to_owned()))
    );
    assert_eq!((sim.world.dimension_id(), sim.world.node(ORIGIN)), (DimensionId::OVERWORLD, ROCK));
    assert_eq!(sim.world.within(CELLAR, |world| world.node(ORIGIN)), Some(Node::AIR));
    assert_eq!(sim.world.within(DimensionId(2), |_| ()), None);
}
