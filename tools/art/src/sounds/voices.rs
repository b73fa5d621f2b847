//! The voices of creatures: a buzz shaped by a mouth, or for those with no throat, clicks and air.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::{
    materials::{knock, thud},
    recipe::Recipe,
    wave::{Pass, RATE, Wave, between, pitch_between},
};

pub(super) fn all() -> Vec<Recipe> {
    let idle = |name: &str, make: fn(&mut Rng) -> Wave| {
        Recipe::effect(format!("{name}_idle"), 2, -19.0, make)
    };
    let hurt = |name: &str, make: fn(&mut Rng) -> Wave| {
        Recipe::effect(format!("{name}_hurt"), 1, -15.0, make)
    };
    vec![
        idle("woolback", |random| BLEAT.sing(1.0, 1.0, random)),
        hurt("woolback", |random| BLEAT.sing(1.45, 0.45, random)),
        idle("tusker", |random| GRUNT.repeat(&[1.0, 1.15, 0.9], 0.22, random)),
        hurt("tusker", |random| SQUEAL.sing(1.0, 1.0, random)),
        idle("longhorn", |random| LOW.sing(1.0, 1.0, random)).dark(),
        hurt("longhorn", |random| LOW.sing(1.5, 0.4, random)).dark(),
        idle("puffhen", |random| CLUCK.repeat(&[1.0, 1.0, 0.95, 1.35], 0.15, random)),
        hurt("puffhen", |random| {
            CLUCK.sing(1.4, 1.0, random).with(0.1, 0.9, &CLUCK.sing(1.8, 3.0, random))
        }),
        idle("mossling", |random| GROAN.sing(1.0, 1.0, random)).dark(),
        hurt("mossling", |random| GROAN.sing(1.5, 0.35, random).with(0.0, 0.7, &thud(80.0, 0.04)))
            .dark(),
        idle("rattler", |random| rattle(11, 0.055, random)),
        hurt("rattler", |random| rattle(8, 0.025, random).with(0.0, 1.0, &knock(1.7, random))),
        idle("skitter", |random| chirps(3, 2_300.0, 0.11, random)),
        hurt("skitter", |random| chirps(1, 3_000.0, 0.3, random)),
        idle("puffcap", |random| MUTTER.repeat(&[1.0, 1.25, 0.9], 0.19, random)),
        hurt("puffcap", |random| MUTTER.sing(1.7, 1.3, random).with(0.03, 0.6, &puff(random))),
        idle("villager", |random| MUTTER.repeat(&[1.7, 2.0], 0.3, random)),
        hurt("villager", |random| MUTTER.sing(2.4, 0.4, random)),
        Recipe::effect("villager_no", 1, -19.0, |random| MUTTER.repeat(&[1.9, 1.5], 0.25, random)),
        idle("marauder", |random| MUTTER.repeat(&[1.1, 1.0], 0.3, random)),
        hurt("marauder", |random| MUTTER.sing(1.5, 0.4, random)),
        idle("sharpshooter", |random| MUTTER.repeat(&[1.3, 1.45], 0.25, random)),
        hurt("sharpshooter", |random| MUTTER.sing(1.8, 0.4, random)),
        idle("brute", |random| GROAN.sing(0.8, 0.7, random)).dark(),
        hurt("brute", |random| GRUNT.sing(0.7, 1.6, random)).dark(),
        idle("dunhoof", |random| WHINNY.sing(1.0, 1.0, random)),
        hurt("dunhoof", |random| WHINNY.sing(1.25, 0.4, random)),
        idle("cinderling", |random| {
            GROAN.sing(0.9, 0.7, random).with(0.1, 0.5, &rattle(9, 0.07, random))
        }),
        hurt("cinderling", |random| GRUNT.sing(0.9, 1.8, random).with(0.0, 0.7, &puff(random))),
        idle("wisp", |random| SIGH.sing(1.7, 0.8, random).with(0.0, 0.5, &puff(random))),
        hurt("wisp", |random| SQUEAL.sing(1.3, 0.7, random).with(0.0, 0.8, &puff(random))),
        idle("shade", |random| SIGH.sing(0.4, 1.0, random).echoing(0.9, 0.5)).dark(),
        hurt("shade", |random| SQUEAL.sing(0.35, 1.0, random).echoing(0.6, 0.5)).dark(),
        idle("drifter", |random| SIGH.repeat(&[1.0, 1.5], 0.4, random).echoing(0.8, 0.4)).dark(),
        hurt("drifter", |random| SIGH.sing(2.0, 0.3, random)).dark(),
        idle("hare", |random| chirps(2, 3_400.0, 0.05, random)),
        hurt("hare", |random| SQUEAL.sing(1.9, 0.5, random)),
        idle("hound", |random| GRUNT.repeat(&[3.6, 3.3], 0.24, random)),
        hurt("hound", |random| SQUEAL.sing(1.1, 0.5, random)),
        idle("finch", |random| trill(&[3_100.0, 3_900.0, 3_500.0, 4_200.0, 2_900.0], random)),
        hurt("finch", |random| trill(&[4_400.0], random)),
        idle("gull", |random| SQUEAL.repeat(&[1.5, 1.35], 0.38, random)),
        hurt("gull", |random| SQUEAL.sing(1.8, 0.6, random)),
        idle("fish", |random| Wave::bubble(pitch_between(random, 500.0..700.0))),
        hurt("fish", |random| puff(random).with(0.0, 1.0, &Wave::bubble(420.0))),
        idle("snapjaw", |random| rattle(2, 0.2, random).with(0.05, 0.6, &Wave::bubble(190.0))),
        hurt("snapjaw", |random| GRUNT.sing(1.2, 1.4, random).with(0.0, 0.8, &Wave::bubble(260.0))),
        idle("gloomwing", |random| chirps(4, 3_800.0, 0.05, random)),
        hurt("gloomwing", |random| SQUEAL.sing(2.3, 0.6, random)),
        idle("sentinel", |random| {
            GROAN.sing(0.7, 0.6, random).with(0.0, 0.5, &rattle(6, 0.1, random))
        })
        .dark(),
        hurt("sentinel", |random| knock(0.6, random).with(0.0, 1.0, &thud(70.0, 0.06))).dark(),
        hurt("dragon", |random| ROAR.sing(1.6, 0.3, random).echoing(0.7, 0.3)).dark(),
        Recipe::effect("dragon_roar", 2, -13.0, |random| {
            ROAR.sing(1.0, 1.0, random).echoing(1.2, 0.35)
        })
        .dark(),
        Recipe::effect("dragon_death", 1, -13.0, |random| {
            ROAR.repeat(&[1.5, 1.1, 0.7], 1.3, random).echoing(1.6, 0.4)
        })
        .dark(),
    ]
}

/// Short whistles, one after another.
fn trill(notes: &[f32], random: &mut Rng) -> Wave {
    (0_u8..).zip(notes).fold(Wave::default(), |song, (nth, &hz)| {
        song.with(
            f32::from(nth) * 0.09,
            1.0,
            &Wave::ring(pitch_between(random, hz * 0.93..hz * 1.07), 0.02),
        )
    })
}

/// Each triple is the value at the start, the middle and the end.
struct Call {
    seconds: f32,
    hz: [f32; 3],
    /// The two lowest resonances of the mouth, which make the vowel.
    formants: [[f32; 3]; 2],
    /// The rate and depth of the waver in loudness, and a little in pitch.
    waver: (f32, f32),
    /// How unevenly the throat beats, from 0 to 1.
    rasp: f32,
}

const BLEAT: Call = Call {
    seconds: 0.75,
    hz: [250.0, 290.0, 245.0],
    formants: [[420.0, 760.0, 680.0], [1_500.0, 1_850.0, 1_700.0]],
    waver: (9.0, 0.55),
    rasp: 0.15,
};
const GRUNT: Call = Call {
    seconds: 0.16,
    hz: [75.0, 110.0, 70.0],
    formants: [[320.0, 520.0, 350.0], [900.0, 1_250.0, 1_500.0]],
    waver: (31.0, 0.4),
    rasp: 0.7,
};
const SQUEAL: Call = Call {
    seconds: 0.36,
    hz: [520.0, 880.0, 600.0],
    formants: [[800.0, 1_000.0, 800.0], [1_900.0, 2_600.0, 2_100.0]],
    waver: (38.0, 0.3),
    rasp: 0.3,
};
const LOW: Call = Call {
    seconds: 1.3,
    hz: [92.0, 128.0, 98.0],
    formants: [[200.0, 480.0, 300.0], [600.0, 880.0, 700.0]],
    waver: (4.0, 0.08),
    rasp: 0.08,
};
const CLUCK: Call = Call {
    seconds: 0.085,
    hz: [340.0, 470.0, 330.0],
    formants: [[500.0, 900.0, 600.0], [1_200.0, 1_600.0, 1_300.0]],
    waver: (50.0, 0.2),
    rasp: 0.2,
};
const GROAN: Call = Call {
    seconds: 1.25,
    hz: [58.0, 72.0, 46.0],
    formants: [[260.0, 520.0, 280.0], [700.0, 950.0, 620.0]],
    waver: (13.0, 0.3),
    rasp: 0.6,
};
const MUTTER: Call = Call {
    seconds: 0.15,
    hz: [210.0, 250.0, 280.0],
    formants: [[250.0, 430.0, 260.0], [800.0, 1_100.0, 2_000.0]],
    waver: (20.0, 0.15),
    rasp: 0.1,
};

const WHINNY: Call = Call {
    seconds: 0.95,
    hz: [620.0, 760.0, 300.0],
    formants: [[700.0, 900.0, 500.0], [1_900.0, 2_200.0, 1_300.0]],
    waver: (11.0, 0.8),
    rasp: 0.2,
};
const SIGH: Call = Call {
    seconds: 0.9,
    hz: [260.0, 330.0, 240.0],
    formants: [[300.0, 380.0, 280.0], [700.0, 900.0, 650.0]],
    waver: (5.5, 0.25),
    rasp: 0.03,
};
const ROAR: Call = Call {
    seconds: 1.7,
    hz: [70.0, 128.0, 56.0],
    formants: [[330.0, 760.0, 360.0], [850.0, 1_300.0, 760.0]],
    waver: (27.0, 0.35),
    rasp: 0.95,
};

impl Call {
    /// `pitch` and `length` are factors.
    fn sing(&self, pitch: f32, length: f32, random: &mut Rng) -> Wave {
        let pitch = pitch * between(random, 0.94..1.06);
        let seconds = self.seconds * length * between(random, 0.9..1.1);
        let arc = |[start, middle, end]: [f32; 3], time: f32| {
            let progress = time / seconds;
            let rim = if progress < 0.5 { start } else { end };
            rim + (middle - rim) * (PI * progress).sin()
        };
        let waver = |time: f32| self.waver.1 * (TAU * self.waver.0 * time).sin();
        // The unevenness follows time and not the beats, so that rounding cannot change its course.
        let unevenness = Wave::noise(seconds, random).below(160.0).0;
        let (mut phase, mut index) = (0.0_f64, 0);
        let throat = Wave::from_fn(seconds, |time| {
            let rasp = 6.0 * self.rasp * unevenness[index];
            let hz = pitch * arc(self.hz, time) * (1.0 + 0.06 * waver(time) + 0.3 * rasp);
            phase = (phase + f64::from(hz / RATE as f32)).fract();
            index += 1;
            let harmonics = (1..=(4_000.0 / (pitch * self.hz[1])) as u32).map(|n| n as f32);
            let buzz: f32 = harmonics.map(|n| (TAU * n * phase as f32).sin() / n).sum();
            buzz * (1.0 + waver(time) + rasp)
        });
        let [first, second] =
            self.formants.map(|hz| throat.clone().swept(Pass::Band, 5.0, |time| arc(hz, time)));
        let mouth = Wave::default().with(0.0, 1.0, &first).with(0.0, 0.55, &second);
        mouth.with(0.0, 0.3, &throat.below(500.0)).faded(seconds * 0.15, seconds * 0.4)
    }

    fn repeat(&self, pitches: &[f32], gap_s: f32, random: &mut Rng) -> Wave {
        let (mut wave, mut time) = (Wave::default(), 0.0);
        for &pitch in pitches {
            wave.add(time, between(random, 0.7..1.0), &self.sing(pitch, 1.0, random));
            time += gap_s * between(random, 0.85..1.25);
        }
        wave
    }
}

/// Dry, hollow sticks that knock together.
fn rattle(knocks: u32, gap_s: f32, random: &mut Rng) -> Wave {
    let (mut wave, mut time) = (Wave::default(), 0.0);
    for _ in 0..knocks {
        let hz = pitch_between(random, 650.0..1_400.0);
        let bone = Wave::ring(hz, 0.011).with(0.0, 0.6, &Wave::ring(hz * 2.76, 0.005));
        wave.add(time, between(random, 0.4..1.0), &bone);
        time += gap_s * between(random, 0.6..1.4);
    }
    wave
}

/// A leg drawn over a ridged wing.
fn chirps(count: u32, hz: f32, seconds: f32, random: &mut Rng) -> Wave {
    let mut wave = Wave::default();
    for chirp in 0..count {
        let hz = hz * between(random, 0.93..1.07);
        let scrape = Wave::noise(seconds, random).around(hz * 0.6, 3.0);
        let note = Wave::tone(seconds, |time| hz * (1.0 - 0.9 * time)).with(0.0, 0.9, &scrape);
        let ridged = note.shaped(|time| (PI * 62.0 * time).sin().powi(4));
        wave.add(chirp as f32 * seconds * 1.6, 1.0, &ridged.faded(0.015, seconds / 2.0));
    }
    wave
}

fn puff(random: &mut Rng) -> Wave {
    Wave::noise(0.35, random)
        .swept(Pass::Band, 2.0, |time| 2_200.0 - 4_000.0 * time)
        .struck(0.02, 0.1)
}
