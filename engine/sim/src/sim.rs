//! A world and its game, as the host drives them.

use loam_mapgen::GeneratedChunk;
use loam_protocol::{Action, EntityId, Event, InputBatch, PlayerName, SoundId, Text};
use loam_voxel::{ChunkPos, Region};

use crate::{
    Audience, Cause, Criterion, Ctx, Dimension, DimensionId, EndReason, Game, Player, PlayerRecord,
    Registry, Role, Violation, World, WorldState,
    commands::{self, Handler, Tree},
};

/// The host's side of a world. A game sees only the [`World`] and a [`Ctx`].
pub struct Sim {
    pub world: World,
    game: Box<dyn Game>,
    /// Frozen ones too, unlike the game time.
    pub(crate) ticks: u64,
}

impl Sim {
    /// `registry` is that game's, bound to the names in `state`.
    pub fn new(game: Box<dyn Game>, registry: Registry, state: WorldState) -> Self {
        let is_new = state.day_time.is_none();
        let mut world = World::new(registry, state);
        world.note_prefixes();
        game.on_opened(&mut world, is_new);
        Self { world, game, ticks: 0 }
    }

    pub fn prepare_navigation(&self) {
        self.game.prepare_navigation(&self.world);
    }

    pub fn begin_play(&mut self) {
        let mut ctx = self.ctx(Cause::Rule);
        ctx.game.on_begin_play(&mut ctx);
    }

    pub fn end_play(&mut self, reason: EndReason) {
        let mut ctx = self.ctx(Cause::Rule);
        ctx.game.on_end_play(&mut ctx, reason);
    }

    pub fn start_match(&mut self) {
        let mut ctx = self.ctx(Cause::Rule);
        ctx.game.on_match_start(&mut ctx);
    }

    /// The words with which the game has ended the match, once.
    pub fn take_match_result(&mut self) -> Option<Text> {
        self.world.match_result.take()
    }

    /// Whether anything is due that does not depend on a player.
    pub fn has_errands(&self) -> bool {
        self.world.dimensions().any(|it| !it.force_loaded.is_empty())
            || !self.world.climate.timed_commands.is_empty()
    }

    /// The commands from `schedule` whose time has come.
    pub fn take_due_commands(&mut self) -> Vec<String> {
        let timed = &mut self.world.climate.timed_commands;
        let due = timed.partition_point(|&(due, _)| due <= self.world.game_time);
        timed.drain(..due).map(|(_, command)| command).collect()
    }

    /// The commands from `schedule`, each with the game time at which it is due, in that order.
    pub fn timed_commands_mut(&mut self) -> &mut Vec<(u64, String)> {
        &mut self.world.climate.timed_commands
    }

    /// Commands that were due but never ran are saved as due at once.
    pub fn put_back_commands(&mut self, lines: impl IntoIterator<Item = String>) {
        let lines = lines.into_iter().map(|line| (self.world.game_time, line));
        self.world.climate.timed_commands.splice(..0, lines);
    }

    /// Keeps an area loaded and active, whatever its size. For tools; the command has limits.
    pub fn force_load(&mut self, area: Region) {
        self.world.dimension.force_loaded.push(area);
    }

    /// For edits from outside the tick, which are put down to `cause`.
    pub fn ctx(&mut self, cause: Cause) -> Ctx<'_> {
        Ctx::new(&mut self.world, &*self.game, cause)
    }

    pub fn dimension(&self) -> &Dimension {
        &self.world.dimension
    }

    pub fn dimension_mut(&mut self) -> &mut Dimension {
        &mut self.world.dimension
    }

    /// The engine's commands that need only the world, and the game's.
    pub fn commands(&self) -> Tree<Handler> {
        let mut tree = commands::built_in();
        self.game.add_commands(&mut tree);
        tree
    }

    pub fn run_generation_hook(&self, pos: ChunkPos, chunk: &mut GeneratedChunk) {
        self.game.dress_chunk(&self.world, pos, chunk);
    }

    /// Call in the tick in which a new chunk's blocks were published.
    pub fn announce_chunk(&mut self, pos: ChunkPos) {
        let mut ctx = self.ctx(Cause::Rule);
        ctx.game.on_generated(&mut ctx, pos);
    }

    /// For a room that cannot tick: players' actions are answered, and have no result.
    pub fn refuse_actions(&mut self) {
        self.world.players.values_mut().for_each(|player| player.controls.refuse_actions());
    }

    /// What to save beside the blocks and the players.
    pub fn state(&self) -> WorldState {
        let world = &self.world;
        WorldState {
            names: world.registry.nodes.names(),
            game_time: world.game_time,
            day_time: Some(world.day_time),
            spawn: Some(world.spawn),
            climate: world.climate.clone(),
            storage: world.storage.clone(),
            deeds: world.dimension.deed_count(),
            rollbacks: world.rollbacks,
            scripts: world.scripts.record.clone(),
            dimensions: world
                .dimensions()
                .map(Dimension::state)
                .chain(world.unknown_dimensions.clone())
                .collect(),
        }
    }

    /// Brings a player in, where they left off or at the spawn point.
    pub fn join(&mut self, name: PlayerName, stored: Option<PlayerRecord>, role: Role) -> EntityId {
        let stored = stored.filter(|record| role.is_saved() && self.world.is_current(record));
        let spawn = self.world.spawn;
        let is_new = stored.is_none();
        let mut record = stored.unwrap_or_else(|| self.world.newcomer(name.clone()));
        if record.dimension.index() >= self.world.absent.len() {
            (record.dimension, record.position) = (DimensionId::OVERWORLD, spawn.position);
        }
        let outer = self.world.dimension.id;
        self.world.enter(record.dimension);
        let id = self.admit(PlayerRecord { name, ..record }, role, is_new);
        self.world.enter(outer);
        id
    }

    fn admit(&mut self, record: PlayerRecord, role: Role, is_new: bool) -> EntityId {
        let world = &mut self.world;
        // Until they choose, friends should at least tend to look different.
        let (skins, pick) =
            (&world.registry.skins, record.name.identity().bytes().map(usize::from).sum::<usize>());
        let player = Player::new(record, role, skins.get(pick % skins.len().max(1)).cloned());
        let (id, cause) = (world.dimension.entities.next_id(), Cause::Player(player.name.clone()));
        let death = Event::Died { cause: Text::key("death-other").with("player", &player.name) };
        for event in [world.effects.lasting(), world.dimension.scenery.lasting()]
            .concat()
            .into_iter()
            .chain((!player.is_alive()).then_some(death))
        {
            world.send(Audience::Player(id), event);
        }
        world.dimension.crowd.note(id, player.body.position);
        world.players.insert(id, player);
        world.is_clock_told = false;
        if role != Role::Observer {
            world.tally(id, Criterion::Joins);
        }
        let mut ctx = self.ctx(cause);
        ctx.game.on_joined(&mut ctx, id, is_new);
        if role == Role::Observer {
            self.world.carry_observers();
        }
        self.world.bring_within_border(id);
        id
    }

    /// Returns what is to be saved of the player, if anything.
    pub fn leave(&mut self, id: EntityId) -> Option<PlayerRecord> {
        let Player { name, dimension, .. } = self.world.player(id)?;
        let (cause, dimension) = (Cause::Player(name.clone()), *dimension);
        self.ctx(cause).within(dimension, |ctx| {
            ctx.world.put_form_away(id);
            ctx.game.on_leaving(ctx, id);
            ctx.world.select(Default::default());
        });
        self.world.players.remove(&id).filter(|it| it.role.is_saved()).map(|it| it.record())
    }

    pub fn queue_inputs(&mut self, id: EntityId, batch: &InputBatch) -> Result<(), Violation> {
        self.world.player_mut(id).map_or(Ok(()), |player| player.controls.queue_inputs(batch))
    }

    pub fn queue_action(
        &mut self,
        id: EntityId,
        serial: u32,
        input: u32,
        action: Action,
    ) -> Result<(), Violation> {
        self.world
            .player_mut(id)
            .map_or(Ok(()), |player| player.controls.queue_action(serial, input, action))
    }

    /// A skin that the game does not offer is ignored.
    pub fn choose_skin(&mut self, id: EntityId, skin: String) {
        if self.world.registry.skins.contains(&skin)
            && let Some(player) = self.world.player_mut(id)
        {
            player.skin = Some(skin);
        }
    }

    pub fn sounds_ended(&mut self, listener: EntityId, ended: &[SoundId]) {
        if let Some(player) = self.world.player_mut(listener) {
            player.hearing.end(ended);
        }
    }

    /// Everything that players are to be told, in order. Send the tick's block patches first: an
    /// acknowledgement promises that they have gone.
    pub fn take_events(&mut self) -> Vec<(DimensionId, Audience, Event)> {
        self.world.tell_sidebar();
        let World { players, dimension, absent, outbox, .. } = &mut self.world;
        for (&id, player) in players {
            let there = player.dimension;
            let dimension = absent[there.index()].as_ref().unwrap_or(dimension);
            let opened = player.opened_node().and_then(|node| dimension.metadata(node));
            player.catch_up(opened.map(|it| &it.inventory), |event| {
                outbox.push((there, Audience::Player(id), event))
            });
        }
        std::mem::take(outbox)
    }
}
