//! What binding a parsed command asks of the world in which it runs.

use glam::DVec3;
use loam_physics::Look;
use loam_protocol::{EntityId, Text};

use crate::{Arguments, Caller, Target};

/// A world, in which selectors, relative coordinates and placeholders have a meaning.
pub trait Resolver {
    /// As whom and where a command runs.
    type Scope: Copy;
    /// What a handler is given.
    type Call: Clone + AsMut<Arguments>;

    fn new_call(caller: Caller, scope: Self::Scope, arguments: Arguments) -> Self::Call;

    /// What `~` and `^` coordinates count from.
    fn viewpoint(scope: Self::Scope) -> (DVec3, Look);

    fn find_targets(
        &mut self,
        target: &Target,
        scope: Self::Scope,
        only_players: bool,
    ) -> Vec<EntityId>;

    fn target_name(&mut self, id: EntityId, scope: Self::Scope) -> String;

    /// 0 for a holder with no score, and an error for an unknown objective.
    fn holder_score(
        &mut self,
        holder: ScoreHolder,
        objective: &str,
        scope: Self::Scope,
    ) -> Result<i32, Text>;
}

#[derive(Clone, Copy, Debug)]
pub enum ScoreHolder<'a> {
    Entity(EntityId),
    Name(&'a str),
}

/// Fails unless `target` is exactly one entity.
pub(crate) fn find_one<R: Resolver>(
    world: &mut R,
    target: &Target,
    scope: R::Scope,
) -> Result<EntityId, Text> {
    match world.find_targets(target, scope, false)[..] {
        [] => Err(target.not_found()),
        [id] => Ok(id),
        ref all => Err(Text::key("selector-several").with_count("count", all.len())),
    }
}
