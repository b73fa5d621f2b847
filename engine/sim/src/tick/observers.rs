//! Observers, who fly unseen or follow a player.

use loam_protocol::{Abilities, EntityId, Event, Follow};

use crate::{players::Role, state::Audience, world::World};

/// Returns `false`, and does nothing, for anyone but an observer.
pub(crate) fn follow(world: &mut World, id: EntityId, whom: &Follow) -> bool {
    let Some(observer) = world.player(id).filter(|it| it.role == Role::Observer) else {
        return false;
    };
    let players = world.all_players().filter(|(_, player)| player.role != Role::Observer);
    let players: Vec<_> = players.map(|(id, player)| (id, player.name.as_str())).collect();
    let target = whom.pick(&players, observer.following);
    if let Some(observer) = world.player_mut(id) {
        observer.following = target;
    }
    world.send(Audience::Player(id), Event::Following(target));
    true
}

/// Keeps each observer a ghost, whatever the rules did, and with the player that they follow.
pub(crate) fn update(world: &mut World) {
    let observers = world.all_players().filter(|(_, player)| player.role == Role::Observer);
    for (id, target) in Vec::from_iter(observers.map(|(id, it)| (id, it.following))) {
        let followed = target.and_then(|target| world.player(target));
        let place = followed.map(|player| (player.dimension, player.body.position));
        if let Some((dimension, position)) = place {
            world.within(dimension, |world| world.bring_from_other_dimension(id, position));
        } else if target.is_some() {
            follow(world, id, &Follow::Next);
        }
        if let Some(observer) = world.player_mut(id) {
            observer.abilities =
                Abilities { invulnerable: true, only_watches: true, ..Abilities::default() };
            observer.body.mobility.is_ghost = true;
            observer.body.position = place.map_or(observer.body.position, |(_, position)| position);
        }
    }
}
