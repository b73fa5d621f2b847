//! Experience, enchanting, the anvil, potions and the shield.

use super::{recipe::Recipe, wave::Wave};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::effect("experience", 1, -25.0, |_| chime(&[1318.5, 1975.5], 0.04, 0.05)),
        Recipe::effect("level_up", 1, -19.0, |_| chime(&[523.3, 659.3, 784.0, 1046.5], 0.07, 0.16)),
        Recipe::effect("enchant", 1, -19.0, |_| {
            chime(&[440.0, 659.3, 830.6, 987.8, 1318.5], 0.06, 0.14).echoing(0.3, 0.3)
        }),
        Recipe::effect("anvil", 1, -16.0, |random| {
            let click = Wave::noise(0.03, random).above(2000.0).struck(0.001, 0.008);
            chime(&[870.0, 1410.0, 2290.0, 3170.0], 0.0, 0.11).with(0.0, 1.5, &click)
        }),
        Recipe::effect("brewed", 1, -21.0, |_| bubbles(&[420.0, 560.0, 470.0, 690.0, 820.0], 0.07)),
        Recipe::effect("drink", 1, -21.0, |_| bubbles(&[230.0, 260.0, 300.0], 0.17)),
        Recipe::effect("shield", 1, -15.0, |random| {
            let thud = Wave::noise(0.12, random).below(900.0).struck(0.002, 0.025);
            chime(&[150.0, 260.0, 410.0], 0.0, 0.04).with(0.0, 2.0, &thud)
        }),
    ]
}

fn chime(notes: &[f32], gap_s: f32, decay_s: f32) -> Wave {
    in_turn(notes, gap_s, |hz| Wave::ring(hz, decay_s))
}

fn bubbles(notes: &[f32], gap_s: f32) -> Wave {
    in_turn(notes, gap_s, Wave::bubble)
}

fn in_turn(notes: &[f32], gap_s: f32, sound: impl Fn(f32) -> Wave) -> Wave {
    let notes = (0_u8..).zip(notes);
    notes.fold(Wave::default(), |wave, (nth, &hz)| {
        wave.with(f32::from(nth) * gap_s, 1.0, &sound(hz))
    })
}
