//! What a window or a bot can read from a [`Play`] and ask of it. The parts do the work.

use std::{sync::Arc, time::Duration};

use glam::DVec3;
use loam_items::{Holder, Inventory, Move, SlotRef, Stack};
use loam_physics::{Body, Hit, Terrain};
use loam_protocol::{
    Action, Appearance, BorderSight, CHAT_CHARS_MAX, EntityId, Epoch, Follow, MapRules, Pose,
    Request, Sound, SoundId, SoundPlace, VIEW_RANGES, View, clean_line,
};
use loam_voxel::{FarPos, Node, NodePos};

use super::Play;
use crate::{
    content::Content,
    notice::Notice,
    player::{Crosshair, ObserverCamera, Screen},
    world::{FarUpdate, Gait, LiveParticle, MeshUpdate, RemoteEntity},
};

/// The world.
impl Play {
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The epoch changes whenever the player enters a world or a dimension.
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// The time of the last step.
    pub fn now(&self) -> Duration {
        self.now
    }

    pub fn world_name(&self) -> &str {
        &self.world_name
    }

    /// `None` in a replay, and until the server has said.
    pub fn map_rules(&self) -> Option<MapRules> {
        self.map_rules
    }

    /// Whether both the game and the server let the player read their coordinates.
    pub fn may_show_position(&self) -> bool {
        self.screen().outlook.shows_position
            && self.map_rules.is_none_or(|it| it.allows_coordinates)
    }

    /// The map, with the player's predicted edits.
    pub fn terrain(&self) -> Terrain<'_> {
        self.world.terrain()
    }

    /// The world border, with its walls where they stop the player's own body.
    pub fn border(&self) -> Option<BorderSight> {
        self.player.border()
    }

    /// Every entity in sight but the player, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = (EntityId, &RemoteEntity)> {
        self.world.entities().iter().filter(|&(id, _)| id != self.player.id())
    }

    /// Where an entity is drawn, be it the player or another.
    pub fn position_of(&self, id: EntityId) -> Option<DVec3> {
        if id == self.player.id() {
            Some(self.player.movement().shown_position())
        } else {
            self.world.entities().position_of(id)
        }
    }

    pub fn own_entity(&self) -> EntityId {
        self.player.id()
    }

    /// How an entity is drawn, be it the player or another.
    pub fn entity(&self, id: EntityId) -> Option<(&Appearance, Pose)> {
        let entity = self.world.entities().get(id)?;
        Some((&entity.appearance, if id == self.player.id() { self.pose() } else { entity.pose }))
    }

    pub fn particles(&self) -> &[LiveParticle] {
        self.world.particles().live()
    }

    /// Each sliding node, with its centre in this frame.
    pub fn sliding_nodes(&self) -> impl Iterator<Item = (Node, DVec3)> {
        self.world.sliding_nodes().iter()
    }

    pub fn take_notices(&mut self) -> impl Iterator<Item = Notice> + use<> {
        self.notices.take()
    }

    /// Plays one of the game's sounds, as for a button.
    pub fn play_sound(&mut self, name: &str) {
        self.notices.play_sound(Sound::new(name, SoundPlace::Local));
    }

    pub fn sound_ended(&mut self, id: SoundId) {
        self.outbox.request(Request::SoundsEnded(vec![id]));
    }
}

/// Loading and meshing.
impl Play {
    /// The view range in nodes, as limited by the server and by memory.
    pub fn view_range(&self) -> u16 {
        self.view_range
    }

    pub fn set_view_range(&mut self, range: u16) {
        let range = range.min(self.view_range_max).clamp(*VIEW_RANGES.start(), *VIEW_RANGES.end());
        if std::mem::replace(&mut self.view_range, range) != range {
            self.outbox.request(Request::ViewRange(range));
        }
    }

    /// Whether the land that the player stands in and on has arrived.
    pub fn has_ground(&self) -> bool {
        self.world.map().is_shown_around(self.view().centre)
    }

    /// The share of the blocks within `range` nodes that are on show, from 0 to 1.
    pub fn share_shown(&self, range: u16) -> f32 {
        self.world.map().share_shown(View { range: range.min(self.view_range), ..self.view() })
    }

    /// Whether every block in view has arrived and been meshed.
    pub fn is_view_complete(&self) -> bool {
        self.world.map().is_complete(self.view())
    }

    pub fn block_memory_bytes(&self) -> usize {
        self.world.map().memory_bytes()
    }

    /// Apply the updates in order, every frame.
    pub fn take_mesh_updates(&mut self) -> Vec<MeshUpdate> {
        self.world.map_mut().take_mesh_updates()
    }

    /// Blocks until the meshes under way are finished. For tests and tools, not for a frame.
    pub fn wait_for_meshes(&mut self) {
        self.world.map_mut().wait_for_meshes();
        self.world.far_mut().wait_for_meshes();
    }

    /// The far tiles to draw, the nearest first. They do not overlap.
    pub fn far_tiles(&self) -> &[FarPos] {
        self.world.far().shown()
    }

    /// Up to this many nodes away, far land has no holes.
    pub fn far_reach(&self) -> f32 {
        self.world.far().reach()
    }

    /// Whether all far land has arrived in full detail, or there is none.
    pub fn is_far_land_complete(&self) -> bool {
        self.world.far().is_complete()
    }

    /// Apply the updates in order, every frame.
    pub fn take_far_updates(&mut self) -> Vec<FarUpdate> {
        self.world.far_mut().take_updates()
    }
}

/// The player's body and camera.
impl Play {
    /// The body as predicted after the last input.
    pub fn body(&self) -> &Body {
        self.player.movement().body()
    }

    /// How often the server has had to correct the predicted body.
    pub fn corrections(&self) -> u64 {
        self.player.movement().corrections()
    }

    /// For how long in all the body has had to wait, for land or for the server.
    pub fn waited(&self) -> Duration {
        self.player.movement().waited()
    }

    /// The player's own pose in this frame, between two inputs.
    pub fn pose(&self) -> Pose {
        self.player.pose(self.interaction.is_swinging())
    }

    pub fn gait(&self) -> Gait {
        self.player.gait()
    }

    /// How others see the player.
    pub fn appearance(&self) -> Option<&Appearance> {
        self.world.entities().get(self.player.id()).map(|own| &*own.appearance)
    }

    /// Where the camera goes in this frame, with steps and corrections eased.
    pub fn eye(&self) -> DVec3 {
        let movement = self.player.movement();
        match self.following().and_then(|id| self.position_of(id)) {
            Some(target) => ObserverCamera::orbiting_eye(target, movement.look(), &self.terrain()),
            None => {
                movement.shown_eye()
                    + self.seat().map_or(DVec3::ZERO, |seat| seat - movement.shown_position())
            }
        }
    }

    /// Where the player is drawn, if they are attached to an entity. Their body only follows that with the server's delay.
    fn seat(&self) -> Option<DVec3> {
        let attachment = self.appearance()?.figure.visual()?.posture.attachment.as_ref()?;
        let (parent, pose) = self.entity(attachment.parent)?;
        Some(pose.position + DVec3::Y * f64::from(parent.figure.visual()?.model.lift))
    }

    /// Yaw and pitch in radians, finer than a [`Look`](loam_physics::Look).
    pub fn angles(&self) -> (f32, f32) {
        self.player.movement().angles()
    }

    /// Yaw grows to the left, and pitch upwards.
    pub fn set_angles(&mut self, yaw: f32, pitch: f32) {
        self.player.movement_mut().look_at(yaw, pitch);
    }

    /// Does nothing for a player who may not fly.
    pub fn toggle_flying(&mut self) {
        self.player.movement_mut().toggle_flying();
    }

    pub fn respawn(&mut self) {
        self.player.act(Action::Respawn, &mut self.outbox);
    }

    /// `pixels` are red, green, blue and alpha, [`SKIN_PIXELS`](loam_protocol::SKIN_PIXELS) each way. The server may refuse.
    pub fn offer_skin(&mut self, pixels: Vec<u8>) {
        self.outbox.request(Request::OwnSkin(pixels.into()));
    }

    /// `skin` is one of [`Content::skins`].
    pub fn choose_skin(&mut self, skin: &str) {
        self.outbox.request(Request::Skin(skin.to_owned()));
    }

    /// Whether the player only watches. A click then follows the next player or the one before,
    /// and walking lets go.
    pub fn is_observer(&self) -> bool {
        self.is_observer
    }

    /// The entity that the camera circles.
    pub fn following(&self) -> Option<EntityId> {
        self.camera.following()
    }

    /// Does nothing for anyone but an observer.
    pub fn follow(&mut self, whom: Follow) {
        if self.is_observer {
            self.camera.follow(whom, &mut self.outbox);
        }
    }
}

/// Aiming, digging and using.
impl Play {
    /// The node in the crosshair.
    pub fn aim(&self) -> Option<Hit> {
        self.crosshair().node()
    }

    /// The creature or player in the crosshair, if no node is nearer.
    pub fn aimed_entity(&self) -> Option<EntityId> {
        self.crosshair().entity()
    }

    /// How long the item in hand takes to dig the node; `None` if it cannot.
    pub fn dig_seconds(&self, pos: NodePos) -> Option<f32> {
        self.crosshair().dig_seconds(pos)
    }

    /// The first tool that would harvest the node in the crosshair, if the item in hand would not.
    pub fn tool_hint(&self) -> Option<&str> {
        self.crosshair().tool_hint()
    }

    /// The node being dug, and how far that has got, from 0 to 1.
    pub fn digging(&self) -> Option<(NodePos, f32)> {
        self.interaction.digging()
    }

    /// How far eating or drawing a bow has got, from 0 to 1.
    pub fn using(&self) -> Option<f32> {
        self.interaction.use_progress(&self.player)
    }

    /// How many actions the server has yet to answer.
    pub fn unanswered_actions(&self) -> usize {
        self.outbox.unanswered_actions()
    }

    fn crosshair(&self) -> Crosshair<'_> {
        Crosshair::new(&self.player, &self.world)
    }
}

/// The inventory.
impl Play {
    pub fn inventory(&self, holder: Holder) -> Option<&Inventory> {
        self.player.inventory().get(holder)
    }

    /// The hotbar slot in hand.
    pub fn selected(&self) -> u8 {
        self.player.inventory().selected()
    }

    pub fn held(&self) -> Option<&Stack> {
        self.player.inventory().held()
    }

    pub fn select(&mut self, slot: u8) {
        if self.player.select(slot, &mut self.outbox) {
            self.interaction.stop_using();
        }
    }

    /// The move shows at once. A move that is not possible does nothing.
    pub fn move_items(&mut self, gesture: Move) {
        self.player.move_items(gesture, &mut self.outbox);
    }

    /// Throws one of the held items, or all.
    pub fn drop_held(&mut self, all: bool) {
        self.move_items(Move::Drop { slot: Some(SlotRef::main(self.selected().into())), all });
    }

    /// Puts the item that places the node in the crosshair into the hand. Returns whether the player
    /// could have that item.
    pub fn pick_node(&mut self) -> bool {
        let endless_items = self.screen().abilities.endless_items;
        let plan = self.crosshair().item_of_node().and_then(|item| {
            self.player.inventory().plan_pick(
                item,
                endless_items,
                self.screen().outlook.hotbar_slots,
            )
        });
        let Some((gesture, slot)) = plan else { return false };
        if let Some(gesture) = gesture {
            self.move_items(gesture);
        }
        self.select(slot);
        true
    }
}

/// The screen, forms and chat.
impl Play {
    pub fn screen(&self) -> &Screen {
        self.player.screen()
    }

    /// Needs no answer from the server. Does nothing if the game has no inventory form.
    pub fn open_inventory(&mut self) {
        self.player.open_inventory();
    }

    /// Also puts away what the cursor holds. A pinned form stays.
    pub fn close_form(&mut self) {
        self.player.close_form(&mut self.outbox);
    }

    /// Presses a button of the open form. `fields` are its text boxes and checkboxes.
    pub fn submit(&mut self, button: &str, fields: Vec<(String, String)>) {
        self.player.submit(button, fields, &mut self.outbox);
    }

    /// Sends a line of chat, or a command if it starts with `/`. A long line is shortened.
    pub fn say(&mut self, line: &str) {
        self.outbox.request(Request::Say(clean_line(line, CHAT_CHARS_MAX)));
    }

    /// Asks how a command could go on. The answer appears in [`Screen::completions`].
    pub fn complete(&mut self, line: &str) {
        self.outbox.request(Request::Complete(line.chars().take(CHAT_CHARS_MAX).collect()));
    }

    /// Asks for the player list. The answer appears in [`Screen::roster`].
    pub fn ask_roster(&mut self) {
        self.outbox.request(Request::AskRoster);
    }
}
