//! Synthesises every sound. Each draws its random numbers from its own name, so that changing one
//! leaves the others as they are.

mod actions;
mod ambience;
mod elements;
mod events;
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
    use std::{path::Path, sync::LazyLock};

    use super::{recipe::Kind, *};

    static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(all);

    fn is_loop(recording: &Recording) -> bool {
        recipes()
            .any(|it| it.kind == Kind::Loop && recording.file_name == format!("{}.wav", it.name))
    }

    fn loudness(samples: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = samples.len() as f64;
        (samples.map(|sample| sample * sample).sum::<f64>() / count).sqrt()
    }

    #[test]
    fn the_committed_files_are_what_is_synthesised() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../game/survival/sounds");
        for Recording { file_name, rate, samples } in &*RECORDINGS {
            let mut file = hound::WavReader::open(folder.join(file_name)).expect(file_name);
            let is_same_shape =
                (file.spec().sample_rate, file.len() as usize) == (*rate, samples.len());
            // Platforms differ in the last bits of a sine.
            let is_close =
                file.samples::<i16>().zip(samples).all(|(a, b)| a.unwrap().abs_diff(*b) <= 16);
            assert!(is_same_shape && is_close, "{file_name} is stale: run loam-art");
        }
        assert_eq!(
            folder.read_dir().unwrap().count(),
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
        let loops: Vec<_> = RECORDINGS.iter().filter(|recording| is_loop(recording)).collect();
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
