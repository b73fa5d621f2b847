//! Decides whether the mods or the game underneath carry out what a player does.

use loam_physics::Aim;
use loam_protocol::{Action, EntityId, Text};
use loam_sim::{Ctx, DimensionId};

use super::Modded;
use crate::game::actions::carry_out;

/// What `decide` of `lua/overlay/actions.lua` answers. With 0, it is the game's.
const FOR_MODS: u8 = 1;
const REFUSED: u8 = 2;
/// A click on a mod's node that does nothing, with one of the game's nodes in hand.
const PLACES: u8 = 3;

/// Returns whether the action has been dealt with.
pub(super) fn take(game: &Modded, ctx: &mut Ctx, id: EntityId, action: &Action) -> bool {
    let Some(player) = ctx.world.player(id) else { return false };
    let (is_present, is_home) = (player.is_present(), player.dimension() == DimensionId::OVERWORLD);
    // Mods have no map of other dimensions, so there an item is used on nothing.
    let aimless = match action {
        Action::Place(_) | Action::UseItem(_) => Action::UseItem(None),
        Action::Strike(_) => Action::Strike(None),
        _ => action.clone(),
    };
    let seen = if is_home { action } else { &aimless };
    let (kind, node, target) = match *seen {
        Action::CloseForm(_) | Action::Move { .. } | Action::Submit { .. } => {
            return take_in_form(game, ctx, id, action);
        }
        _ if !is_present => return false,
        Action::StartDigging(_) if is_home => {
            game.at_home(ctx.world, |world| carry_out(&game.mods, world, id, action));
            return false;
        }
        Action::Use(pos) if is_home => ("use", Some(pos), None),
        Action::Place(_) | Action::UseItem(_) => ("place", None, None),
        Action::Strike(_) => ("strike", None, None),
        Action::Attack(target) | Action::UseOn(target) if !ctx.world.aims_at(id, target) => {
            return true;
        }
        Action::Attack(target) => ("attack", None, Some(target.0)),
        Action::UseOn(target) => ("click", None, Some(target.0)),
        _ => return false,
    };
    let arguments = (id.0, kind, node.map(|it| it.0.to_array()), target);
    match game.call::<Option<u8>>(ctx.world, "decide", arguments) {
        Some(FOR_MODS) if !is_home && matches!(action, Action::Place(_)) => {
            ctx.world.hint(id, Text::key("mods-overworld-only"));
        }
        Some(FOR_MODS) => {
            _ = game.at_home(ctx.world, |world| carry_out(&game.mods, world, id, seen))
        }
        Some(REFUSED) => {}
        Some(PLACES) => {
            let aim = ctx.world.player(id).and_then(|it| {
                let reach = it.abilities.reach.into();
                let hit = ctx.world.terrain().aim(it.body.eye(), it.look.direction(), reach)?;
                Some(Aim::new(&hit, it.look)).filter(|aim| Some(aim.pos) == node)
            });
            aim.and_then(|aim| ctx.act(id, Action::Place(aim)));
        }
        _ => return false,
    }
    true
}

fn take_in_form(game: &Modded, ctx: &mut Ctx, id: EntityId, action: &Action) -> bool {
    game.forget_replaced_forms(ctx.world);
    let is_mods = game.mods.state.borrow().slots.is_shown_to(id);
    if is_mods {
        game.at_home(ctx.world, |world| {
            carry_out(&game.mods, world, id, action);
            game.mods.show_slots(world, Some(id));
        });
    }
    is_mods
}
