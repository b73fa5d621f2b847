//! Bells, horns and coins.

use super::{
    materials::{knock, thud},
    recipe::Recipe,
    wave::{Wave, between},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        // The partials of a cast bell: hum, prime, minor third, fifth and octave.
        Recipe::effect("bell", 1, -17.0, |_| {
            let partials = [
                (0.5, 0.7, 0.5),
                (1.0, 0.5, 1.0),
                (1.2, 0.4, 0.6),
                (1.5, 0.25, 0.3),
                (2.0, 0.2, 0.6),
            ];
            let ring = |wave: Wave, (ratio, decay_s, level): (f32, f32, f32)| {
                wave.with(0.0, level, &Wave::ring(523.0 * ratio, decay_s))
            };
            partials.into_iter().fold(Wave::default(), ring).lasting(2.2).faded(0.002, 0.6)
        })
        .dark(),
        Recipe::effect("war_horn", 1, -16.0, |_| {
            let hz = |time: f32| 110.0 + 55.0 * ((time - 0.45) * 9.0).clamp(0.0, 1.0);
            let overtone = |wave: Wave, nth: u8| {
                wave.with(
                    0.0,
                    1.0 / f32::from(nth),
                    &Wave::tone(1.7, |time| hz(time) * f32::from(nth)),
                )
            };
            (1..9).fold(Wave::default(), overtone).faded(0.12, 0.4).echoing(0.6, 0.3)
        })
        .dark(),
        Recipe::effect("coins", 1, -21.0, |random| {
            let clink = |wave: Wave, at_s| {
                wave.with(at_s, 0.6, &Wave::ring(between(random, 3_200.0..4_600.0), 0.04))
            };
            [0.0, 0.06, 0.1, 0.17].into_iter().fold(Wave::default(), clink)
        }),
        Recipe::effect("door_bash", 2, -15.0, |random| {
            knock(0.6, random).with(0.0, 0.9, &thud(85.0, 0.06))
        }),
    ]
}
