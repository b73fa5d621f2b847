//! What the command language asks of a world: the names in it, and whom a selector means.

use glam::DVec3;
use loam_commands::{Arguments, Caller, NameKind, Resolver, ScoreHolder, Target, Vocabulary};
use loam_physics::Look;
use loam_protocol::{EntityId, PlayerName, Text};
use loam_voxel::ContentId;

use super::{
    holders::{Holder, name_of, tag_field},
    selector::select,
};
use crate::{
    seam::{Call, Scope},
    state::Criterion,
    world::World,
};

impl Vocabulary for World {
    fn names(&self, kind: NameKind) -> Vec<&str> {
        let registry = &self.registry;
        let files = |endings: &'static [&str]| {
            let names = registry.media.keys().map(String::as_str);
            names.filter(move |name| endings.iter().any(|ending| name.ends_with(ending)))
        };
        match kind {
            // A node that only acts as another must be named in full, or `stone` might mean it.
            NameKind::Node => (0..=u16::MAX)
                .map(ContentId)
                .zip(registry.nodes.defs())
                .filter(|&(id, _)| registry.nodes.acting(id) == id)
                .map(|(_, def)| def.name.as_str())
                .filter(|&name| name != "ignore")
                .collect(),
            NameKind::Item => {
                let names = registry.items.defs().iter().map(|def| def.name.as_str());
                names.filter(|name| !name.is_empty()).collect()
            }
            NameKind::Player => {
                self.all_players().map(|(_, player)| player.shown_name().as_str()).collect()
            }
            NameKind::Criterion => Criterion::ALL.map(|(name, _)| name).into(),
            NameKind::Objective => self.scripts.scoreboard().objective_names().collect(),
            NameKind::Function => self.scripts.function_names.iter().map(String::as_str).collect(),
            NameKind::Rule => registry.rules.keys().map(String::as_str).collect(),
            NameKind::Creature => registry.creatures.iter().map(String::as_str).collect(),
            NameKind::Texture => files(&[".png"]).collect(),
            NameKind::Sound => {
                files(&[".wav", ".ogg"]).filter_map(|name| name.split('.').next()).collect()
            }
        }
    }

    fn node_named(&self, name: &str) -> Option<ContentId> {
        self.content_id(name)
    }

    fn has_player(&self, name: &PlayerName) -> bool {
        self.player_named(name).is_some()
    }

    fn tag_key(&self, tag: &str) -> String {
        tag_field(tag)
    }
}

impl Resolver for World {
    type Scope = Scope;
    type Call = Call;

    fn new_call(caller: Caller, scope: Scope, arguments: Arguments) -> Call {
        Call::new(caller, scope, arguments)
    }

    fn viewpoint(scope: Scope) -> (DVec3, Look) {
        (scope.origin, scope.look)
    }

    fn find_targets(&mut self, target: &Target, scope: Scope, only_players: bool) -> Vec<EntityId> {
        match target {
            Target::Named(name) => Vec::from_iter(self.player_named(name).map(|(id, _)| id)),
            Target::Selected(selector) => self
                .within(scope.dimension, |world| select(selector, scope, world, only_players))
                .unwrap_or_default(),
        }
    }

    fn target_name(&mut self, id: EntityId, scope: Scope) -> String {
        self.within(scope.dimension, |world| name_of(world, id).to_owned()).unwrap_or_default()
    }

    fn holder_score(
        &mut self,
        holder: ScoreHolder,
        objective: &str,
        scope: Scope,
    ) -> Result<i32, Text> {
        let holder = match holder {
            ScoreHolder::Entity(id) => Holder::Entity(id),
            ScoreHolder::Name(name) => Holder::Name(name.to_owned()),
        };
        self.within(scope.dimension, |world| holder.score_or_zero(world, objective))
            .unwrap_or(Ok(0))
    }
}
