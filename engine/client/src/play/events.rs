//! Handing each message about the world to the part that it concerns.

use std::time::Duration;

use loam_protocol::{BlockBatch, Event, Snapshot, SnapshotHeader, SnapshotPart};

use super::{Play, check_body};
use crate::{net::Disconnect, notice::Notice, player::Inventories};

/// Further outlines are not drawn.
const OUTLINES_MAX: usize = 256;

impl Play {
    pub(crate) fn handle(&mut self, event: Event) -> Result<(), Disconnect> {
        let Self { world, player, notices, .. } = self;
        match event {
            // The map.
            Event::Patch { pos, revision, patch } => {
                world.map_mut().receive_patch(pos, revision, &patch, self.now)?;
                world.map().check_size()?
            }
            Event::FarRange(range) => world.far_mut().grant(range),
            Event::FarTile(pos, bytes) => world.far_mut().receive(pos, bytes, self.now)?,
            Event::FarChanged(tiles) => world.far_mut().outdate(&tiles),
            Event::MapRules(rules) => self.map_rules = Some(rules),
            Event::Promised { pos, revision } => world.map_mut().receive_promise(pos, revision),
            Event::ViewComplete(view) => world.map_mut().set_complete_view(Some(view)),
            Event::Acted { serial } => self.close_actions(serial),

            // Entities and effects.
            Event::ShowEntity { id, appearance, pose } => {
                world.entities_mut().show(id, appearance, pose)
            }
            Event::KeepAppearance(slot, appearance) => world.entities_mut().keep(slot, appearance),
            Event::ShowKept { id, slot, pose } => world.entities_mut().show_kept(id, slot, pose),
            Event::Posture(id, posture) => world.entities_mut().set_posture(id, posture),
            Event::HideEntity(id) => world.entities_mut().hide(id),
            Event::EntityHurt(id) => world.entities_mut().hurt(id),
            Event::Worked { pos, content, dug: true } => world.show_dug(pos, content, notices),
            Event::Worked { pos, content, dug: false } => world.show_placed(pos, content, notices),
            Event::Slide(slide) => world.sliding_nodes_mut().add(slide),
            Event::Particle(particle) => world.particles_mut().add(particle),
            Event::AddSpawner(id, spawner) => world.particles_mut().add_spawner(id, spawner),
            Event::RemoveSpawner(id) => world.particles_mut().remove_spawner(id),

            // The player.
            Event::Damage(amount) => {
                player.hurt();
                notices.push(Notice::Damage(amount));
            }
            Event::Died { cause } => player.die(cause),
            Event::ForcedMove { look: Some(look) } => self.set_angles(look.yaw(), look.pitch()),
            Event::ForcedMove { look: None } => {}
            Event::Following(target) => self.camera.set_following(target),
            Event::Inventory { serial, player: own, opened, selected } => {
                player.receive_inventories(serial, Inventories { player: own, opened }, selected)
            }
            Event::InventoryForm(form) => player.set_inventory_form(form),
            Event::ShowForm(id, form) => player.show_form(id, form),
            Event::CloseForm => player.close_form_by_server(),

            // The screen.
            Event::Clock(clock) if (clock.time_of_day + clock.days_per_second).is_finite() => {
                player.screen_mut().clock = clock
            }
            Event::Clock(_) => return Err(Disconnect::protocol_error("its clock is not a number")),
            Event::Abilities(abilities) => player.screen_mut().abilities = abilities,
            Event::Vitals(vitals) => player.screen_mut().vitals = vitals,
            Event::Respawned => player.screen_mut().death = None,
            Event::Completions(completions) => player.screen_mut().completions = completions,
            Event::Roster(roster) => player.screen_mut().roster = roster,
            Event::SetHud { name, element } => player.screen_mut().set_hud(name, element, self.now),
            Event::RemoveHud { name } => _ = player.screen_mut().hud.remove(&name),
            Event::Border(border) => player.screen_mut().border = border,
            Event::Selection(selection) => player.screen_mut().selection = selection,
            Event::Outlook(outlook) => player.set_outlook(outlook),
            Event::Heavens(heavens) => player.screen_mut().heavens = *heavens,
            Event::Titles(titles) => player.screen_mut().add_titles(titles, &self.content.items),
            Event::Outlines(mut outlines) => {
                outlines.truncate(OUTLINES_MAX);
                player.screen_mut().outlines = outlines
            }
            Event::Skin { name, bytes } => self.content.added.insert(name, bytes),
            Event::AddMedia { name, bytes } => {
                self.content.added.insert(name.clone(), bytes);
                notices.push(Notice::AddedMedia(name));
                self.outbox.request(loam_protocol::Request::GotMedia);
            }
            Event::Sky(sky) => player.screen_mut().sky = sky,
            Event::DayNightRatio(ratio) => player.screen_mut().day_night_ratio = ratio,

            // Notices for the window.
            Event::Chat(kind, text) => notices.push(Notice::Chat(kind, text)),
            Event::Gained(stack) => notices.push(Notice::Gained(stack)),
            Event::PlaySound(id, sound) => notices.push(Notice::PlaySound(id, sound)),
            Event::FadeSound { id, gain, seconds } => {
                notices.push(Notice::FadeSound { id, gain, seconds })
            }
        }
        Ok(())
    }

    pub(crate) fn receive_blocks(&mut self, batch: BlockBatch) -> Result<(), Disconnect> {
        if batch.blocks.len() > BlockBatch::BLOCKS_MAX {
            return Err(Disconnect::protocol_error("it sent too many blocks at once"));
        }
        if batch.epoch == self.epoch {
            for block in &batch.blocks {
                self.world.map_mut().receive_block(block, self.now)?;
            }
        }
        self.world.map().check_size()
    }

    pub(crate) fn receive_snapshot(
        &mut self,
        now: Duration,
        snapshot: Snapshot,
    ) -> Result<(), Disconnect> {
        let Snapshot { header: SnapshotHeader { epoch, time_ms, is_sparse }, parts } = snapshot;
        if epoch != self.epoch {
            return Ok(());
        }
        self.world.entities_mut().note_clock(time_ms, now);
        self.is_room_full = is_sparse;
        self.world
            .entities_mut()
            .receive_poses(time_ms, parts.iter().flat_map(SnapshotPart::poses));
        for part in parts {
            if let SnapshotPart::Body { input, body } = part {
                check_body(&body)?;
                self.world.map_mut().reapply_predictions();
                self.player.movement_mut().reconcile(time_ms, input, body, &self.world.terrain());
            }
        }
        Ok(())
    }
}
