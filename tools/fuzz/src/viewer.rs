//! All of the desktop that a server can reach, short of its window and its sound.

use std::time::Duration;

use anyhow::Result;
use egui::{Event, Pos2, RawInput, Rect};
use fastrand::Rng;
use loam_client::{Button, Client, Intent, Play};
use loam_items::{Move, SlotRef};
use loam_protocol::Checksum;
use loam_render::{Gpu, PlayRenderer, Preset, Target, ViewOptions};
use loam_ui::{Control, Hosting, InGame, Interface, PlaySource, Settings, UiState, Wait};

use crate::garble::pick;

const FRAME: Duration = Duration::from_millis(100);
const SCREEN: Rect = Rect { min: Pos2::ZERO, max: Pos2::new(800.0, 450.0) };

pub(crate) struct Viewer {
    pub(crate) client: Client,
    /// Of the content that it has been sent.
    pub(crate) checksum: Option<Checksum>,
    interface: Interface,
    gpu: Option<Gpu>,
    renderer: Option<PlayRenderer>,
    now: Duration,
}

impl Viewer {
    pub(crate) fn new(client: Client, gpu: Option<Gpu>) -> Self {
        Self {
            client,
            checksum: None,
            interface: Interface::new("en"),
            gpu,
            renderer: None,
            now: Duration::ZERO,
        }
    }

    /// The player moves, clicks and points at random.
    pub(crate) fn frame(&mut self, rng: &mut Rng) -> Result<()> {
        self.now += FRAME;
        let [dig, place] =
            [(); 2].map(|()| *pick(rng, &[Button::default(), Button::CLICK, Button::HELD]));
        let intent = Intent {
            walk: [0.0, rng.f32()].into(),
            jump: rng.bool(),
            dig,
            place,
            ..Intent::default()
        };
        self.client.step(&|| self.now, &intent);
        if let Some(play) = self.client.play_mut() {
            fiddle(rng, play, &mut self.interface);
            play.wait_for_meshes();
            if let Some(gpu) = &self.gpu {
                let renderer = self.renderer.get_or_insert_with(|| {
                    PlayRenderer::new(gpu, play, Preset::for_gpu(gpu).into())
                });
                renderer.update(play, ViewOptions::default(), FRAME.as_secs_f32());
                renderer.draw(&Target::offscreen(gpu, [64, 36]), play);
                gpu.finish()?;
            }
            play.take_mesh_updates();
        }
        self.show_interface(rng);
        Ok(())
    }

    fn show_interface(&mut self, rng: &mut Rng) {
        let stage = match self.client.lobby_and_play() {
            (None, _) => UiState::Waiting(Wait::Connecting, None),
            (Some(lobby), None) => UiState::Lobby(lobby, Hosting::Elsewhere),
            (Some(lobby), Some(play)) => UiState::Playing(InGame {
                maps: None,
                play,
                camera: Default::default(),
                source: PlaySource::Room(lobby, Hosting::Elsewhere),
                shows_crosshair: true,
                shows_hints: true,
                shows_players: rng.bool(),
                captions: Vec::new(),
                adapter: "",
                stats: Default::default(),
                traffic: Default::default(),
                round_trip: Duration::ZERO,
            }),
        };
        let events = vec![Event::PointerMoved(SCREEN.lerp_inside([rng.f32(), rng.f32()]))];
        let input = RawInput {
            screen_rect: Some(SCREEN),
            time: Some(self.now.as_secs_f64()),
            events,
            ..RawInput::default()
        };
        self.interface.run(input, stage, &mut Settings::default()).0.textures_delta.clear();
    }
}

fn fiddle(rng: &mut Rng, play: &mut Play, interface: &mut Interface) {
    play.take_notices().for_each(|notice| interface.handle_notice(&notice, play));
    play.set_angles(rng.f32() * 6.0, -rng.f32());
    let slot = SlotRef::main(rng.u16(..4));
    let fill = Move::FillGrid { recipe: rng.u32(..64), all: true };
    play.move_items(
        pick(
            rng,
            &[
                Move::Click(slot.clone()),
                Move::Send(slot),
                Move::Gather,
                Move::Craft { all: true },
                fill,
            ],
        )
        .clone(),
    );
    let controls = [
        Control::Inventory,
        Control::Debug,
        Control::Pick,
        Control::NextSlot,
        Control::Chat,
        Control::Pause,
    ];
    if rng.u8(..4) == 0 {
        interface.handle_control(*pick(rng, &controls), play);
    }
}
