//! Finding the entities that a selector means.

use glam::DVec3;
use loam_commands::{Among, Filter, Selector, Sort, without_namespace};
use loam_protocol::EntityId;
use loam_voxel::NodePos;

use super::holders::Holder;
use crate::{metadata::Fields, players::Role, seam::Scope, world::World};

/// The `type` of a player.
const PLAYER_KIND: &str = "player";
/// Within this distance the index of places is quicker than a look at every entity.
const INDEXED_NODES_MAX: f64 = 128.0;

/// What filters can ask of a player or another entity.
struct Candidate<'a> {
    id: EntityId,
    position: DVec3,
    kind: &'a str,
    /// A player's own name and the one that others see, or an entity's name tag.
    names: [Option<&'a str>; 2],
    fields: &'a Fields,
}

/// Counts the entities and filters that it looks at towards [`Scripts::looks`](crate::Scripts::looks).
pub(super) fn select(
    selector: &Selector,
    scope: Scope,
    world: &mut World,
    only_players: bool,
) -> Vec<EntityId> {
    let (found, looks) = gather(selector, scope, world, only_players);
    world.scripts.looks += looks + found.len() as u64;
    rank(selector, found, &mut world.rng)
}

/// Returns each match with its squared distance, and how many entities and filters were looked at.
fn gather(
    selector: &Selector,
    scope: Scope,
    world: &World,
    only_players: bool,
) -> (Vec<(f64, EntityId)>, u64) {
    let centre =
        DVec3::from([0, 1, 2].map(|axis| selector.centre[axis].resolve(scope.origin[axis])));
    let (mut found, mut looks) = (Vec::new(), 0);
    let mut consider = |candidate: Candidate| {
        looks += 1 + selector.filters.len() as u64;
        if admits(selector, &candidate, centre, world) {
            found.push((candidate.position.distance_squared(centre), candidate.id));
        }
    };
    // Without a measure of place, players are found in any dimension.
    let is_local = selector.distance.is_some()
        || selector.extent != [None; 3]
        || matches!(selector.sort, Sort::Nearest | Sort::Furthest);
    let players = world.all_players().filter(|&(id, player)| match selector.among {
        _ if is_local && player.dimension != scope.dimension => false,
        Among::Executor => Some(id) == scope.executor,
        _ => player.role() != Role::Observer && (selector.includes_dead || player.is_alive()),
    });
    for (id, player) in players {
        let position = player.body.position;
        let names = [&player.name, player.shown_name()].map(|it| Some(it.as_str()));
        consider(Candidate { id, position, kind: PLAYER_KIND, names, fields: &player.fields });
    }
    let reach = selector.distance.as_ref().map(|range| *range.end());
    let is_indexed =
        |&it: &f64| it <= INDEXED_NODES_MAX && NodePos::containing(centre).is_in_world();
    let entities = world.entities();
    let others: &mut dyn Iterator<Item = _> = match (selector.among, reach.filter(is_indexed)) {
        _ if only_players => &mut std::iter::empty(),
        (Among::Players, _) => &mut std::iter::empty(),
        (Among::Executor, _) => {
            &mut scope.executor.into_iter().filter_map(|id| Some((id, entities.get(id)?)))
        }
        (Among::All, Some(reach)) => &mut entities.near(centre, reach),
        (Among::All, None) => &mut entities.iter(),
    };
    for (id, entity) in others {
        let (position, names) =
            (entity.body.position, [entity.appearance.name_tag.as_deref(), None]);
        consider(Candidate { id, position, kind: &entity.kind, names, fields: &entity.fields });
    }
    (found, looks)
}

fn rank(
    selector: &Selector,
    mut found: Vec<(f64, EntityId)>,
    rng: &mut fastrand::Rng,
) -> Vec<EntityId> {
    for (rank, _) in &mut found {
        *rank = match selector.sort {
            Sort::Nearest => *rank,
            Sort::Furthest => -*rank,
            Sort::Random => rng.f64(),
            Sort::Oldest => 0.0,
        };
    }
    let order = |a: &(f64, EntityId), b: &(f64, EntityId)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    if found.len() > selector.limit {
        found.select_nth_unstable_by(selector.limit, order);
        found.truncate(selector.limit);
    }
    found.sort_unstable_by(order);
    found.into_iter().map(|(_, id)| id).collect()
}

fn admits(selector: &Selector, candidate: &Candidate, centre: DVec3, world: &World) -> bool {
    let is_in_box = |axis: usize| {
        selector.extent[axis].is_none_or(|extent| {
            let [at, corner] =
                [candidate.position, centre].map(|it| NodePos::containing(it).0[axis]);
            (extent.min(0.0)..=extent.max(0.0)).contains(&(f64::from(at) - f64::from(corner)))
        })
    };
    let passes = |filter: &Filter| match filter {
        Filter::Kind(kind) => [candidate.kind, without_namespace(candidate.kind)]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(kind)),
        Filter::Name(name) => {
            candidate.names.iter().flatten().any(|it| it.eq_ignore_ascii_case(name))
        }
        Filter::Tag(field) => candidate.fields.contains_key(field),
        Filter::Score(objective, range) => {
            let score = Holder::Entity(candidate.id).score(world, objective).ok().flatten();
            score.is_some_and(|score| range.contains(&score.into()))
        }
    };
    selector
        .distance
        .as_ref()
        .is_none_or(|range| range.contains(&candidate.position.distance(centre)))
        && (0..3).all(is_in_box)
        && selector.filters.iter().all(|(filter, is_wanted)| passes(filter) == *is_wanted)
}
