//! A client that sends whatever it likes gains nothing by it.

use glam::DVec3;
use loam_items::{Holder, MAIN_LIST, Move, SlotRef, Stack};
use loam_net::{Channel, Link, Received};
use loam_physics::{Aim, Buttons, Hit, Input, Look};
use loam_protocol::{
    Action, BlockBatch, Epoch, Event, FormId, InputBatch, Request, Text, ToClient, ToServer,
    Translator, Wire,
};
use loam_sim::Player;
use loam_voxel::{Face, NodePos};

use crate::{network::raw_player, rig::Rig};

const GROUND: f64 = 8.5;

struct Cheat {
    rig: Rig,
    link: Box<dyn Link>,
    epoch: Epoch,
    last_input: u32,
    heard: Vec<String>,
    form: FormId,
}

impl Cheat {
    /// It stands at x = 0 and z = 0, and has been sent no land.
    fn new() -> Self {
        let mut rig = Rig::new();
        let (link, epoch) = raw_player(&mut rig);
        let mut cheat =
            Self { rig, link, epoch, last_input: 0, heard: Vec::new(), form: FormId(0) };
        cheat.rig.order("tp raw 0 8.5 0");
        cheat.play(Input::default(), 3, 20);
        cheat
    }

    fn player(&mut self) -> &mut Player {
        let world = self.rig.world();
        world.player_mut(world.player_ids()[0]).expect("it is in the world")
    }

    fn position(&mut self) -> DVec3 {
        self.player().body.position
    }

    fn request(&mut self, request: Request) {
        self.link.send(Channel::Control, ToServer::Play(self.epoch, request).encode());
    }

    fn act(&mut self, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            self.request(Request::Act { serial: 1, input: self.last_input, action });
        }
        self.play(Input::default(), 3, 1);
    }

    /// An honest client sends three inputs in each tick. Land is acknowledged, if it was asked for.
    fn play(&mut self, input: Input, inputs_per_tick: usize, ticks: usize) {
        for _ in 0..ticks {
            self.last_input += inputs_per_tick as u32;
            let (epoch, last_number) = (self.epoch, self.last_input);
            let batch = InputBatch { epoch, last_number, inputs: vec![input; inputs_per_tick] };
            self.link.send(Channel::Datagram, batch.encode());
            self.rig.tick();
            while let Some(received) = self.link.receive() {
                self.hear(received);
            }
        }
    }

    fn hear(&mut self, received: Received) {
        let Received::Message(channel, bytes) = received else { panic!("{received:?}") };
        if let (Channel::Bulk, Ok(batch)) = (channel, BlockBatch::decode(&bytes)) {
            self.request(Request::Got(
                batch.blocks.iter().map(|it| (it.pos, it.revision)).collect(),
            ));
        }
        let english = |text: Text| Translator::new("en").translate(&text);
        match ToClient::decode(&bytes).ok().filter(|_| channel == Channel::Control) {
            Some(ToClient::Event(Event::Chat(_, text))) => self.heard.push(english(text)),
            Some(ToClient::Lobby(loam_protocol::LobbyEvent::Chat(_, text))) => {
                self.heard.push(english(text))
            }
            Some(ToClient::Event(Event::ShowForm(id, _))) => self.form = id,
            _ => {}
        }
    }

    fn fetch_land(&mut self) {
        self.request(Request::ViewRange(64));
        self.play(Input::default(), 3, 60);
    }

    fn is_air(&mut self, pos: NodePos) -> bool {
        self.rig.world().node(pos) == loam_voxel::Node::AIR
    }
}

fn place_on(pos: NodePos) -> Action {
    let hit = Hit { pos, face: Face::Up, point: pos.centre() + DVec3::Y * 0.5, distance: 1.0 };
    Action::Place(Aim::new(&hit, Look::default()))
}

#[test]
fn no_buttons_make_it_fly() {
    let (mut cheat, mut highest) = (Cheat::new(), 0.0_f64);
    for _ in 0..100 {
        cheat.play(
            Input {
                buttons: Buttons::from_bits_retain(!Buttons::SNEAK.bits()),
                ..Input::default()
            },
            12,
            1,
        );
        highest = highest.max(cheat.position().y);
    }
    assert!((GROUND + 1.0..GROUND + 1.3).contains(&highest), "{highest}");
}

#[test]
fn it_falls_however_few_inputs_it_sends() {
    // Falling 20 nodes takes an honest client about 25 ticks, and any may lag by a second.
    for inputs_per_tick in [0, 1] {
        let mut cheat = Cheat::new();
        cheat.fetch_land();
        cheat.rig.order("tp raw 0 28.5 0");
        cheat.play(Input::default(), inputs_per_tick, 55);
        assert_eq!(cheat.position().y, GROUND, "{inputs_per_tick} inputs a tick");
    }
}

#[test]
fn without_acknowledging_land_it_hangs_only_for_a_while_and_cannot_act_meanwhile() {
    let (mut cheat, ledge) = (Cheat::new(), NodePos::new(2, 28, 0));
    cheat.rig.order("setnode 2 28 0 stone");
    cheat.rig.order("tp raw 0 28.5 0");
    cheat.play(Input::default(), 0, 40);
    cheat.request(Request::Act { serial: 1, input: 0, action: Action::Dig(ledge) });
    cheat.play(Input::default(), 0, 12 * 20);
    assert!(cheat.position().y > 28.0 && !cheat.is_air(ledge));
    // An input now and then does not renew its time.
    for _ in 0..5 {
        cheat.play(Input::default(), 1, 1);
        cheat.play(Input::default(), 0, 25);
    }
    assert_eq!(cheat.position().y, GROUND);
}

#[test]
fn neither_more_inputs_nor_a_longer_stick_make_it_faster() {
    let [honest, greedy] = [(0, 3), (-128, 12)].map(|(right, inputs_per_tick)| {
        let mut cheat = Cheat::new();
        cheat.fetch_land();
        cheat.play(Input { forward: 127, right, ..Input::default() }, inputs_per_tick, 200);
        cheat.position().with_y(0.0).length()
    });
    // It can make up for a second in which it sent nothing, as an honest one does after a stall.
    assert!(honest > 40.0 && greedy < honest * 1.01 + 4.3, "{honest} and {greedy}");
}

#[test]
fn it_reaches_neither_far_nor_through_walls() {
    let mut cheat = Cheat::new();
    cheat.rig.order("fill -3 9 -2 3 13 -2 stone");
    for (x, z, works) in [(6, 0, true), (-7, 0, false), (0, -4, false)] {
        let (pos, above) = (NodePos::new(x, 9, z), NodePos::new(x, 10, z));
        cheat.rig.order(&format!("setnode {x} 9 {z} chest"));
        cheat.act([Action::Use(pos)]);
        assert_eq!(cheat.player().opened_node() == Some(pos), works, "using {pos}");
        cheat.act([place_on(pos)]);
        assert_eq!(!cheat.is_air(above), works, "placing on {pos}");
        cheat.act([Action::Dig(pos)]);
        assert_eq!(cheat.is_air(pos), works, "digging {pos}");
    }
}

#[test]
fn digging_takes_its_time_at_the_node() {
    let (mut cheat, pos) = (Cheat::new(), NodePos::new(1, 8, 0));
    cheat.player().abilities.instant_dig = false;
    cheat.act([Action::Dig(pos), Action::StartDigging(pos), Action::Dig(pos)]);
    assert!(!cheat.is_air(pos), "at once");

    cheat.act([Action::StartDigging(pos)]);
    cheat.last_input += 1000;
    cheat.play(Input::default(), 3, 15);
    cheat.act([Action::Dig(pos)]);
    assert!(!cheat.is_air(pos), "with inputs that were skipped");

    for (elsewhere, meanwhile) in [(true, None), (false, Some(place_on(NodePos::new(-2, 8, 0))))] {
        cheat.rig.order(if elsewhere { "tp raw 20 8.5 0" } else { "tp raw 0 8.5 0" });
        cheat.act([Action::StartDigging(pos)].into_iter().chain(meanwhile));
        cheat.play(Input::default(), 3, 25);
        cheat.rig.order("tp raw 0 8.5 0");
        cheat.act([Action::Dig(pos)]);
        assert!(!cheat.is_air(pos), "while it was away, or did something else");
    }

    cheat.act([Action::StartDigging(pos)]);
    cheat.play(Input::default(), 3, 19);
    cheat.act([Action::Dig(pos)]);
    assert!(cheat.is_air(pos));
}

#[test]
fn its_hands_are_no_faster_than_twenty_clicks_a_second() {
    let mut cheat = Cheat::new();
    let floor: Vec<_> = (1..=3)
        .flat_map(|z| (-3..=3).flat_map(move |x| [z, -z].map(|z| NodePos::new(x, 8, z))))
        .collect();
    let count_dug = |cheat: &mut Cheat| floor.iter().filter(|&&pos| cheat.is_air(pos)).count();
    cheat.act(floor.iter().copied().map(Action::Dig));
    cheat.play(Input::default(), 3, 9);
    assert!((25..=30).contains(&count_dug(&mut cheat)), "{}", count_dug(&mut cheat));
    cheat.play(Input::default(), 3, 20);
    assert_eq!(count_dug(&mut cheat), floor.len() - 1, "one is protected");
}

#[test]
fn a_chest_is_touched_only_while_it_is_open_and_near() {
    let (mut cheat, pos) = (Cheat::new(), NodePos::new(2, 9, 0));
    cheat.rig.order("setnode 2 9 0 chest");
    let slot = |index| SlotRef { holder: Holder::Opened, list: "box".to_owned(), index };
    let take = |cheat: &mut Cheat, form| {
        let chest = &mut cheat.rig.world().metadata_mut(pos).expect("it is a chest").inventory;
        chest.list_mut("box")[0] = Some(Stack::new("test:lamp", 1));
        cheat.act([Action::Move { form, gesture: Move::Send(slot(0)) }]);
        cheat
            .player()
            .inventory_mut()
            .list(MAIN_LIST)
            .iter()
            .flatten()
            .any(|it| it.name == "test:lamp")
    };
    assert!(!take(&mut cheat, FormId(0)) && !take(&mut cheat, FormId(1)), "before it was opened");
    cheat.act([Action::Use(pos)]);
    let opened = cheat.form;
    cheat.player().body.position.x = 30.0;
    assert!(!take(&mut cheat, opened), "from afar");
    cheat.player().body.position.x = 0.0;
    assert!(!take(&mut cheat, opened), "on coming back");
    cheat.act([Action::Use(pos)]);
    let opened = cheat.form;
    assert!(take(&mut cheat, opened));
}

#[test]
fn the_game_hears_only_of_buttons_and_fields_that_the_open_form_has() {
    let mut cheat = Cheat::new();
    cheat.rig.order("setnode 2 9 0 chest");
    cheat.act([Action::Use(NodePos::new(2, 9, 0))]);
    cheat.heard.clear();
    let (open, fields) = (cheat.form, [("label", "a\n\u{1b}b"), ("owner", "raw")]);
    cheat.act([(FormId(open.0 + 1), "ok"), (FormId(0), "ok"), (open, "delete"), (open, "ok")].map(
        |(form, button)| {
            let fields = fields.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
            Action::Submit { form, button: button.to_owned(), fields }
        },
    ));
    assert_eq!(cheat.heard, [r#"chest ok {"label": "a b"}"#]);
}

#[test]
fn no_spelling_of_a_command_gets_past_its_privilege() {
    let mut cheat = Cheat::new();
    let commands = [
        "stop",
        "reload",
        "backup",
        "op raw",
        "grant raw world",
        "kick raw",
        "say hello",
        "save",
        "tick freeze",
        "schedule 1 op raw",
        "setnode 0 8 0 air",
        "give stone 5",
        "tp 0 50 0",
        "ability fly on",
        "profile start",
    ];
    for command in commands {
        for line in [
            format!("/{command}"),
            format!("\u{feff} /\t{}\n/stop", command.to_uppercase()),
            format!("/ {command}"),
        ] {
            cheat.heard.clear();
            cheat.request(Request::Say(line.clone()));
            cheat.play(Input::default(), 3, 10);
            assert!(
                matches!(&cheat.heard[..], [only] if only.contains("privilege")),
                "{line:?}: {:?}",
                cheat.heard
            );
        }
    }
    assert!(!cheat.rig.host.is_stopping() && !cheat.is_air(NodePos::new(0, 8, 0)));
}

#[test]
fn a_command_does_not_overtake_the_action_before_it() {
    let mut cheat = Cheat::new();
    cheat.rig.order("grant raw world");
    cheat.player().inventory_mut().list_mut(MAIN_LIST)[0] = Some(Stack::new("test:lamp", 1));
    let gesture = Move::Drop { slot: Some(SlotRef::main(0)), all: true };
    let action = Action::Move { form: FormId(0), gesture };
    cheat.request(Request::Act { serial: 1, input: cheat.last_input, action });
    cheat.request(Request::Say("/kill @e[type=item]".to_owned()));
    cheat.play(Input::default(), 3, 5);
    assert_eq!(cheat.player().held(), None);
    assert_eq!(cheat.rig.world().entities().len(), 0, "{:?}", cheat.heard);
}
