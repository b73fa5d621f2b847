//! The real mixer and kira's real renderer, with a backend that keeps the samples.

use std::{cell::RefCell, collections::BTreeMap, f32::consts::TAU, io::Cursor, rc::Rc};

use bytes::Bytes;
use glam::DVec3;
use kira::{
    AudioManager, AudioManagerSettings,
    backend::{Backend, Renderer},
};
use loam_protocol::{EntityId, Sound, SoundId, SoundPlace, Text};

use super::{Listener, Mixer, decode::decode, limits::VOICES_MAX, output::Output};

const RATE: u32 = 48_000;
const FRAME_SECONDS: f32 = 0.02;
/// The root mean square of every test tone.
const FULL: f32 = 0.5 * std::f32::consts::FRAC_1_SQRT_2;
const ID: SoundId = SoundId(7);

#[derive(Clone, Default)]
struct Capture(Rc<RefCell<Option<Renderer>>>);

impl Capture {
    /// It counts as unplugged once its renderer has been taken away.
    fn output(&self) -> Option<Output> {
        let settings =
            AudioManagerSettings { backend_settings: self.clone(), ..Default::default() };
        Output::on(AudioManager::<Self>::new(settings).ok()?, |it| it.0.borrow().is_some())
    }
}

impl Backend for Capture {
    type Settings = Self;
    type Error = ();

    fn setup(capture: Self, _: usize) -> Result<(Self, u32), ()> {
        Ok((capture, RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0.replace(Some(renderer));
        Ok(())
    }
}

fn tone(hz: f32, seconds: f32, sample_rate: u32) -> Bytes {
    let format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format: format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).expect("memory");
    for index in 0..(seconds * sample_rate as f32) as u32 {
        writer
            .write_sample(0.5 * (TAU * hz * index as f32 / sample_rate as f32).sin())
            .expect("memory");
    }
    writer.finalize().expect("memory");
    file.into_inner().into()
}

struct Rig {
    mixer: Mixer,
    capture: Capture,
    listener: Listener,
    entity: Option<DVec3>,
    ended: Vec<SoundId>,
}

impl Rig {
    fn new() -> Self {
        let capture = Capture::default();
        Self::on(capture.output(), capture)
    }

    fn on(output: Option<Output>, capture: Capture) -> Self {
        let media = [
            ("tone.wav", tone(500.0, 0.5, 22_050)),
            ("high.wav", tone(4_000.0, 0.5, RATE)),
            ("either.1.wav", tone(500.0, 0.1, RATE)),
            ("either.2.wav", tone(500.0, 0.5, RATE)),
            ("broken.ogg", Bytes::from_static(b"OggS and then nothing of the kind")),
        ];
        let mut mixer = Mixer::new(output);
        mixer.restart(&BTreeMap::from(media.map(|(name, file)| (name.to_owned(), file))));
        Self { mixer, capture, listener: Listener::default(), entity: None, ended: Vec::new() }
    }

    fn playing(sound: Sound) -> Self {
        let mut rig = Self::new();
        rig.mixer.play(Some(ID), &sound);
        rig
    }

    /// The loudness of the left and the right ear over that time, where 1 is a tone's own.
    fn listen(&mut self, seconds: f32) -> [f32; 2] {
        let mut samples = Vec::new();
        for _ in 0..(seconds / FRAME_SECONDS).round() as usize {
            self.mixer.library.wait_for_decoding();
            self.ended.extend(self.mixer.advance(FRAME_SECONDS, self.listener, |_| self.entity));
            let mut frame = vec![0.0; 2 * (RATE as f32 * FRAME_SECONDS) as usize];
            if let Some(renderer) = &mut *self.capture.0.borrow_mut() {
                renderer.on_start_processing();
                renderer.process(&mut frame, 2);
            }
            samples.extend(frame);
        }
        [0, 1].map(|ear| {
            let energy: f32 =
                samples.iter().skip(ear).step_by(2).map(|sample| sample * sample).sum();
            (2.0 * energy / samples.len() as f32).sqrt() / FULL
        })
    }

    /// The same, once a change has taken effect.
    fn settle(&mut self) -> [f32; 2] {
        self.listen(0.2);
        self.listen(0.1)
    }
}

fn looped(name: &str, place: SoundPlace) -> Sound {
    Sound { looped: true, ..Sound::new(name, place) }
}

#[track_caller]
fn assert_near(heard: [f32; 2], expected: f32) {
    assert!(heard.iter().all(|ear| (ear - expected).abs() < 0.06), "{heard:?} is not {expected}");
}

#[test]
fn east_is_to_the_right_when_facing_north() {
    let mut rig = Rig::playing(looped("tone", SoundPlace::At(DVec3::X * 2.0)));
    let [left, right] = rig.settle();
    assert!(right > 3.0 * left && left > 0.0, "{left} {right}");
    rig.listener.yaw = TAU / 2.0;
    let [left, right] = rig.settle();
    assert!(left > 3.0 * right, "{left} {right}");
    rig.listener = Listener { eye: DVec3::new(2.0, 0.0, -2.0), yaw: TAU / 4.0, ..rig.listener };
    let [left, right] = rig.settle();
    assert!(right > 3.0 * left, "facing west, north is to the right: {left} {right}");
}

#[test]
fn a_sound_follows_its_entity_out_of_range() {
    let mut rig = Rig::playing(looped("tone", SoundPlace::On(EntityId(1))));
    for (distance, loudness) in [(None, 0.0), (Some(2.0), 1.0), (Some(9.0), 0.3), (Some(33.0), 0.0)]
    {
        rig.entity = distance.map(|distance| DVec3::Z * distance);
        assert_near(rig.settle(), loudness);
    }
    assert_eq!(rig.ended, []);
}

#[test]
fn a_sound_ends_on_time_with_or_without_a_device() {
    for mut rig in [Rig::new(), Rig::on(None, Capture::default())] {
        rig.mixer.play(Some(ID), &Sound { pitch: 0.5, ..Sound::new("tone", SoundPlace::Local) });
        rig.listen(0.9);
        assert_eq!((rig.ended.len(), rig.mixer.captions().count()), (0, 1));
        assert_near(rig.settle(), 0.0);
        assert_eq!(rig.ended, [ID]);
    }
}

#[test]
fn a_loop_fades_in_lasts_and_fades_out() {
    let mut rig = Rig::playing(Sound { fade_in_s: 1.0, ..looped("tone", SoundPlace::Local) });
    rig.listen(0.5);
    assert_near(rig.listen(0.06), 0.5);
    rig.listen(0.6);
    assert_near(rig.listen(2.0), 1.0);
    rig.mixer.fade(ID, 0.4, 0.1);
    assert_near(rig.settle(), 0.4);
    rig.mixer.fade(ID, 0.0, 1.0);
    assert_near([rig.listen(0.5), rig.listen(0.06)][1], 0.2);
    assert_eq!(rig.ended, []);
    rig.listen(0.5);
    assert_eq!((rig.settle(), rig.ended), ([0.0; 2], vec![ID]));
}

#[test]
fn music_and_effects_have_their_own_volumes() {
    for (is_music, loudness) in [(true, 0.25), (false, 0.0)] {
        let mut rig = Rig::playing(Sound { is_music, ..looped("tone", SoundPlace::Local) });
        rig.mixer.set_volumes(0.5, 0.0, 1.0);
        assert_near(rig.settle(), loudness);
    }
}

#[test]
fn water_muffles_high_notes() {
    let mut rig = Rig::playing(looped("high", SoundPlace::Local));
    assert_near(rig.settle(), 1.0);
    rig.listener.is_submerged = true;
    assert_near(rig.settle(), 0.0);
}

#[test]
fn leaving_a_world_silences_it_but_not_the_menus() {
    let mut rig = Rig::playing(looped("tone", SoundPlace::Local));
    assert_near(rig.settle(), 1.0);
    rig.mixer.restart([]);
    assert_near(rig.settle(), 0.0);
    assert_eq!((rig.ended.len(), rig.mixer.captions().count()), (0, 0));
    rig.mixer.click();
    assert!(rig.listen(0.04)[0] > 0.1);
}

#[test]
fn variants_take_turns() {
    let mut rig = Rig::new();
    let was_short = [(); 4].map(|()| {
        rig.mixer.play(Some(ID), &Sound::new("either", SoundPlace::Local));
        rig.listen(0.3);
        let has_ended = !rig.ended.is_empty();
        rig.listen(0.4);
        rig.ended.clear();
        has_ended
    });
    assert!(was_short.windows(2).all(|pair| pair[0] != pair[1]), "{was_short:?}");
}

#[test]
fn a_file_that_is_sent_again_replaces_the_old_one() {
    let mut rig = Rig::new();
    rig.mixer.add_file("tone.wav", tone(500.0, 0.1, RATE));
    for _ in 0..2 {
        rig.mixer.play(Some(ID), &Sound::new("tone", SoundPlace::Local));
    }
    rig.listen(0.3);
    assert_eq!(rig.ended, [ID, ID]);
}

#[test]
fn a_caption_shows_once_points_at_its_source_and_goes() {
    let mut rig = Rig::new();
    for (name, x) in [("tone", -5.0), ("tone", -6.0), ("high", 100.0)] {
        rig.mixer.play(None, &Sound::new(name, SoundPlace::At(DVec3::X * x)));
    }
    rig.listen(1.0);
    assert_eq!(rig.mixer.captions().collect::<Vec<_>>(), [(Text::key("sound-tone"), -1.0)]);
    rig.listen(2.2);
    assert_eq!(rig.mixer.captions().count(), 0);
}

#[test]
fn what_cannot_be_played_is_reported_as_ended() {
    for name in ["broken", "missing"] {
        let mut rig = Rig::playing(looped(name, SoundPlace::Local));
        assert_eq!((rig.listen(0.04), rig.ended), ([0.0; 2], vec![ID]), "{name}");
    }
}

#[test]
fn the_oldest_effect_gives_way_and_loops_stay() {
    let mut rig = Rig::playing(looped("tone", SoundPlace::Local));
    for number in 0..VOICES_MAX as u32 + 1 {
        rig.mixer.play(Some(SoundId(100 + number)), &Sound::new("tone", SoundPlace::Local));
    }
    rig.listen(0.02);
    assert_eq!(rig.ended, [SoundId(100), SoundId(101)]);
}

#[test]
fn wild_numbers_do_not_spoil_other_sounds() {
    let mut rig = Rig::playing(looped("tone", SoundPlace::Local));
    for wild in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0] {
        for place in [SoundPlace::Local, SoundPlace::At(DVec3::splat(wild.into()))] {
            let sound =
                Sound { gain: wild, pitch: wild, fade_in_s: wild, ..Sound::new("tone", place) };
            rig.mixer.play(Some(SoundId(1)), &sound);
        }
        rig.listen(0.04);
        rig.mixer.fade(SoundId(1), wild, wild);
    }
    rig.listen(2.2);
    assert_near(rig.settle(), 1.0);
}

#[test]
fn long_odd_and_cut_files_are_refused() {
    let file = tone(500.0, 0.5, RATE);
    assert_eq!(decode(file.clone(), 24_000).expect("it just fits").frames.len(), 24_000);
    assert!(decode(file.clone(), 23_999).is_err());
    assert!(decode(tone(1.0, 2.0, 10), 1_000).is_err());
    assert!((0..60).all(|length| decode(file.slice(..length), 24_000).is_err()));
}

#[test]
fn a_loop_is_heard_again_on_the_device_that_replaces_a_lost_one() {
    let mut rig = Rig::playing(looped("tone", SoundPlace::Local));
    assert_near(rig.settle(), 1.0);
    assert!(!rig.mixer.lacks_output(9.0));
    rig.capture.0.take();
    assert!((0..200).any(|_| rig.mixer.lacks_output(FRAME_SECONDS)));
    rig.mixer.set_output(rig.capture.output().unwrap());
    assert_near(rig.settle(), 1.0);
}
