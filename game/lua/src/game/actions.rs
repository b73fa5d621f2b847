//! Hands what a player does to `lua/`.

use loam_physics::Aim;
use loam_protocol::{Action, EntityId};
use loam_sim::World;
use loam_voxel::NodePos;
use mlua::{LuaSerdeExt, serde::SerializeOptions};

use super::LuaGame;

/// Returns `false` for what is left to the engine.
pub(super) fn carry_out(
    game: &LuaGame,
    world: &mut World,
    player: EntityId,
    action: &Action,
) -> bool {
    let (id, at) = (player.0, |pos: NodePos| pos.0.to_array());
    let sides =
        |aim: Option<Aim>| (aim.map(|it| at(it.pos)), aim.map(|it| at(it.pos.neighbour(it.face))));
    let reach = world.player(player).map_or(0.0, |it| it.abilities.reach.into());
    match *action {
        Action::Select(_) | Action::Mark(..) => return false,
        Action::CloseForm(form) | Action::Move { form, .. } | Action::Submit { form, .. }
            if !world.player(player).is_some_and(|it| it.has_open(form)) => {}
        Action::Attack(target) | Action::UseOn(target)
            if !world.aims_within(player, target, reach) => {}
        Action::StartUsing => {}
        Action::StartDigging(pos) => game.call(world, "punched_node", (id, at(pos))),
        Action::Dig(pos) => game.call(world, "dug", (id, at(pos))),
        Action::Use(pos) => game.call(world, "placed", (id, at(pos))),
        Action::Place(aim) | Action::UseItem(Some(aim)) => {
            game.call(world, "placed", (id, sides(Some(aim)).0, sides(Some(aim)).1))
        }
        Action::UseItem(None) => game.call(world, "placed", id),
        Action::Strike(aim) => game.call(world, "struck", (id, sides(aim).0, sides(aim).1)),
        Action::Attack(target) => game.call(world, "attacked", (id, target.0)),
        Action::UseOn(target) => game.call(world, "clicked", (id, target.0)),
        Action::Respawn => game.call(world, "respawned", id),
        Action::CloseForm(_) => game.call(world, "closed_form", id),
        Action::Submit { ref button, ref fields, .. } => {
            let fields = Vec::from_iter(fields.iter().map(|(name, value)| [name.as_str(), value]));
            game.call(world, "submitted", (id, button.as_str(), fields))
        }
        Action::Move { ref gesture, .. } => {
            if let Ok(gesture) = game
                .script
                .lua()
                .to_value_with(gesture, SerializeOptions::new().serialize_none_to_null(false))
            {
                game.call(world, "moved", (id, gesture))
            }
        }
    }
    true
}
