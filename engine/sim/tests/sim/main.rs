//! The seam between the engine and a game.

mod names;
mod protection;
mod rules;

use std::{cell::RefCell, rc::Rc};

use loam_protocol::{EntityId, Text};
use loam_sim::{
    BlockExtras, Cause, Content, Ctx, DimensionId, Game, HOOK_DEPTH_MAX, Metadata, NodeHooks, Pace,
    Phase, PlayerRecord, Registry, Role, Sim, WorldState,
    commands::{Caller, Progress, Scope},
};
use loam_voxel::{Block, ContentId, Face, LightPassage, Node, NodeDef, NodePos, Region};

const FUSE: Node = Node::new(ContentId(2));
const SPARK: Node = Node::new(ContentId(3));
const LAMP: Node = Node::new(ContentId(4));
const VINE: Node = Node::new(ContentId(5));
const ORIGIN: NodePos = NodePos::new(0, 0, 0);

/// A fuse sets a spark east of it, and a spark a lamp. A vine sets another vine, without end.
/// It holds an `Rc`, so it is not `Send`.
struct Chain(Rc<RefCell<Vec<String>>>);

impl Chain {
    fn log(&self, line: String) {
        self.0.borrow_mut().push(line);
    }
}

impl Game for Chain {
    fn content(&self) -> Content {
        let def = |name: &str, glow| NodeDef {
            name: name.to_owned(),
            glow,
            light: LightPassage::Clear,
            ..NodeDef::default()
        };
        let hooks =
            [("fuse", NodeHooks::all()), ("spark", NodeHooks::PLACED), ("vine", NodeHooks::PLACED)];
        Content {
            nodes: vec![def("fuse", 0), def("spark", 0), def("lamp", 10), def("vine", 0)],
            hooks: hooks.map(|(name, hooks)| (name.to_owned(), hooks)).into(),
            ..Content::default()
        }
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        ctx.set_node(
            pos.neighbour(Face::East),
            [SPARK, LAMP, Node::AIR, VINE][usize::from(node.content.0 - 2)],
        );
        let (two_on, lamp) = (
            ctx.world.node(ORIGIN.offset(2, 0, 0)),
            ctx.world.light(pos).map(|light| light.lamp()),
        );
        self.log(format!("placed at {pos}: sees the lamp {}, light {lamp:?}", two_on == LAMP));
    }

    fn on_removed(&self, _: &mut Ctx, pos: NodePos, _: Node, metadata: Option<Metadata>) {
        self.log(format!("removed at {pos} with {:?}", metadata.map(|it| it.fields)));
    }

    fn on_neighbour_changed(&self, _: &mut Ctx, pos: NodePos, side: Face) {
        self.log(format!("{side:?} of {pos} changed"));
    }

    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        self.log(format!("{phase:?} at {}", ctx.world.game_time()));
    }
}

fn dark_world() -> (Sim, impl Fn() -> Vec<String>) {
    let log = Rc::new(RefCell::new(Vec::new()));
    let (game, state) = (Chain(Rc::clone(&log)), WorldState::default());
    let registry = Registry::new(&game, &state.names).expect("the content is valid");
    let mut sim = Sim::new(Box::new(game), registry, state);
    for pos in Region::between(ORIGIN, ORIGIN.offset(100, 0, 0)).grown(16).blocks() {
        sim.dimension_mut(DimensionId::OVERWORLD).publish(
            pos,
            Block::filled(Node::AIR),
            BlockExtras::default(),
        );
    }
    (sim, move || log.take())
}

/// Runs a command with every privilege, as that player or else as the console. Returns its reply.
fn run(sim: &mut Sim, player: Option<EntityId>, line: &str) -> Text {
    let (tree, caller) = (sim.commands(), Caller { player, ..Caller::CONSOLE });
    let (handler, draft) = tree.draft(line, caller, &sim.world).expect(line);
    let scope = Scope::of(&sim.world, player);
    let call = draft.bind(caller, scope, &mut sim.world).expect(line).next().expect(line);
    match handler.run(&mut sim.ctx(Cause::Console), &call).expect(line) {
        Progress::Done(reply) => reply,
        _ => panic!("{line} has not finished"),
    }
}

#[test]
fn a_hook_sets_a_node_whose_hook_sets_another_and_all_reads_back_at_once() {
    let (mut sim, log) = dark_world();
    assert_eq!(sim.ctx(Cause::Console).set_node(ORIGIN, FUSE), Some(Node::AIR));
    let expected = [
        "placed at 1,0,0: sees the lamp true, light Some(9)",
        "East of 0,0,0 changed",
        "placed at 0,0,0: sees the lamp true, light Some(8)",
    ];
    assert_eq!(log(), expected);
    let edits: Vec<_> = sim
        .dimension_mut(DimensionId::OVERWORLD)
        .take_edits()
        .into_iter()
        .map(|edit| (edit.new, edit.cause))
        .collect();
    assert_eq!(edits, [FUSE, SPARK, LAMP].map(|node| (node, Cause::Console)));
}

#[test]
fn the_worlds_own_set_node_runs_no_hook() {
    let (mut sim, log) = dark_world();
    sim.world.set_node(ORIGIN, FUSE);
    assert_eq!((log(), sim.world.node(ORIGIN.offset(1, 0, 0))), (Vec::new(), Node::AIR));
    assert_eq!(sim.world.set_node(ORIGIN.offset(0, 500, 0), FUSE), None, "that is not loaded");
}

#[test]
fn hooks_past_the_stated_depth_still_run() {
    let (mut sim, _) = dark_world();
    sim.ctx(Cause::Rule).set_node(ORIGIN, VINE);
    let length = (0..).take_while(|&x| sim.world.node(ORIGIN.offset(x, 0, 0)) == VINE).count();
    assert!(length as u32 > HOOK_DEPTH_MAX + 1);
    assert_eq!(sim.world.node(ORIGIN.offset(length as i32, 0, 0)), Node::IGNORE);
}

#[test]
fn metadata_outlives_a_turn_and_goes_to_the_removal_hook() {
    let (mut sim, log) = dark_world();
    sim.world.set_node(ORIGIN, FUSE);
    sim.world.metadata_mut(ORIGIN).unwrap().fields.insert("a".to_owned(), vec![7]);
    let mut ctx = sim.ctx(Cause::Rule);
    ctx.set_node(ORIGIN, Node { param2: 1, ..FUSE });
    ctx.set_node(ORIGIN, Node::AIR);
    assert_eq!(log(), ["removed at 0,0,0 with Some({\"a\": [7]})"]);
    assert_eq!(sim.world.metadata(ORIGIN), None);
}

#[test]
fn each_phase_calls_the_game_unless_the_world_is_frozen() {
    let (mut sim, log) = dark_world();
    sim.tick(Pace { is_frozen: true, ..Pace::default() });
    sim.tick(Pace::default());
    assert_eq!(
        log(),
        [
            "Players at 0",
            "Border at 0",
            "Weather at 0",
            "Sleep at 0",
            "Time at 1",
            "NodeTicks at 1",
            "FluidTicks at 1",
            "Raids at 1",
            "Mods at 1",
            "Blocks at 1",
            "NodeEvents at 1",
            "Boss at 1",
            "Entities at 1",
            "NodeTimers at 1"
        ]
    );
    (0..300).for_each(|_| sim.tick(Pace::default()));
    assert_eq!(log().last().unwrap(), "NodeEvents at 301", "an empty world has fallen idle");
}

#[test]
fn a_stored_player_without_a_hotbar_still_has_a_slot_in_hand() {
    let (mut sim, _) = dark_world();
    let newcomer = PlayerRecord::newcomer("ann".parse().unwrap(), sim.world.spawn);
    let record = PlayerRecord { inventory: Default::default(), selected: 200, ..newcomer };
    let id = sim.join(record.name.clone(), Some(record), Role::Player);
    assert_eq!(*sim.world.player_mut(id).unwrap().held_slot(), None);
}
