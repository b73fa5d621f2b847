//! What the game keeps on a player's screen. Only what has changed is sent.

use std::rc::Rc;

use loam_protocol::{BarValue, EntityId, HudElement, HudKind, Text};
use loam_sim::{Audience, Metadata, Player, World};
use loam_voxel::NodePos;

use crate::{
    content::{Behaviour, Variant},
    dimensions::gates,
    dragon,
    items::armour,
    nodes::{furnace, kinds::NodeKinds, signs},
    players::{goals, life, mode::Mode, sleep::Sleep},
    util::{
        FieldsExt, OVERWORLD, PerPlayer,
        hud::{PLAIN_COLOUR, Shown, bar, breath_bar, health_bar, hotbar, progress, send_changes},
        short_name,
    },
    villages::raids,
};

const REFRESH_TICKS: u64 = 10;
/// The mark of a player's death goes once they are back within this many nodes of it.
const GRAVE_NODES: f64 = 3.0;

pub(crate) struct Hud {
    nodes: Rc<NodeKinds>,
    sleep: Rc<Sleep>,
    shown: PerPlayer<Shown>,
}

impl Hud {
    pub(crate) fn new(nodes: Rc<NodeKinds>, sleep: Rc<Sleep>) -> Self {
        Self { nodes, sleep, shown: PerPlayer::default() }
    }

    pub(crate) fn forget(&self, id: EntityId) {
        self.shown.forget(id);
    }

    pub(crate) fn tick(&self, world: &mut World) {
        for id in self.outdated(world) {
            goals::advance(world, id);
            self.redraw(world, id);
        }
    }

    /// Those whose turn it is, and whose screen would change.
    fn outdated(&self, world: &World) -> Vec<EntityId> {
        let (nodes, shown, sleepers) = (&*self.nodes, &*self.shown.all(), self.sleep.sleepers());
        world.filter_map_players(|id, player| {
            let due = || elements(nodes, world, player, sleepers.contains(&id));
            let is_outdated = (world.game_time() + u64::from(id.0)).is_multiple_of(REFRESH_TICKS)
                && (goals::newly_met(world, player).is_some()
                    || reached_graves(world, player).next().is_some()
                    || shown.get(&id) != Some(&due()));
            is_outdated.then_some(id)
        })
    }

    pub(crate) fn redraw(&self, world: &mut World, id: EntityId) {
        let reached = world.player(id).into_iter().flat_map(|it| reached_graves(world, it));
        for grave in Vec::from_iter(reached) {
            if let Some(player) = world.player_mut(id) {
                player.fields.remove(grave);
            }
        }
        let is_asleep = self.sleep.is_asleep(id);
        let due = world
            .player(id)
            .map(|player| elements(&self.nodes, world, player, is_asleep))
            .unwrap_or_default();
        self.shown.with(id, |shown| send_changes(world, Audience::Player(id), shown, due));
    }
}

/// The marks of deaths that the player has come back to.
fn reached_graves(world: &World, player: &Player) -> impl Iterator<Item = &'static str> {
    let is_near = |at: NodePos| at.centre().distance(player.body.position) < GRAVE_NODES;
    let is_reached = move |grave: &&str| life::grave(world, player, grave).is_some_and(is_near);
    life::GRAVES.into_iter().filter(|_| player.is_alive()).filter(is_reached)
}

fn elements(nodes: &NodeKinds, world: &World, player: &Player, is_asleep: bool) -> Shown {
    let is_asleep = is_asleep && world.dimension_id() == OVERWORLD && player.is_present();
    let words = |anchor, offset, size, text| {
        HudElement::new(anchor, offset, HudKind::Text { text, size, colour: PLAIN_COLOUR })
    };
    let waypoint = |key, colour, at: NodePos| {
        HudElement::new(
            [0.0; 2],
            [0.0; 2],
            HudKind::Waypoint { position: at.centre(), text: Text::key(key), colour },
        )
    };
    let (mode, armour) = (Mode::of(player), armour::points(world, player) as u16);
    let survives = mode == Mode::Survival;
    let held = player.held().map_or("", |stack| short_name(stack.kind()));
    let has_compass = held == "compass" && world.dimension_id() == OVERWORLD;
    let gate =
        (held == "seeker_eye").then(|| gates::nearest_gate(world, player.body.position)).flatten();
    let (raid, stragglers) = raids::shown(world, player)
        .map_or_else(Default::default, |(text, share, places)| {
            (Some(progress(text, share, [226, 84, 64])), places)
        });
    let straggler = |nth: usize| {
        stragglers
            .get(nth)
            .map(|&at| waypoint("waypoint-raider", [255, 120, 90], NodePos::containing(at)))
    };
    let boss = dragon::health_shown(world, player)
        .map(|share| progress(Text::key("item-loam-dragon"), share, [196, 110, 240]));
    let home =
        || player.fields.pos(life::HOME).unwrap_or(NodePos::containing(world.spawn.position));
    let darkness = || HudKind::Image { texture: "panel.png".to_owned(), size: [4096.0; 2].into() };
    let sleeper = || {
        Text::key(if world.players().nth(1).is_some() {
            "bed-sleeping-together"
        } else {
            "bed-sleeping"
        })
    };
    let all = [
        // Elements are drawn in order of name, so this lies under the rest.
        ("ambient_dark", is_asleep.then(|| HudElement::new([0.5; 2], [0.0; 2], darkness()))),
        ("sleep", is_asleep.then(|| words([0.5, 0.35], [0.0; 2], 18.0, sleeper()))),
        ("hotbar", (mode != Mode::Spectator).then(hotbar)),
        ("health", survives.then(health_bar)),
        ("breath", Some(breath_bar())),
        (
            "food",
            survives
                .then(|| bar([106.0, -68.0], BarValue::Fixed(life::food(player) as u16), "food")),
        ),
        (
            "armour",
            (survives && armour > 0)
                .then(|| bar([-106.0, -88.0], BarValue::Fixed(armour), "armour")),
        ),
        (
            "goal",
            goals::current(world, player).filter(|_| survives).map(|goal| {
                words(
                    [0.5, 0.0],
                    [0.0, if boss.is_some() || raid.is_some() { 80.0 } else { 20.0 }],
                    15.0,
                    goal,
                )
            }),
        ),
        ("boss", boss),
        (
            "crystal",
            dragon::crystal_shown(world, player)
                .map(|at| waypoint("waypoint-crystal", [242, 161, 200], at)),
        ),
        ("raid", raid),
        ("raider", straggler(0)),
        ("other_raider", straggler(1)),
        ("gate", gate.map(|at| waypoint("waypoint-gate", [200, 150, 255], at))),
        (
            "info",
            about_aimed_node(nodes, world, player)
                .map(|info| words([0.5, 0.5], [0.0, -44.0], 18.0, info)),
        ),
        (
            "treasure",
            crate::sites::marked(world, player)
                .map(|at| waypoint("waypoint-treasure", [255, 190, 60], at)),
        ),
        ("home", has_compass.then(|| waypoint("waypoint-home", [255, 214, 92], home()))),
    ];
    let graves = life::GRAVES.map(|name| {
        (
            name,
            life::grave(world, player, name)
                .map(|at| waypoint("waypoint-grave", [255, 120, 110], at)),
        )
    });
    let named = all
        .into_iter()
        .chain(graves)
        .filter_map(|(name, element)| Some((name.to_owned(), element?)));
    named.chain(super::gear_hud::elements(world, player, survives)).collect()
}

fn about_aimed_node(nodes: &NodeKinds, world: &World, player: &Player) -> Option<Text> {
    let pos = world
        .terrain()
        .aim(player.body.eye(), player.look.direction(), player.abilities.reach.into())?
        .pos;
    let Metadata { fields, inventory } = world.metadata(pos)?;
    let kind = nodes.at(world, pos);
    match (kind.behaviour, kind.variant) {
        (Behaviour::Sign, _) => {
            Some(signs::text(world, pos)).filter(|text| !text.is_empty()).map(Text::plain)
        }
        (Behaviour::Furnace, Variant::Lit) if inventory.stack(furnace::INPUT, 0).is_none() => {
            Some(Text::key("furnace-idle"))
        }
        (Behaviour::Furnace, Variant::Lit) => Some(
            Text::key("furnace-progress")
                .with_count("percent", (furnace::shares(fields).1 * 100.0) as u8),
        ),
        _ => None,
    }
}
