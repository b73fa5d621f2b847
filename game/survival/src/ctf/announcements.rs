//! Telling everyone what has happened: in the chat, across the screen, and by ear.

use loam_protocol::{Event, HudElement, HudKind, Sound, SoundPlace, Text};
use loam_sim::{Audience, World};

use super::teams::Team;
use crate::util::hud::PLAIN_COLOUR;

/// The name of the HUD element.
pub(super) const BANNER: &str = "banner";
const BANNER_SECONDS: f32 = 3.5;

pub(super) fn announce(world: &mut World, text: Text, favoured: Option<Team>, sounds: [&str; 2]) {
    let fading = HudElement { seconds: Some(BANNER_SECONDS), ..banner(text.clone(), favoured) };
    world.set_hud(Audience::Everyone, BANNER, fading);
    world.tell(Audience::Everyone, text);
    signal(world, favoured, sounds);
}

pub(super) fn banner(text: Text, favoured: Option<Team>) -> HudElement {
    let colour = favoured.map_or(PLAIN_COLOUR, Team::colour);
    HudElement::new([0.5, 0.0], [0.0, 150.0], HudKind::Text { text, size: 26.0, colour })
}

/// `sounds` are for the team that the news favours, and for the other. Observers hear the first.
pub(super) fn signal(world: &mut World, favoured: Option<Team>, sounds: [&str; 2]) {
    let sound = |index: usize| Sound::new(sounds[index], SoundPlace::Local);
    world.send(Audience::Recording, Event::PlaySound(None, sound(0)));
    for id in world.player_ids() {
        let team = world.player(id).and_then(Team::of);
        let is_bad = team.zip(favoured).is_some_and(|(team, favoured)| team != favoured);
        world.play_sound(Some(id), sound(is_bad.into()));
    }
}
