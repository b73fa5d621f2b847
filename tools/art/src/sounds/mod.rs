//! Synthesises every sound. Each draws its random numbers from its own name, so that changing one
//! leaves the others as they are.

mod actions;
mod ambience;
mod elements;
mod events;
mod gear;
mod liquids;
mod machines;
mod materials;
mod music;
mod recipe;
mod signals;
mod travel;
mod villages;
mod voices;
mod wave;

use self::recipe::{Recipe, Recording};

pub(crate) fn all() -> Vec<Recording> {
    recipes().flat_map(Recipe::record).collect()
}

fn recipes() -> impl Iterator<Item = Recipe> {
    [
        materials::all(),
        liquids::all(),
        events::all(),
        actions::all(),
        gear::all(),
        machines::all(),
        travel::all(),
        villages::all(),
        signals::all(),
        elements::all(),
        voices::all(),
        ambience::all(),
        vec![music::recipe()],
    ]
    .into_iter()
    .flatten()
}

#[cfg(test)]
mod tests {
    use std::{
        path::{Path, PathBuf},
        sync::LazyLock,
    };

    use super::{recipe::Kind, *};

    static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(all);

    /// The committed files, as a client decodes them.
    static DECODED: LazyLock<Vec<Recording>> = LazyLock::new(|| {
        let decode = |Recording { file_name, .. }: &Recording| {
            let file = std::fs::read(folder().join(file_name)).expect(file_name);
            let (mut sound, mut samples) =
                (loam_media::Sound::open(file, usize::MAX).unwrap(), Vec::new());
            while let Some(frames) = sound.next_frames().unwrap() {
                samples.extend(frames.map(|[left, _]| (left * f32::from(i16::MAX)) as i16));
            }
            Recording { file_name: file_name.clone(), rate: sound.sample_rate, samples }
        };
        RECORDINGS.iter().map(decode).collect()
    });

    fn folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../game/survival/sounds")
    }

    fn is_loop(recording: &Recording) -> bool {
        recipes()
            .any(|it| it.kind == Kind::Loop && recording.file_name == format!("{}.ogg", it.name))
    }

    fn loudness(samples: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = samples.len() as f64;
        (samples.map(|sample| sample * sample).sum::<f64>() / count).sqrt()
    }

    #[test]
    fn the_committed_files_are_what_is_synthesised() {
        for (Recording { file_name, rate, samples }, file) in RECORDINGS.iter().zip(&*DECODED) {
            assert_eq!((file.rate, file.samples.len()), (*rate, samples.len()), "{file_name}");
            let errors =
                samples.iter().zip(&file.samples).map(|(&a, &b)| f64::from(a) - f64::from(b));
            let share = loudness(errors) / loudness(samples.iter().map(|&it| it.into()));
            // Vorbis keeps the level of a noise more than its shape. Another take would differ by 1.4.
            assert!(share < 0.7, "{file_name} differs by {share}: run loam-art");
        }
        assert_eq!(
            folder().read_dir().unwrap().count(),
            RECORDINGS.len(),
            "a file is not synthesised"
        );
    }

    #[test]
    fn nothing_clips_clicks_or_is_silent() {
        for recording @ Recording { file_name, samples, .. } in &*RECORDINGS {
            let peak = samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap();
            assert!((2_000..24_000).contains(&peak), "{file_name} peaks at {peak}");
            let ends = [samples[0], samples[samples.len() - 1]];
            assert!(
                is_loop(recording) || ends.iter().all(|end| end.abs() < 4),
                "{file_name}: {ends:?}"
            );
        }
    }

    #[test]
    fn loops_join_without_a_jump_or_a_dip() {
        let loops: Vec<_> = DECODED.iter().filter(|recording| is_loop(recording)).collect();
        assert!(!loops.is_empty());
        for Recording { file_name, samples, rate } in loops {
            let half = *rate as usize / 5;
            let seam: Vec<f64> = samples[samples.len() - half..]
                .iter()
                .chain(&samples[..half])
                .map(|&it| it.into())
                .collect();
            let bends: Vec<_> = seam.windows(3).map(|it| it[0] - 2.0 * it[1] + it[2]).collect();
            let usual = loudness(bends.iter().copied());
            assert!(
                bends[half - 2..half].iter().all(|bend| bend.abs() < 4.0 * usual),
                "{file_name} jumps"
            );
            let ratio =
                loudness(seam[..half].iter().copied()) / loudness(seam[half..].iter().copied());
            assert!((0.6..1.6).contains(&ratio), "{file_name} changes by {ratio}");
        }
    }
}
