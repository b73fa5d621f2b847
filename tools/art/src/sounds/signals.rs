//! Horns and bells that tell how a match goes, and a wand's chime. Good news rises, and bad news falls.

use super::{materials::thud, recipe::Recipe, wave::Wave};

/// A note: when it starts, its semitones above the G below middle C, and how long it is held.
type Note = (f32, f32, f32);

pub(super) fn all() -> Vec<Recipe> {
    let brass = |name, decibels, notes: &'static [Note]| {
        Recipe::effect(name, 1, decibels, move |_| tune(notes, horn).echoing(0.5, 0.2)).dark()
    };
    let bells = |name, decibels, notes: &'static [Note]| {
        Recipe::effect(name, 1, decibels, move |_| tune(notes, bell))
    };
    vec![
        brass("horn", -14.0, &[(0.0, 0.0, 0.3), (0.3, 7.0, 0.9), (0.3, -5.0, 0.9)]),
        brass("flag_taken", -17.0, &[(0.0, 7.0, 0.1), (0.12, 12.0, 0.1), (0.24, 16.0, 0.35)]),
        brass("fanfare", -14.0, &FANFARE),
        brass("victory", -14.0, &VICTORY),
        brass(
            "lament",
            -17.0,
            &[(0.0, 7.0, 0.25), (0.28, 3.0, 0.25), (0.56, 0.0, 0.7), (0.56, -9.0, 0.7)],
        ),
        bells("flag_alarm", -15.0, &ALARM),
        bells("flag_home", -18.0, &[(0.0, 12.0, 0.12), (0.13, 19.0, 0.25)]),
        bells("wand", -22.0, &[(0.0, 24.0, 0.05), (0.045, 31.0, 0.05), (0.09, 36.0, 0.11)]),
        bells("countdown", -20.0, &[(0.0, 19.0, 0.05)]),
        Recipe::effect("flag_dropped", 1, -17.0, |_| {
            tune(&[(0.0, 14.0, 0.06), (0.1, 7.0, 0.1)], bell).with(0.1, 1.2, &thud(110.0, 0.05))
        }),
    ]
}

const FANFARE: [Note; 6] = [
    (0.0, 7.0, 0.1),
    (0.13, 7.0, 0.1),
    (0.26, 12.0, 0.2),
    (0.5, 16.0, 0.7),
    (0.5, 12.0, 0.7),
    (0.5, 7.0, 0.7),
];
const VICTORY: [Note; 10] = [
    (0.0, 0.0, 0.14),
    (0.16, 4.0, 0.14),
    (0.32, 7.0, 0.14),
    (0.48, 12.0, 0.35),
    (0.88, 9.0, 0.14),
    (1.04, 14.0, 0.14),
    (1.2, 19.0, 1.0),
    (1.2, 16.0, 1.0),
    (1.2, 12.0, 1.0),
    (1.2, 0.0, 1.0),
];
const ALARM: [Note; 6] = [
    (0.0, 26.0, 0.1),
    (0.15, 20.0, 0.1),
    (0.3, 26.0, 0.1),
    (0.45, 20.0, 0.1),
    (0.6, 26.0, 0.1),
    (0.75, 20.0, 0.2),
];

fn tune(notes: &[Note], play: fn(f32, f32) -> Wave) -> Wave {
    notes.iter().fold(Wave::default(), |wave, &(at_s, semitones, seconds)| {
        wave.with(at_s, 1.0, &play(196.0 * (semitones / 12.0).exp2(), seconds))
    })
}

/// The lips find the pitch from below, and the upper partials speak last.
fn horn(hz: f32, seconds: f32) -> Wave {
    (1..=7_u8).map(f32::from).fold(Wave::default(), |wave, harmonic| {
        let pitch = |time: f32| harmonic * hz * (1.0 - 0.04 * (-time / 0.025).exp());
        let partial = Wave::tone(seconds + 0.08, pitch).faded(0.012 + 0.007 * harmonic, 0.08);
        wave.with(0.0, harmonic.powf(-1.1), &partial)
    })
}

fn bell(hz: f32, decay_s: f32) -> Wave {
    Wave::ring(hz, decay_s).with(0.0, 0.3, &Wave::ring(2.76 * hz, decay_s / 3.0))
}
