//! A small game with one of everything.

use std::{cell::RefCell, collections::BTreeMap};

use loam_items::{Accepts, DigRule, Grid, Holder, ItemDef, MAIN_LIST, MAIN_SLOTS, Stack};
use loam_mapgen::{Dressing, GeneratedChunk};
use loam_protocol::{Abilities, Children, EntityId, Form, Lineup, Swatch, Text, Widget};
use loam_sim::{
    Audience, Content, Ctx, EndReason, Game, GameFactory, NodeHooks, Phase, World,
    commands::{Handler, Progress, Tree, WORLD},
};
use loam_voxel::{
    ChunkPos, LightPassage, Liquid, Node, NodeDef, NodePos, NodeSounds, Param2Kind, Shape,
};

/// The game allows no edit here.
pub(crate) const PROTECTED: NodePos = NodePos::new(0, 8, -2);
/// The generation hook puts a lamp here.
pub(crate) const BEACON: NodePos = NodePos::new(47, 20, 0);
/// With this key in the world's storage, the rules crash.
pub(crate) const FLAW: &str = "flaw";
pub(crate) const BIG_FILE_BYTES: usize = 700_000;

thread_local! {
/// The hooks of a world's life that have run on this test's thread, which is its rooms'.
pub(crate) static JOURNAL: RefCell<Vec<String>> = RefCell::default();
}

fn note(entry: impl Into<String>) {
    JOURNAL.with_borrow_mut(|journal| journal.push(entry.into()));
}

/// In the mode `duel` it has four seats, and `win` ends the match. `rich` has one node more.
pub(crate) struct Sandbox;

struct Rules {
    is_rich: bool,
}

impl Drop for Rules {
    fn drop(&mut self) {
        note("released");
    }
}

impl GameFactory for Sandbox {
    fn modes(&self) -> &[&str] {
        &["sandbox", "duel", "rich", "unmakeable"]
    }

    fn lineup(&self, mode: &str) -> Option<Lineup> {
        let swatches = |names: &[&str]| {
            names.iter().map(|&name| Swatch { name: name.to_owned(), colour: [0; 3] }).collect()
        };
        (mode == "duel").then(|| Lineup {
            seats: 4,
            teams: swatches(&["north", "south"]),
            colours: swatches(&["red", "blue", "green", "grey"]),
            factions: vec!["diggers".to_owned(), "masons".to_owned()],
        })
    }

    fn make(&self, mode: &str, _: &std::path::Path) -> Result<Box<dyn Game>, String> {
        assert_ne!(mode, "unmakeable");
        note(format!("made {mode}"));
        Ok(Box::new(Rules { is_rich: mode == "rich" }))
    }
}

fn nodes() -> Vec<NodeDef> {
    let def = |name: &str| NodeDef { name: format!("test:{name}"), ..NodeDef::default() };
    let soft = |name| NodeDef { solid: false, light: LightPassage::Clear, ..def(name) };
    let liquid = |name| {
        let (source, flowing) = (def(name).name, def(name).name);
        let liquid =
            Some(Liquid { source, flowing, viscosity: 0, fog_colour: [0; 3], fog_range: 9.0 });
        NodeDef { liquid, shape: Shape::Liquid, pointable: false, replaceable: true, ..soft(name) }
    };
    let sound = |name: &str| Some(name.to_owned());
    let sounds = NodeSounds {
        step: sound("step"),
        dig: sound("dig"),
        place: sound("place"),
        ..NodeSounds::default()
    };
    vec![
        NodeDef { groups: [("hard".to_owned(), 1)].into(), sounds, ..def("stone") },
        NodeDef {
            glow: 14,
            attached: true,
            shape: Shape::Torch,
            param2: Param2Kind::WallMounted,
            ..soft("torch")
        },
        NodeDef { glow: 14, ..def("lamp") },
        NodeDef { usable: true, ..def("chest") },
        liquid("water"),
        NodeDef { damage_per_s: 8, ..liquid("lava") },
    ]
}

impl Game for Rules {
    fn add_commands(&self, commands: &mut Tree<Handler>) {
        commands.add(WORLD, "win", |ctx, _| {
            ctx.world.end_match(Text::plain("North wins."));
            Ok(Progress::Done(Text::plain("done")))
        });
    }

    fn prepare_navigation(&self, world: &World) {
        note(format!(
            "navigation, spawn loaded: {}",
            world.node(NodePos::containing(world.spawn.position)) != Node::IGNORE
        ));
    }

    fn on_begin_play(&self, _: &mut Ctx) {
        note("begin play");
    }

    fn on_end_play(&self, _: &mut Ctx, reason: EndReason) {
        note(format!("end play: {reason:?}"));
    }

    fn on_leaving(&self, _: &mut Ctx, _: EntityId) {
        note("left");
    }

    fn on_phase(&self, ctx: &mut Ctx, _: Phase) {
        assert!(!ctx.world.storage.contains_key(FLAW), "these rules break on demand");
    }

    fn content(&self) -> Content {
        let item = |node: NodeDef| ItemDef {
            places: Some(node.name.clone()),
            name: node.name,
            ..ItemDef::default()
        };
        let hand = ItemDef {
            digs: vec![DigRule { group: "hard".to_owned(), seconds: vec![1.0] }],
            ..ItemDef::default()
        };
        let mut rng = fastrand::Rng::with_seed(0);
        let files = [
            ("big.wav", BIG_FILE_BYTES),
            ("spark.png", 9),
            ("red.png", 7),
            ("blue.png", 8),
            ("empty.png", 0),
        ];
        let mut file = |(name, bytes): (&str, usize)| {
            (name.to_owned(), (0..bytes).map(|_| rng.u8(..)).collect())
        };
        Content {
            nodes: nodes()
                .into_iter()
                .chain(
                    self.is_rich
                        .then(|| NodeDef { name: "test:gold".to_owned(), ..NodeDef::default() }),
                )
                .collect(),
            items: nodes().into_iter().map(item).chain([hand]).collect(),
            hooks: [("test:chest".to_owned(), NodeHooks::PLACED)].into(),
            skins: vec!["red.png".to_owned(), "blue.png".to_owned()],
            media: files.map(&mut file).into(),
            dressing: Dressing {
                stone: "test:stone".to_owned(),
                water: "test:water".to_owned(),
                ..Dressing::default()
            },
            hooks_generation: true,
            ..Content::default()
        }
    }

    fn dress_chunk(&self, world: &World, pos: ChunkPos, chunk: &mut GeneratedChunk) {
        if let Some(lamp) = world.content_id("test:lamp").filter(|_| pos == BEACON.chunk()) {
            chunk.blocks[BEACON.block().index_in_chunk()].set_node(BEACON.local(), Node::new(lamp));
        }
    }

    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {
        if pos == BEACON.chunk() {
            ctx.world.storage.entry("beacons".to_owned()).or_default().push(1);
        }
    }

    fn on_joined(&self, ctx: &mut Ctx, id: EntityId, is_new: bool) {
        note("joined");
        ctx.world.set_inventory_form(id, form("inventory", Vec::new()));
        if let Some(player) = ctx.world.player_mut(id).filter(|_| is_new) {
            player.abilities = Abilities { instant_dig: true, ..Abilities::default() };
            let kit = [Some(Stack::new("test:stone", 50)), Some(Stack::new("test:torch", 5))];
            player.inventory_mut().list_mut(MAIN_LIST)[..2].clone_from_slice(&kit);
        }
    }

    fn allows_edit(&self, _: &mut Ctx, _: EntityId, pos: NodePos, _: Node) -> bool {
        pos != PROTECTED
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, _: Node) {
        ctx.world.metadata_mut(pos).expect("it was just placed").inventory.ensure_list("box", 27);
    }

    fn on_used(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos) {
        let grid = Grid {
            holder: Holder::Opened,
            list: "box".to_owned(),
            first: 0,
            count: 27,
            accepts: Accepts::Anything,
        };
        let widgets = vec![
            Widget::Slots { grid, columns: 9, ghost: None },
            Widget::Field {
                name: "label".to_owned(),
                label: Text::plain(""),
                value: String::new(),
            },
            Widget::Button { name: "ok".to_owned(), label: Text::plain("") },
        ];
        ctx.world.show_form(player, form("chest", widgets), Some(pos));
    }

    fn on_submitted(
        &self,
        ctx: &mut Ctx,
        player: EntityId,
        form: &str,
        button: &str,
        fields: &BTreeMap<String, String>,
    ) {
        ctx.world
            .tell(Audience::Player(player), Text::plain(format!("{form} {button} {fields:?}")));
    }
}

fn form(name: &str, mut widgets: Vec<Widget>) -> Form {
    widgets.push(Widget::Slots { grid: Grid::main(0..MAIN_SLOTS), columns: 9, ghost: None });
    Form {
        name: name.to_owned(),
        title: Text::plain(name),
        body: Widget::Column(Children(widgets)),
    }
}
