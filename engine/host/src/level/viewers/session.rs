//! All that a level knows of one client.

use indexmap::IndexMap;
use loam_protocol::EntityId;
use loam_sim::{DimensionId, Player, World};
use rustc_hash::FxBuildHasher;

use super::{
    block_view::BlockView, entity_sync::ShownEntities, far::FarRequests, recipient::Recipient,
    turns::Turns,
};

/// Further requests for completions or the roster go unanswered.
const QUERIES_PER_TICK_MAX: u8 = 4;

/// In the order in which the players joined.
pub(super) type Sessions = IndexMap<EntityId, Session, FxBuildHasher>;

pub(super) struct Session {
    pub(super) to: Recipient,
    /// The dimension in which the client believes itself to be.
    pub(super) dimension: DimensionId,
    pub(super) blocks: BlockView,
    pub(super) entities: ShownEntities,
    pub(super) far: FarRequests,
    /// The tick of the last request for completions or the roster, and how many came in it.
    queries: (u64, u8),
}

impl Session {
    pub(super) fn new(to: Recipient, dimension: DimensionId) -> Self {
        let (blocks, entities, far, queries) = Default::default();
        Self { to, dimension, blocks, entities, far, queries }
    }

    /// Counts a query, and returns whether it is to be answered.
    pub(super) fn admits_query(&mut self, tick: u64) -> bool {
        let (last_tick, count) = self.queries;
        self.queries = (tick, if last_tick == tick { count.saturating_add(1) } else { 1 });
        self.queries.1 <= QUERIES_PER_TICK_MAX
    }
}

/// The sessions in a dimension whose turn it is, each with its player.
pub(super) fn due_sessions<'a>(
    sessions: &'a mut Sessions,
    world: &'a World,
    dimension: DimensionId,
    turns: Turns,
) -> Vec<(EntityId, &'a mut Session, &'a Player)> {
    let due = sessions
        .iter_mut()
        .filter(|(_, it)| it.dimension == dimension && turns.is_due(it.to.member));
    due.filter_map(|(&id, session)| Some((id, session, world.player(id)?))).collect()
}
