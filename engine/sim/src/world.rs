//! All of one world's live state, and what can be done to it without running a hook.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use loam_items::{MAIN_LIST, Stack};
use loam_physics::{Body, Look, Terrain};
use loam_protocol::{ChatKind, EntityId, Event, Form, Text};
use loam_voxel::{ContentId, Light, Node, NodePos, Region};

use crate::{
    Cause, Claims, Climate, Dimension, DimensionId, DimensionState, Entities, Fields, Metadata,
    Player, Profile, Registry, Scripts, SpawnPoint, WorldState, building::Builders,
    effects::Effects,
};

/// Twenty minutes at the usual tick rate.
pub const TICKS_PER_DAY: u32 = 24_000;
/// A new world starts a little after sunrise.
const FIRST_DAY_TIME: u32 = 7_200;

/// Who is sent an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    Everyone,
    /// All in the present dimension.
    Here,
    Player(EntityId),
    Near {
        point: DVec3,
        range: f64,
        except: Option<EntityId>,
    },
    /// Nobody now, but whoever watches a replay. That also shows what goes to everyone or to a place.
    Recording,
}

/// Whatever takes a position works in the present dimension: see [`within`](Self::within).
pub struct World {
    /// The game's content, with this world's ids.
    pub registry: Registry,
    /// In the overworld. Newcomers begin there, and the dead respawn.
    pub spawn: SpawnPoint,
    /// The game's own values, saved with the world.
    pub storage: Fields,
    /// For the game's chances too.
    pub rng: fastrand::Rng,
    /// Rules ask [`admits`](Self::admits) and [`may_harm`](Self::may_harm) instead.
    pub claims: Claims,
    /// For command functions, which the host runs.
    pub scripts: Scripts,
    /// How many there have been, which is the number of the last.
    pub rollbacks: u32,
    pub(crate) climate: Climate,
    pub(crate) builders: Builders,
    /// Places that searches for paths may still look at in this tick.
    pub(crate) path_budget: u32,
    /// The present one, and by id all the others.
    pub(crate) dimension: Dimension,
    pub(crate) absent: Vec<Option<Dimension>>,
    /// Stored ones that the game does not have, which are kept as they are.
    pub(crate) unknown_dimensions: Vec<DimensionState>,
    pub(crate) crossings: Vec<EntityId>,
    /// Of all dimensions.
    pub(crate) players: BTreeMap<EntityId, Player>,
    pub(crate) match_result: Option<Text>,
    pub(crate) game_time: u64,
    pub(crate) day_time: u32,
    pub(crate) is_clock_told: bool,
    pub(crate) is_handling_tick: bool,
    pub(crate) effects: Effects,
    pub(crate) cause: Cause,
    pub(crate) profile: Option<Profile>,
    pub(crate) outbox: Vec<(DimensionId, Audience, Event)>,
}

impl World {
    pub(crate) fn new(registry: Registry, mut state: WorldState) -> Self {
        let count = registry.dimensions.len() + 1;
        state.dimensions.resize_with(count.max(state.dimensions.len()), DimensionState::default);
        let unknown_dimensions = state.dimensions.split_off(count);
        let made = |index: usize| {
            Dimension::new(DimensionId(index as u16), &registry, &state.dimensions[index])
        };
        let (mut dimension, absent) =
            (made(0), (0..count).map(|it| (it > 0).then(|| made(it))).collect());
        dimension.audit.next_serial = state.deeds;
        let mut claims = Claims::default();
        claims.has_locks = !registry.undefined.imported.is_empty();
        let mut world = Self {
            absent,
            unknown_dimensions,
            crossings: Vec::new(),
            registry,
            spawn: state.spawn.unwrap_or_default(),
            storage: state.storage,
            rng: fastrand::Rng::with_seed(state.game_time),
            claims,
            scripts: Scripts::new(state.scripts),
            rollbacks: state.rollbacks,
            climate: state.climate,
            builders: Builders::default(),
            path_budget: 0,
            dimension,
            players: BTreeMap::new(),
            match_result: None,
            game_time: state.game_time,
            day_time: state.day_time.unwrap_or(FIRST_DAY_TIME) % TICKS_PER_DAY,
            is_clock_told: false,
            is_handling_tick: false,
            effects: Effects::default(),
            cause: Cause::Rule,
            profile: None,
            outbox: Vec::new(),
        };
        for (id, stored) in world.dimension_ids().zip(state.dimensions) {
            world.within(id, |world| {
                stored.strays.into_iter().for_each(|it| _ = world.dimension.entities.insert(it));
                if let Some(index) = id.index().checked_sub(1) {
                    world.set_sky(world.registry.dimensions[index].sky);
                    world.set_day_night_ratio(Some(0.0));
                }
            });
        }
        world
    }

    /// For rays, collision and definitions by place.
    #[inline]
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain { map: &self.dimension.map, nodes: &self.registry.nodes }
    }

    /// Ids differ from world to world.
    pub fn content_id(&self, name: &str) -> Option<ContentId> {
        self.registry.nodes.id(name)
    }

    /// [`Node::IGNORE`] where the block is not loaded.
    #[inline]
    pub fn node(&self, pos: NodePos) -> Node {
        self.dimension.map.node(pos)
    }

    /// Takes every edit so far into account.
    pub fn light(&mut self, pos: NodePos) -> Option<Light> {
        self.dimension.relight();
        self.dimension.map.light(pos)
    }

    /// Runs no hook. Returns the old node, or `None` if the place is not loaded or is barred to
    /// the player who is the cause.
    pub fn set_node(&mut self, pos: NodePos, node: Node) -> Option<Node> {
        (!self.bars_edit(pos)).then_some(())?;
        self.dimension.set_node(pos, node, &self.cause).map(|(old, _)| old)
    }

    /// `None` if the node has none, or is not loaded.
    pub fn metadata(&self, pos: NodePos) -> Option<&Metadata> {
        self.dimension.metadata(pos)
    }

    /// Gives the node empty metadata if it has none. `None` if the place is not loaded.
    pub fn metadata_mut(&mut self, pos: NodePos) -> Option<&mut Metadata> {
        for player in self.players.values_mut().filter(|player| player.opened_node() == Some(pos)) {
            player.told.inventory = false;
        }
        self.dimension.metadata_mut(pos, &self.cause)
    }

    /// Those of the present dimension. Players are not among them.
    pub fn entities(&self) -> &Entities {
        &self.dimension.entities
    }

    /// For spawning, changing and removing them.
    pub fn entities_mut(&mut self) -> &mut Entities {
        &mut self.dimension.entities
    }

    /// To whom edits are being put down.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// It lasts until the next [`Ctx`](crate::Ctx) is made.
    pub fn set_cause(&mut self, cause: Cause) {
        self.cause = cause;
    }

    /// The areas that stay loaded with nobody near.
    pub fn force_loaded(&self) -> &[Region] {
        &self.dimension.force_loaded
    }

    /// Ticks since the world began.
    pub fn game_time(&self) -> u64 {
        self.game_time
    }

    /// Ticks since midnight.
    pub fn day_time(&self) -> u32 {
        self.day_time
    }

    /// In ticks since midnight. Clients are told at the end of the tick.
    pub fn set_day_time(&mut self, ticks: u32) {
        self.day_time = ticks % TICKS_PER_DAY;
        self.is_clock_told = false;
    }

    /// In whichever dimension they are.
    pub fn player(&self, id: EntityId) -> Option<&Player> {
        self.players.get(&id)
    }

    /// In whichever dimension they are.
    pub fn player_mut(&mut self, id: EntityId) -> Option<&mut Player> {
        self.players.get_mut(&id)
    }

    /// Those in the present dimension, in the order in which they joined.
    pub fn players(&self) -> impl Iterator<Item = (EntityId, &Player)> {
        self.all_players().filter(|(_, player)| player.dimension == self.dimension.id)
    }

    /// Those of every dimension, in the order in which they joined.
    pub fn all_players(&self) -> impl Iterator<Item = (EntityId, &Player)> {
        self.players.iter().map(|(&id, player)| (id, player))
    }

    /// A copy, so that the world can be changed while going through them.
    pub fn player_ids(&self) -> Vec<EntityId> {
        self.players().map(|(id, _)| id).collect()
    }

    /// Queues an event, which leaves at the end of the tick.
    pub fn send(&mut self, to: Audience, event: Event) {
        self.outbox.push((self.dimension.id, to, event));
    }

    /// A notice in chat.
    pub fn tell(&mut self, to: Audience, text: Text) {
        self.send(to, Event::Chat(ChatKind::Notice, text));
    }

    /// To a place in the present dimension, from whichever they are in. It ends any fall.
    /// `None` if there is no such player, or no such place in the world.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, look: Option<Look>) -> Option<()> {
        let position = Some(Body::at(position)).filter(Body::is_valid)?.position;
        self.bring_over(id, position);
        let player = self.players.get_mut(&id)?;
        (player.body.position, player.body.velocity, player.body.fallen) =
            (position, Vec3::ZERO, 0.0);
        player.look = look.unwrap_or(player.look);
        self.dimension.crowd.note(id, position);
        self.send(Audience::Player(id), Event::ForcedMove { look });
        Some(())
    }

    /// Adds to a player's velocity, as a blow does. A push that is not finite is ignored.
    pub fn push(&mut self, id: EntityId, velocity: Vec3) {
        if let Some(player) =
            self.players.get_mut(&id).filter(|it| (it.body.velocity + velocity).is_finite())
        {
            player.body.velocity += velocity;
        }
    }

    /// Returns what did not fit.
    pub fn give(&mut self, id: EntityId, stack: Stack) -> Option<Stack> {
        let Some(player) = self.players.get_mut(&id) else { return Some(stack) };
        let rest = player.inventory_mut().add(MAIN_LIST, stack.clone(), &self.registry.items);
        let count = stack.count - rest.as_ref().map_or(0, |rest| rest.count);
        if count > 0 {
            self.send(Audience::Player(id), Event::Gained(Stack { count, ..stack }));
        }
        rest
    }

    /// Whether at least one item of the stack would fit.
    pub(crate) fn has_room(&self, id: EntityId, stack: &Stack) -> bool {
        let limit = self.registry.items.stack_max(stack.kind());
        let fits = |slot: &Option<Stack>| {
            slot.as_ref().is_none_or(|it| it.stacks_with(stack) && it.count < limit)
        };
        self.player(id).is_some_and(|player| player.inventory.list(MAIN_LIST).iter().any(fits))
    }

    /// Sets the form that the player's inventory key opens.
    pub fn set_inventory_form(&mut self, id: EntityId, form: Form) {
        if let Some(player) = self.players.get_mut(&id) {
            player.inventory_form = Some(form.clone());
            self.send(Audience::Player(id), Event::InventoryForm(form));
        }
    }

    /// Grids of [`Holder::Opened`](loam_items::Holder::Opened) show the inventory of `node`.
    /// Showing the form that is open already changes it in place.
    pub fn show_form(&mut self, id: EntityId, form: Form, node: Option<NodePos>) {
        if let Some(player) = self.players.get_mut(&id) {
            let shown = player.shown_form.replace((form.clone(), node));
            if shown.is_none_or(|(old, old_node)| old.name != form.name || old_node != node) {
                player.form_id.0 += 1;
                player.told.inventory = false;
            }
            let event = Event::ShowForm(player.form_id, form);
            self.send(Audience::Player(id), event);
        }
    }

    /// Counts work that takes as long as so many edits, so that a long command is spread over ticks.
    pub fn count_toil(&mut self, edits: usize) {
        self.dimension.toil += edits;
    }

    /// What was on the cursor or the crafting grid goes back into the inventory, or is thrown.
    pub fn close_form(&mut self, id: EntityId) {
        self.put_form_away(id);
        self.send(Audience::Player(id), Event::CloseForm);
    }
}
