//! A world and its game, as the host drives them.

use std::{sync::Arc, time::Duration};

use loam_commands::Tree;
use loam_jobs::Fork;
use loam_mapgen::GeneratedChunk;
use loam_physics::{Body, Look};
use loam_protocol::{
    Action, EntityId, Event, Follow, HudElement, InputBatch, PlayerName, Rights, SoundId, Text,
};
use loam_voxel::{ChunkPos, NodePos};

use crate::{
    building::settling,
    commands,
    content::Registry,
    dimension::Dimension,
    map::{Cause, DimensionId},
    players::{ClientInfo, EndReason, Player, PlayerRecord, Role, Violation},
    protection::{self, AuditEntry},
    seam::{Ctx, Game, Handler, Phase},
    state::{Audience, Builder, Criterion, Profile, WorldState},
    tick::{self, Pace, border, observers},
    world::{BlockSource, HostRequest, World},
};

const SIDEBAR_HUD_NAME: &str = "sidebar";

/// The host's side of a world. A game sees only the [`World`] and a [`Ctx`].
pub struct Sim {
    /// The world as seen from the overworld.
    pub world: World,
    game: Box<dyn Game>,
    /// The ticks so far: frozen ones too, unlike the game time.
    ticks: u64,
}

/// A player who has changed dimension, as they are now.
pub struct Crossing {
    pub player: EntityId,
    pub dimension: DimensionId,
    pub body: Body,
    pub look: Look,
}

/// Opening, ticking and saving.
impl Sim {
    /// `registry` is that game's, bound to the names in `state`.
    pub fn new(game: Box<dyn Game>, registry: Registry, state: WorldState) -> Self {
        let is_new = state.day_time.is_none();
        let mut world = World::new(registry, state);
        game.on_opened(&mut world, is_new);
        Self { world, game, ticks: 0 }
    }

    /// Has the loops that run no hook shared among threads. The outcome is the same without it.
    pub fn set_fork(&mut self, fork: Fork) {
        self.world.set_fork(fork);
    }

    pub fn fork(&self) -> &Fork {
        self.world.fork()
    }

    /// For edits in the overworld from outside the tick, which are put down to `cause`.
    /// [`Ctx::within`] leads to the other dimensions.
    pub fn ctx(&mut self, cause: Cause) -> Ctx<'_> {
        Ctx::new(self.world.root_view(cause), &*self.game)
    }

    /// Runs `work` in the player's dimension, with them as the cause. `None` if there is no such player.
    fn as_player<R>(&mut self, id: EntityId, work: impl FnOnce(&mut Ctx) -> R) -> Option<R> {
        let player = self.world.player(id)?;
        let (cause, dimension) = (Cause::Player(player.name.clone()), player.dimension);
        self.ctx(cause).within(dimension, work)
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

    pub fn tick(&mut self, pace: Pace) {
        self.tick_timed(pace, &mut |_| {});
    }

    /// `lap` is called as each phase ends.
    pub fn tick_timed(&mut self, pace: Pace, lap: &mut dyn FnMut(Phase)) {
        self.ticks += 1;
        let number = self.ticks;
        tick::run(&mut self.ctx(Cause::Rule), number, pace, lap);
    }

    /// The words with which the game has ended the match, once.
    pub fn take_match_result(&mut self) -> Option<Text> {
        self.world.parts().tick.match_result.take()
    }

    pub fn take_requests(&mut self) -> Vec<HostRequest> {
        std::mem::take(&mut self.world.parts().tick.requests)
    }

    /// Whether anything is due that does not depend on a player.
    pub fn has_pending_work(&self) -> bool {
        self.world.dimensions().any(|it| !it.force_loaded().is_empty())
            || !self.world.timed_commands().lines.is_empty()
            || self.game.needs_ticks()
    }

    /// What to save beside the blocks and the players.
    pub fn state(&self) -> WorldState {
        self.world.state()
    }

    /// `clock` gives the time since any fixed moment.
    pub fn start_profile(&mut self, clock: Box<dyn Fn() -> Duration + Send + Sync>) {
        self.world.parts().tick.profile = Some(Profile::new(clock));
    }

    pub fn stop_profile(&mut self) -> Option<Profile> {
        self.world.parts().tick.profile.take()
    }
}

/// Land, and the audit log.
impl Sim {
    /// # Panics
    /// If the world has no such dimension.
    pub fn dimension(&self, id: DimensionId) -> &Dimension {
        &self.world.all_dimensions()[id.index()]
    }

    /// # Panics
    /// If the world has no such dimension.
    pub fn dimension_mut(&mut self, id: DimensionId) -> &mut Dimension {
        // The caller may unload the block whose metadata was last handed out.
        self.world.log_metadata_changes();
        &mut self.world.all_dimensions_mut()[id.index()]
    }

    pub fn run_generation_hook(
        &mut self,
        dimension: DimensionId,
        pos: ChunkPos,
        chunk: &mut GeneratedChunk,
    ) {
        self.world.within(dimension, |world| self.game.dress_chunk(world, pos, chunk));
    }

    pub fn set_block_source(&mut self, source: BlockSource) {
        self.world.set_block_source(source);
    }

    pub fn admits_another_chunk(&self) -> bool {
        self.game.admits_another_chunk()
    }

    /// Call this in the tick in which a new chunk's blocks were published.
    pub fn announce_chunk(&mut self, dimension: DimensionId, pos: ChunkPos) {
        self.ctx(Cause::Rule).within(dimension, |ctx| ctx.game.on_generated(ctx, pos));
    }

    /// Whether the audit log is kept. Whoever turns it on must take its entries.
    pub fn set_audited(&mut self, is_audited: bool) {
        self.world.parts().audit.set_on(is_audited);
    }

    /// How many entries the audit log has ever had, which is the serial of the next.
    pub fn audit_entry_count(&mut self) -> u64 {
        self.world.parts().audit.next_serial()
    }

    pub fn take_audit_entries(&mut self) -> Vec<AuditEntry> {
        self.world.log_metadata_changes();
        self.world.parts().audit.take_entries()
    }
}

/// Commands.
impl Sim {
    /// The engine's commands that need only the world, and the game's.
    pub fn commands(&self) -> Tree<Handler> {
        let mut tree = commands::built_in();
        self.game.add_commands(&mut tree);
        tree
    }

    /// Offers the game a typed command, of a player or else of the console.
    pub fn offer_command(
        &mut self,
        player: Option<EntityId>,
        line: &str,
    ) -> Option<Result<Vec<Text>, Vec<Text>>> {
        let offer = |ctx: &mut Ctx| ctx.game.takes_command(ctx, player, line);
        match player.filter(|&id| self.world.player(id).is_some()) {
            Some(id) => self.as_player(id, offer)?,
            None => offer(&mut self.ctx(Cause::Console)),
        }
    }

    /// See [`Game::lock_places`].
    pub fn lock_places(&mut self, dimension: DimensionId, pos: NodePos) -> Vec<NodePos> {
        self.world.within(dimension, |world| self.game.lock_places(world, pos)).unwrap_or_default()
    }

    pub fn has_own_privileges(&self) -> bool {
        self.game.has_own_privileges()
    }

    pub fn filters_chat(&self) -> bool {
        self.game.filters_chat()
    }

    /// Returns whether the game has taken the line.
    pub fn offer_chat(&mut self, id: EntityId, line: &str) -> bool {
        self.as_player(id, |ctx| ctx.game.takes_chat(ctx, id, line)) == Some(true)
    }

    /// The commands from `schedule` whose time has come.
    pub fn take_due_commands(&mut self) -> Vec<String> {
        let game_time = self.world.game_time();
        self.world.parts().timed_commands.take_due(game_time)
    }

    /// The commands from `schedule`, each with the game time at which it is due, in that order.
    pub fn timed_commands_mut(&mut self) -> &mut Vec<(u64, String)> {
        &mut self.world.parts().timed_commands.lines
    }

    /// Commands that were due but never ran are saved as due at once.
    pub fn put_back_commands(&mut self, lines: impl IntoIterator<Item = String>) {
        let game_time = self.world.game_time();
        self.timed_commands_mut().splice(..0, lines.into_iter().map(|line| (game_time, line)));
    }

    /// Runs the hooks for what commands had written when they were called off, as far as it is still loaded.
    pub fn settle_abandoned_edits(&mut self) {
        settling::settle_abandoned(&mut self.ctx(Cause::Rule));
    }
}

/// Players, and what they are told.
impl Sim {
    /// Brings a player in, where they left off or at the spawn point.
    pub fn join(&mut self, name: PlayerName, stored: Option<PlayerRecord>, role: Role) -> EntityId {
        self.join_with(name, stored, role, Default::default())
    }

    /// As [`join`](Self::join), for a player who has a client.
    pub fn join_with(
        &mut self,
        name: PlayerName,
        stored: Option<PlayerRecord>,
        role: Role,
        (client, rights): (ClientInfo, Arc<Rights>),
    ) -> EntityId {
        let (record, is_new) = self.starting_record(name, stored.filter(|_| role.is_saved()));
        // Until they choose, friends should at least tend to look different.
        let pick = record.name.identity().bytes().map(usize::from).sum::<usize>();
        let skins = &self.world.registry.skins;
        let mut player = Player::new(record, role, skins.get(pick % skins.len().max(1)).cloned());
        player.client = client;
        player.set_rights(rights);
        let id = self.world.entity_ids().next();
        let mut ctx = self.ctx(Cause::Player(player.name.clone()));
        ctx.within(player.dimension, |ctx| add_player(ctx, id, player, is_new));
        id
    }

    /// Also returns whether the player is a newcomer.
    fn starting_record(
        &self,
        name: PlayerName,
        stored: Option<PlayerRecord>,
    ) -> (PlayerRecord, bool) {
        let World { storage, spawn, registry, .. } = &self.world;
        let Some(mut record) = stored.filter(|it| protection::is_of_present_holder(storage, it))
        else {
            let vitals = registry.health.full_vitals();
            let mut record = PlayerRecord { vitals, ..PlayerRecord::newcomer(name, *spawn) };
            protection::mark_newcomer(storage, &mut record);
            return (record, true);
        };
        if record.dimension.index() >= self.world.all_dimensions().len() {
            (record.dimension, record.position) = (DimensionId::OVERWORLD, spawn.position);
        }
        (PlayerRecord { name, ..record }, false)
    }

    /// Returns what is to be saved of the player, if anything.
    pub fn leave(&mut self, id: EntityId) -> Option<PlayerRecord> {
        self.as_player(id, |ctx| {
            ctx.world.put_form_away(id);
            ctx.game.on_leaving(ctx, id);
            ctx.world.clear_selection(id);
        });
        self.world.parts().players.remove(id).filter(|it| it.role.is_saved()).map(|it| it.record())
    }

    /// The name's claims, regions, shares and scores go, the game is told, and its record is left for a newcomer's to replace.
    /// `deletion` is higher for each later deletion of a name, so none is applied twice.
    pub fn forget_player(&mut self, name: &PlayerName, deletion: u64) {
        if protection::mark_deleted(&mut self.world.storage, name, deletion) {
            self.world.log_metadata_changes();
            let serial = self.audit_entry_count();
            protection::set_first_audit_serial(&mut self.world.storage, name, serial);
            self.world.claims.forget(name);
            self.world.claims.regions.forget(&mut self.world.rows, name);
            self.world.scripts.forget_player(name);
            self.world.parts().builders.history.forget_builder(&Builder::Player(name.identity()));
            self.game.on_account_deleted(self.world.root_view(Cause::Rule), name, deletion);
        }
    }

    /// Takes a deleted role out of the regions. Returns `false` if the world has heard of this deletion before.
    pub fn forget_role(&mut self, role: &str, deletion: u64) -> bool {
        let is_new = protection::mark_role_deleted(&mut self.world.storage, role, deletion);
        if is_new {
            self.world.claims.regions.forget_role(&mut self.world.rows, role);
        }
        is_new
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

    /// For a room that cannot tick: players' actions are answered, and have no result.
    pub fn refuse_actions(&mut self) {
        for (_, player) in self.world.parts().players.iter_mut() {
            player.controls.refuse_actions();
        }
    }

    /// Has an observer follow somebody. Returns `false`, and does nothing, for any other player.
    pub fn follow(&mut self, observer: EntityId, whom: &Follow) -> bool {
        observers::follow(&mut self.world, observer, whom)
    }

    /// The players who have changed dimension since the last call. Tell their clients before sending
    /// anything else of this tick.
    pub fn take_crossings(&mut self) -> Vec<Crossing> {
        let ids = self.world.parts().players.take_crossed();
        let as_now = |id| {
            let &Player { dimension, body, look, .. } = self.world.player(id)?;
            Some(Crossing { player: id, dimension, body, look })
        };
        ids.into_iter().filter_map(as_now).collect()
    }

    /// How many events wait to be sent, which the host also counts as work.
    pub fn event_count(&self) -> usize {
        self.world.outbox().len()
    }

    /// Everything that players are to be told, in order. Send the tick's block patches first: an
    /// acknowledgement promises that they have gone.
    pub fn take_events(&mut self) -> Vec<(DimensionId, Audience, Event)> {
        self.send_sidebar();
        self.world.send_player_changes();
        self.world.parts().outbox.take()
    }

    /// The sidebar is sent once a tick, however often its scores have changed.
    fn send_sidebar(&mut self) {
        if !self.world.scripts.take_sidebar_change() {
            return;
        }
        match self.world.scripts.sidebar().map(|table| HudElement::new([1.0, 0.4], [0.0; 2], table))
        {
            Some(element) => self.world.set_hud(Audience::Everyone, SIDEBAR_HUD_NAME, element),
            None => self.world.remove_hud(Audience::Everyone, SIDEBAR_HUD_NAME),
        }
    }
}

fn add_player(ctx: &mut Ctx, id: EntityId, player: Player, is_new: bool) {
    let is_observer = player.role == Role::Observer;
    ctx.world.send_lasting_effects(id);
    if !player.is_alive() {
        let cause = Text::key("death-other").with("player", player.shown_name());
        ctx.world.send(Audience::Player(id), Event::Died { cause });
    }
    let parts = ctx.world.parts();
    parts.dimension.player_grid.insert(id, player.body.position);
    parts.players.insert(id, player);
    parts.clock.resend();
    if !is_observer {
        ctx.world.tally(id, Criterion::Joins);
    }
    ctx.game.on_joined(ctx, id, is_new);
    if is_observer {
        observers::update(ctx.world);
    }
    border::admit(ctx.world, id);
}
