//! Telling everyone what has happened: in the chat, across the screen, and by ear.

use loam_protocol::{Event, HudElement, HudKind, Sound, SoundPlace, Text};
use loam_sim::{Audience, World};

use super::teams::Team;

const BANNER_SECONDS: f32 = 3.5;
pub(super) const PLAIN_COLOUR: [u8; 3] = [255, 246, 222];

/// `sounds` are for the team that the news favours, and for the other. Observers hear the first.
pub(super) fn announce(world: &mut World, text: Text, favoured: Option<Team>, sounds: [&str; 2]) {
    world.tell(Audience::Everyone, text.clone());
    proclaim(world, text, favoured, sounds);
}

/// The same, with no line in the chat.
pub(super) fn proclaim(world: &mut World, text: Text, favoured: Option<Team>, sounds: [&str; 2]) {
    let colour = favoured.map_or(PLAIN_COLOUR, Team::colour);
    let banner = HudKind::Text { text, size: 26.0, colour };
    let banner = HudElement::new([0.5, 0.0], [0.0, 150.0], banner);
    let banner = HudElement { seconds: Some(BANNER_SECONDS), ..banner };
    world.set_hud(Audience::Everyone, "banner", banner);

    let sound = |index: usize| Sound::new(sounds[index], SoundPlace::Local);
    world.send(Audience::Recording, Event::PlaySound(None, sound(0)));
    for id in world.player_ids() {
        let team = world.player(id).and_then(Team::of);
        let is_bad = team.zip(favoured).is_some_and(|(team, favoured)| team != favoured);
        world.play_sound(Some(id), sound(is_bad.into()));
    }
}
