//! Checking and doing what a player asks for. A refused action simply has no result, and the
//! client's prediction of it lapses when the acknowledgement comes.

use std::collections::BTreeMap;

use loam_items::{MAIN_LIST, Move};
use loam_physics::{Aim, INPUT_SECONDS, plan_placement};
use loam_protocol::{
    Action, CHAT_CHARS_MAX, Corner, EntityId, Event, Text, WAND_GROUP, Widget, clean_line,
};
use loam_voxel::{Node, NodePos};

use super::border;
use crate::{
    building::selection,
    map::DimensionId,
    metadata::unpack_contents,
    players::Player,
    seam::Ctx,
    state::{Audience, Criterion},
    world::World,
};

/// Inputs of digging that allow for lost datagrams and for frames that fall between inputs.
const DIG_SLACK_INPUTS: u64 = 6;

/// Why an action had no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Refusal {
    /// The player has left, is dead or only watches; or, for respawning, is alive.
    WrongState,
    /// The form, its button or the slot is not there.
    NotOffered,
    OutOfReach,
    /// The item in hand cannot do that, or not to that node.
    WrongItem,
    TooSoon,
    NoRoom,
    /// A claim, a lock or the border is in the way.
    Protected,
    Vetoed,
}

impl Ctx<'_> {
    /// Does what the player asks for. `None` if their reach, their tools or the rules do not allow it.
    pub fn act(&mut self, id: EntityId, action: Action) -> Option<()> {
        if let Action::Attack(target) = action {
            self.world.admits_fight(id, target).then_some(())?;
        }
        if !self.game.takes_action(self, id, &action) {
            perform(self, id, &action).ok()?;
        }
        self.game.on_acted(self, id, &action);
        Some(())
    }
}

fn perform(ctx: &mut Ctx, id: EntityId, action: &Action) -> Result<(), Refusal> {
    let player = player_mut(ctx.world, id)?;
    match *action {
        Action::Respawn => respawn(ctx, id)?,
        Action::CloseForm(form) | Action::Move { form, .. } | Action::Submit { form, .. }
            if !player.has_open(form) =>
        {
            return Err(Refusal::NotOffered);
        }
        Action::CloseForm(_) => ctx.world.put_form_away(id),
        Action::Select(slot) => {
            require(slot < player.hotbar_slots, Refusal::NotOffered)?;
            (player.selected, player.using_since) = (slot, None);
        }
        _ if !player.is_present() => return Err(Refusal::WrongState),
        Action::StartDigging(pos) => {
            player.digging = Some((pos, player.controls.inputs_taken));
            require(player.reaches(pos), Refusal::OutOfReach)?;
            // The player hears of a claim now, and not only once they have dug in vain.
            require(ctx.world.admits(id, pos), Refusal::Protected)?;
        }
        Action::Dig(pos) => finish_digging(ctx, id, pos)?,
        Action::Place(aim) => place(ctx, id, aim)?,
        Action::Mark(corner, pos) => mark(ctx.world, id, corner, pos)?,
        Action::Use(pos) => {
            require(player.reaches(pos), Refusal::OutOfReach)?;
            require(ctx.world.terrain().def_at(pos).usable, Refusal::NotOffered)?;
            require(ctx.world.admits_use(id, pos), Refusal::Protected)?;
            ctx.game.on_used(ctx, id, pos);
        }
        Action::Attack(target) => {
            require(ctx.world.aims_at(id, target), Refusal::OutOfReach)?;
            ctx.game.on_attack(ctx, id, target);
        }
        Action::UseOn(target) => {
            require(ctx.world.aims_at(id, target), Refusal::OutOfReach)?;
            ctx.game.on_used_entity(ctx, id, target);
        }
        Action::Strike(_) => return Err(Refusal::WrongItem),
        Action::StartUsing => {
            player.using_since = Some(player.controls.inputs_taken);
            ctx.game.on_began_using(ctx, id);
        }
        Action::UseItem(aim) => use_item(ctx, id, aim)?,
        Action::Move { ref gesture, .. } => move_items(ctx, id, gesture)?,
        Action::Submit { ref button, ref fields, .. } => submit(ctx, id, button, fields)?,
    }
    Ok(())
}

fn respawn(ctx: &mut Ctx, id: EntityId) -> Result<(), Refusal> {
    let full = ctx.world.registry.health.full_vitals();
    let player = player_mut(ctx.world, id)?;
    require(!player.is_alive(), Refusal::WrongState)?;
    player.vitals = full;
    ctx.within(DimensionId::OVERWORLD, |ctx| {
        let spawn = ctx.world.spawn;
        ctx.world.teleport(id, spawn.position, Some(spawn.look));
        ctx.world.send(Audience::Player(id), Event::Respawned);
        ctx.game.on_respawned(ctx, id);
        border::admit(ctx.world, id);
    });
    Ok(())
}

fn finish_digging(ctx: &mut Ctx, id: EntityId, pos: NodePos) -> Result<(), Refusal> {
    let started = player_mut(ctx.world, id)?.digging.take();
    let (player, def) = (player(ctx.world, id)?, ctx.world.terrain().def_at(pos));
    require(def.pointable && player.reaches(pos), Refusal::OutOfReach)?;
    if !player.abilities.instant_dig {
        let held = player.held().map(|stack| stack.kind());
        let needed =
            ctx.world.registry.items.dig_seconds(held, &def.groups).ok_or(Refusal::WrongItem)?;
        let needed = player.held().map_or(needed, |stack| stack.hastened(needed));
        let (_, since) =
            started.filter(|&(started_at, _)| started_at == pos).ok_or(Refusal::TooSoon)?;
        require(seconds_since(player, since) >= needed, Refusal::TooSoon)?;
    }
    check_edit(ctx, id, pos, Node::AIR)?;
    ctx.dig(Some(id), pos).ok_or(Refusal::Protected)?;
    ctx.world.tally(id, Criterion::Dug);
    Ok(())
}

fn place(ctx: &mut Ctx, id: EntityId, aim: Aim) -> Result<(), Refusal> {
    let (world, terrain) = (&*ctx.world, ctx.world.terrain());
    let (player, against) = (player(world, id)?, terrain.def_at(aim.pos));
    let held = player.held().ok_or(Refusal::WrongItem)?;
    let item = world.registry.items.def(held.kind()).ok_or(Refusal::WrongItem)?;
    let content =
        item.places.as_ref().and_then(|name| world.content_id(name)).ok_or(Refusal::WrongItem)?;
    // Nothing here knows what an undefined item's fields mean, and the node would not keep them.
    let would_lose_fields =
        world.registry.undefined.has_node(&item.name) && !held.fields.is_empty();
    require(!would_lose_fields && item.can_go_on(&against.name), Refusal::WrongItem)?;
    require(against.pointable && player.reaches(aim.pos), Refusal::OutOfReach)?;
    let bodies: Vec<_> =
        world.targets_near(aim.pos.centre(), 3.0).into_iter().map(|(_, body)| body).collect();
    let (pos, node) = plan_placement(&terrain, content, aim, &bodies).ok_or(Refusal::NoRoom)?;
    check_edit(ctx, id, pos, node)?;
    // The game's hook may have changed what is in hand.
    let player = player_mut(ctx.world, id)?;
    let held = player.held().ok_or(Refusal::WrongItem)?;
    let contents = unpack_contents(held);
    let given_name = Text::title_of(held).filter(|it| matches!(it, Text::Plain(_)));
    if !player.abilities.endless_items {
        let slot = player.selected.into();
        player.inventory_mut().take(MAIN_LIST, slot, 1).ok_or(Refusal::WrongItem)?;
    }
    ctx.set_node(pos, node);
    if let Some(stacks) = contents
        && let Some(metadata) = ctx.world.metadata_mut(pos)
    {
        metadata.fill_main_list(stacks);
    }
    if let Some(name) = given_name
        && let Some(metadata) = ctx.world.metadata_mut(pos)
    {
        metadata.fields.insert(Text::TITLE_FIELD.to_owned(), name.to_field());
    }
    ctx.announce_work(Some(id), pos, content, false);
    ctx.world.tally(id, Criterion::Placed);
    Ok(())
}

fn check_edit(ctx: &mut Ctx, id: EntityId, pos: NodePos, new: Node) -> Result<(), Refusal> {
    // Breaking a chest would be a way of opening it.
    require(ctx.world.admits(id, pos) && ctx.world.admits_use(id, pos), Refusal::Protected)?;
    require(ctx.game.allows_edit(ctx, id, pos, new), Refusal::Vetoed)
}

fn mark(world: &mut World, id: EntityId, corner: Corner, pos: NodePos) -> Result<(), Refusal> {
    let held = player(world, id)?.held().ok_or(Refusal::WrongItem)?;
    require(world.registry.items.rating(held.kind(), WAND_GROUP) > 0, Refusal::WrongItem)?;
    let description = selection::mark(world, corner, pos);
    world.hint(id, description);
    Ok(())
}

fn use_item(ctx: &mut Ctx, id: EntityId, aim: Option<Aim>) -> Result<(), Refusal> {
    let since = player_mut(ctx.world, id)?.using_since.take();
    let player = player(ctx.world, id)?;
    let item = player
        .held()
        .and_then(|held| ctx.world.registry.items.def(held.kind()))
        .ok_or(Refusal::WrongItem)?;
    let needed = item.use_seconds.ok_or(Refusal::WrongItem)?;
    let spent = since.map_or(0.0, |since| seconds_since(player, since));
    let charge = if needed > 0.0 { (spent / needed).min(1.0) } else { 1.0 };
    require(charge == 1.0 || item.use_on_release, Refusal::TooSoon)?;
    let aim = aim.filter(|aim| player.reaches(aim.pos));
    ctx.game.on_used_item(ctx, id, aim, charge);
    Ok(())
}

fn move_items(ctx: &mut Ctx, id: EntityId, gesture: &Move) -> Result<(), Refusal> {
    let planned = ctx.world.plan_move(id, gesture).ok_or(Refusal::NotOffered)?;
    require(ctx.game.allows_move(ctx.world, id, &planned), Refusal::Vetoed)?;
    let changed_node = planned.node.as_ref().map(|&(pos, _)| pos);
    require(ctx.world.make_move(id, planned), Refusal::NoRoom)?;
    if let Some(pos) = changed_node {
        ctx.game.on_inventory_changed(ctx, pos);
    }
    Ok(())
}

/// Only a button and fields that the open form really has get through to the game.
fn submit(
    ctx: &mut Ctx,
    id: EntityId,
    button: &str,
    sent: &[(String, String)],
) -> Result<(), Refusal> {
    let form = player(ctx.world, id)?.current_form().ok_or(Refusal::NotOffered)?;
    if let Some(canvas) = form.canvas() {
        let (name, fields) =
            (form.name.clone(), canvas.accept(button, sent).ok_or(Refusal::NotOffered)?);
        ctx.game.on_submitted(ctx, id, &name, button, &fields);
        return Ok(());
    }
    let is_pressed =
        |widget: &Widget| matches!(widget, Widget::Button { name, .. } if name == button);
    require(form.widgets().any(is_pressed), Refusal::NotOffered)?;
    let sent: BTreeMap<_, _> = sent.iter().map(|(name, value)| (name, value)).collect();
    let value = |widget: &Widget| match widget {
        Widget::Field { name, .. } => {
            Some((name.clone(), clean_line(sent.get(name)?, CHAT_CHARS_MAX)))
        }
        Widget::Checkbox { name, .. } => {
            Some((name.clone(), (*sent.get(name)? == "true").to_string()))
        }
        _ => None,
    };
    let (name, fields) = (form.name.clone(), form.widgets().filter_map(value).collect());
    ctx.game.on_submitted(ctx, id, &name, button, &fields);
    Ok(())
}

/// The time since the player had taken so many inputs, with some slack.
fn seconds_since(player: &Player, inputs_taken: u64) -> f32 {
    (player.controls.inputs_taken - inputs_taken + DIG_SLACK_INPUTS) as f32 * INPUT_SECONDS
}

fn require(holds: bool, refusal: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal) }
}

fn player(world: &World, id: EntityId) -> Result<&Player, Refusal> {
    world.player(id).ok_or(Refusal::WrongState)
}

fn player_mut(world: &mut World, id: EntityId) -> Result<&mut Player, Refusal> {
    world.player_mut(id).ok_or(Refusal::WrongState)
}
