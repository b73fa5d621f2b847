//! What players see and hear that changes nothing: messages, sounds, particles, the HUD and the sky.

use std::collections::BTreeSet;

use glam::DVec3;
use loam_protocol::{
    ChatKind, EntityId, Event, HOTBAR_SLOTS_MAX, HudElement, HudKind, Outlook, Particle,
    ParticleSpawner, Sky, Slide, Sound, SoundId, SoundPlace, SpawnerId, Text,
};

use super::World;
use crate::state::Audience;

/// Particles are not sent further than this many nodes.
const PARTICLE_RANGE: f64 = 64.0;
/// How far a node is seen to glide, in nodes. Further off it jumps.
const SLIDE_RANGE: f64 = 64.0;

impl World {
    /// Queues an event, which leaves at the end of the tick.
    pub fn send(&mut self, to: Audience, event: Event) {
        self.outbox.send(self.view.dimension, to, event);
    }

    /// Sends a notice in chat.
    pub fn tell(&mut self, to: Audience, text: Text) {
        self.send(to, Event::Chat(ChatKind::Notice, text));
    }

    /// Plays a sound to one player, or to all who are in earshot.
    pub fn play_sound(&mut self, only: Option<EntityId>, sound: Sound) -> SoundId {
        let source = match sound.place {
            SoundPlace::Local => None,
            SoundPlace::At(point) => Some(point),
            SoundPlace::On(entity) => self.position_of(entity),
        };
        let is_in_earshot =
            |at: DVec3| sound.looped || source.is_none_or(|it| it.distance(at) <= Sound::RANGE);
        let id = SoundId(self.outbox.next_effect_id());
        if only.is_none() && !sound.looped {
            self.send(Audience::Recording, Event::PlaySound(None, sound.clone()));
        }
        let listeners = match (only, source.filter(|_| !sound.looped)) {
            (None, Some(point)) => {
                self.dimension().player_grid.candidates(point, Sound::RANGE).into_vec()
            }
            _ => self.one_or_all_players(only),
        };
        for listener in listeners {
            let Some(player) = self.players.get_mut(listener) else { continue };
            let is_heard_there = source.is_none() || player.dimension == self.view.dimension;
            if is_heard_there && is_in_earshot(player.body.position) {
                player.hearing.begin(id, sound.looped);
                self.outbox.send(
                    player.dimension,
                    Audience::Player(listener),
                    Event::PlaySound(Some(id), sound.clone()),
                );
            }
        }
        id
    }

    fn one_or_all_players(&self, only: Option<EntityId>) -> Vec<EntityId> {
        only.map_or_else(|| self.players.iter().map(|(id, _)| id).collect(), |id| vec![id])
    }

    /// The sounds that someone still hears.
    pub fn playing_sounds(&self) -> BTreeSet<SoundId> {
        self.players.iter().flat_map(|(_, player)| player.hearing.sounds()).collect()
    }

    /// Fades a sound for one player, or for all who hear it. A sound that reaches gain 0 ends.
    pub fn fade_sound(&mut self, only: Option<EntityId>, id: SoundId, gain: f32, seconds: f32) {
        for listener in self.one_or_all_players(only) {
            let Some(player) = self.players.get(listener) else { continue };
            if player.hearing.sounds().any(|heard| heard == id) {
                self.outbox.send(
                    player.dimension,
                    Audience::Player(listener),
                    Event::FadeSound { id, gain, seconds },
                );
            }
        }
    }

    /// Shows a particle to the players who are near it.
    pub fn add_particle(&mut self, particle: Particle) {
        let near = Audience::Near { point: particle.position, range: PARTICLE_RANGE, except: None };
        self.send(near, Event::Particle(particle));
    }

    /// Adds a spawner for one player, or for all. An endless one for all also reaches those who join later.
    pub fn add_spawner(&mut self, only: Option<EntityId>, spawner: ParticleSpawner) -> SpawnerId {
        let id = SpawnerId(self.outbox.next_effect_id());
        if spawner.seconds.is_none()
            && only.is_none()
            && let Some(oldest) = self.dimension_mut().scenery.add_spawner(id, spawner.clone())
        {
            self.remove_spawner(oldest);
        }
        let near = Audience::Near {
            point: spawner.particle.position,
            range: PARTICLE_RANGE,
            except: None,
        };
        let is_brief =
            spawner.attached.is_none() && spawner.seconds.is_some_and(|seconds| seconds <= 2.0);
        let all = if is_brief { near } else { Audience::Here };
        self.send(only.map_or(all, Audience::Player), Event::AddSpawner(id, spawner));
        id
    }

    /// Call this in the dimension in which the spawner was added.
    pub fn remove_spawner(&mut self, id: SpawnerId) {
        self.dimension_mut().scenery.remove_spawner(id);
        self.send(Audience::Here, Event::RemoveSpawner(id));
    }

    /// Adds the element, or changes the one of that name. One for everyone that does not fade also
    /// reaches those who join later.
    pub fn set_hud(&mut self, to: Audience, name: &str, element: HudElement) {
        if to == Audience::Everyone {
            self.hud.set(name, &element);
        }
        self.send(to, Event::SetHud { name: name.to_owned(), element });
    }

    /// Shows a few words above the hotbar, for a moment.
    pub fn hint(&mut self, player: EntityId, text: Text) {
        let words = HudKind::Text { text, size: 16.0, colour: [255, 236, 190] };
        let element =
            HudElement { seconds: Some(2.5), ..HudElement::new([0.5, 0.5], [0.0, 44.0], words) };
        self.set_hud(Audience::Player(player), "hint", element);
    }

    /// Removes the element of that name.
    pub fn remove_hud(&mut self, to: Audience, name: &str) {
        if to == Audience::Everyone {
            self.hud.remove(name);
        }
        self.send(to, Event::RemoveHud { name: name.to_owned() });
    }

    /// The present dimension's sky.
    pub fn sky(&self) -> Sky {
        self.dimension().scenery.sky
    }

    /// Sets the sky for all in the present dimension, and those who come later. It is not saved.
    pub fn set_sky(&mut self, sky: Sky) {
        self.dimension_mut().scenery.sky = sky;
        self.send(Audience::Here, Event::Sky(sky));
    }

    /// From 0 for night to 1 for day, whatever the time. `None` follows the clock again.
    pub fn set_day_night_ratio(&mut self, ratio: Option<f32>) {
        self.dimension_mut().scenery.day_night_ratio = ratio;
        self.send(Audience::Here, Event::DayNightRatio(ratio));
    }

    /// Decides one player's camera, and what of the client's own shows on their screen. It is not saved.
    pub fn set_outlook(&mut self, id: EntityId, mut outlook: Outlook) {
        outlook.hotbar_slots = outlook.hotbar_slots.clamp(1, HOTBAR_SLOTS_MAX);
        if let Some(player) = self.players.get_mut(id) {
            (player.hotbar_slots, player.selected) =
                (outlook.hotbar_slots, player.selected.min(outlook.hotbar_slots - 1));
            self.send(Audience::Player(id), Event::Outlook(outlook));
        }
    }

    /// Shows a node gliding to its place. This changes nothing in the world.
    pub fn show_slide(&mut self, slide: Slide) {
        let near = Audience::Near { point: slide.to.centre(), range: SLIDE_RANGE, except: None };
        self.send(near, Event::Slide(slide));
    }

    /// Sends a player who joins what others have been shown, and is still there.
    pub(crate) fn send_lasting_effects(&mut self, id: EntityId) {
        let events =
            [self.hud.events_for_newcomer(), self.dimension().scenery.events_for_newcomer()];
        for event in events.concat() {
            self.send(Audience::Player(id), event);
        }
    }
}
