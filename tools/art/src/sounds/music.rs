//! Three short pieces for a soft, felted piano in a large room.

use fastrand::Rng;

use super::{
    recipe::{Kind, Recipe},
    wave::{Wave, between},
};

/// The last chord rings for this long.
const TAIL_S: f32 = 3.5;

/// A bar is its broken chord and its tune. Each word of either lasts one beat, and `-` is a rest.
struct Piece {
    beat_s: f32,
    bars: &'static [(&'static str, &'static str)],
}

const PIECES: [Piece; 3] = [
    // A slow waltz in D.
    Piece {
        beat_s: 1.0,
        bars: &[
            ("D3 A3 E4", "- - -"),
            ("G2 D3 B3", "F#4 - A4"),
            ("D3 A3 F#4", "E5 - D5"),
            ("B2 F#3 D4", "A4 - -"),
            ("G2 D3 A3", "B4 D5 F#5"),
            ("E3 B3 G4", "E5 - B4"),
            ("A2 E3 D4", "A4 - E4"),
            ("D3 A3 -", "F#4 - D5"),
        ],
    },
    // In A minor, turning to C at the last.
    Piece {
        beat_s: 0.95,
        bars: &[
            ("A2 E3 C4 -", "- - - B4"),
            ("F2 C3 A3 -", "C5 - E5 -"),
            ("C3 G3 E4 -", "D5 - G4 -"),
            ("D3 A3 F4 -", "- A4 C5 E5"),
            ("G2 D3 B3 -", "D5 - - G4"),
            ("C3 G3 D4 -", "E4 - C5 -"),
        ],
    },
    // Rocking between F and B flat.
    Piece {
        beat_s: 0.68,
        bars: &[
            ("F3 C4 G4 - C4 -", "- - - A4 - C5"),
            ("A#2 F3 D4 - F3 -", "F5 - - E5 - C5"),
            ("D3 A3 F4 - A3 -", "D5 - - - A4 -"),
            ("A#2 F3 C4 - D4 -", "- - G4 A4 - D5"),
            ("C3 G3 F4 - E4 -", "C5 - - G4 - -"),
            ("F2 C3 A3 - - -", "A4 - - F5 - -"),
        ],
    },
];

/// The pieces are the variants of one sound, so a client never plays the same twice running.
pub(super) fn recipe() -> Recipe {
    let mut pieces = PIECES.iter().cycle();
    let next = move |random: &mut Rng| pieces.next().expect("it cycles").play(random);
    Recipe::new(Kind::Once, "music", PIECES.len() as u32, -22.0, next).dark()
}

impl Piece {
    fn play(&self, random: &mut Rng) -> Wave {
        let (mut wave, mut bar_at_s) = (Wave::default(), 0.05);
        for (number, (chord, tune)) in self.bars.iter().enumerate() {
            let is_last = number + 1 == self.bars.len();
            let beat_s = self.beat_s * if is_last { 1.15 } else { 1.0 };
            let bar_s = beat_s * chord.split_whitespace().count() as f32;
            // The tune comes a moment after the bass, as under a hand.
            for (line, level, lag_s) in [(chord, 0.5, 0.0), (tune, 0.9, 0.025)] {
                for (beat, name) in
                    line.split_whitespace().enumerate().filter(|(_, name)| *name != "-")
                {
                    let at_s = beat as f32 * beat_s + lag_s + between(random, 0.0..0.02);
                    // The pedal lifts just after the next bar begins.
                    let held_s = bar_s - at_s + if is_last { TAIL_S - 0.5 } else { 0.7 };
                    wave.add(
                        bar_at_s + at_s,
                        level * between(random, 0.8..1.0),
                        &note(hertz(name), held_s),
                    );
                }
            }
            bar_at_s += bar_s;
        }
        wave.lasting(bar_at_s + TAIL_S).echoing(3.2, 0.4).faded(0.01, 2.0)
    }
}

/// Two strings a hair apart, whose stretched overtones are weaker and die sooner the higher they are.
fn note(hz: f32, seconds: f32) -> Wave {
    let mut wave = Wave::default();
    for partial in (1..=7).map(|partial| partial as f32) {
        let partial_hz = hz * partial * (1.0 + 0.000_2 * partial * partial);
        let level = partial.powf(-1.1) / (1.0 + (partial_hz / 1_100.0).powi(3));
        let decay_s = 2.4 * (220.0 / partial_hz).powf(0.55);
        for (detune, share, sustain) in [(1.0, 0.7, 0.45), (1.000_9, 0.4, 1.3)] {
            let string =
                Wave::tone(seconds, |_| partial_hz * detune).struck(0.007, decay_s * sustain);
            wave.add(0.0, level * share, &string);
        }
    }
    wave.faded(0.001, 0.6)
}

/// The frequency of a note, where `A4` is 440 Hz.
fn hertz(name: &str) -> f32 {
    const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    let (letter, octave) = name.split_at(name.len() - 1);
    let semitone = NAMES.iter().position(|known| *known == letter).expect("a note's name");
    let octave: f32 = octave.parse().expect("an octave");
    440.0 * (octave - 4.0 + (semitone as f32 - 9.0) / 12.0).exp2()
}
