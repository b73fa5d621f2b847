//! The rules of capture the flag, with two people.

use glam::DVec3;
use loam_client::{Button, Notice};
use loam_mapgen::Terrain;
use loam_protocol::{EntityId, Figure, HudKind, Text, Translator};
use loam_sim::Player;
use loam_voxel::NodePos;

use crate::{content::CATALOG, rig::Rig};

fn english(text: &Text) -> String {
    let mut translator = Translator::new("en");
    CATALOG.media.iter().for_each(|(name, file)| translator.add_media(name, file));
    translator.translate(text)
}

impl Rig {
    /// `ann` is a red knight and `bob` a blue scout, once `setup` has had its say.
    fn duel(mut self, setup: &str) -> Self {
        self = self.join();
        self.admit("bob", false);
        self.order("seat faction 1 knight; seat faction 2 scout");
        self.order(&format!("gamerule ctf_build_seconds 0; {setup}"));
        self.start();
        self
    }

    pub(crate) fn start(&mut self) {
        self.order("match start");
        self.until("the match is on", 300, |rig| {
            rig.has_play() && rig.play().screen().hud.contains_key("clock")
        });
        self.run(70);
    }

    /// The chat since the last call.
    pub(crate) fn news(&mut self) -> Vec<String> {
        let chat =
            |notice| if let Notice::Chat(_, text) = notice { Some(english(&text)) } else { None };
        self.play().take_notices().filter_map(chat).collect()
    }

    #[track_caller]
    pub(crate) fn await_news(&mut self, words: &str, ticks_max: u32) -> u32 {
        self.until(words, ticks_max, |rig| rig.news().iter().any(|line| line.contains(words)))
    }

    fn shown(&mut self, name: &str) -> String {
        match self.play().screen().hud.get(name).map(|(element, _)| &element.kind) {
            Some(HudKind::Text { text, .. } | HudKind::Waypoint { text, .. }) => english(text),
            _ => String::new(),
        }
    }

    fn id_of(&mut self, name: &str) -> EntityId {
        self.world().players().find(|(_, it)| it.name.as_str() == name).expect(name).0
    }

    pub(crate) fn player(&mut self, name: &str) -> &Player {
        let id = self.id_of(name);
        self.world().player(id).expect(name)
    }

    pub(crate) fn put(&mut self, name: &str, point: DVec3) {
        let id = self.id_of(name);
        self.world().teleport(id, point, None);
        self.run(8);
    }

    pub(crate) fn flag(&mut self, team: &str) -> DVec3 {
        let is_teams = |figure: &Figure| matches!(figure, Figure::Model { texture, .. } if texture.contains(team));
        self.entities("flag")
            .iter()
            .find(|it| is_teams(&it.appearance.figure))
            .expect(team)
            .body
            .position
    }

    fn strike(&mut self, name: &str) {
        let target = self.player(name).body.position + DVec3::Y;
        self.look_at(target);
        self.run(2);
        self.intent.dig = Button::CLICK;
        self.run(14);
    }
}

#[test]
fn a_flag_is_taken_dropped_returned_and_captured() {
    let mut rig = Rig::arena(0).duel("gamerule ctf_respawn_seconds 3");
    let (red, blue) = (rig.flag("red"), rig.flag("blue"));
    assert_eq!([rig.shown("waypoint_red"), rig.shown("waypoint_blue")], ["Defend", "Take"]);
    rig.put("ann", blue);
    rig.await_news("ann has the blue flag", 5);
    let away = blue + DVec3::X * 5.0;
    rig.put("ann", away);
    assert!(rig.flag("blue").distance(away) < 1.0, "it is on her back");
    assert!(rig.play().body().mobility.speed_percent < 96);

    rig.order("damage ann 20");
    rig.await_news("ann dropped the blue flag", 5);
    rig.put("bob", away);
    rig.await_news("bob returned the blue flag", 5);
    assert_eq!(rig.flag("blue"), blue);
    rig.until("the death screen has gone", 30, |rig| rig.play().screen().death.is_none());
    assert!(!rig.player("ann").is_present() && rig.shown("task").starts_with("Back in"));
    rig.until("she is back", 40, |rig| rig.player("ann").is_present());

    rig.put("bob", red);
    rig.put("bob", red + DVec3::X * 5.0);
    rig.put("ann", blue);
    rig.put("ann", red);
    assert_eq!(rig.shown("captures_red").trim(), "0", "her own flag is away");
    rig.order("damage bob 20");
    let lying = rig.await_news("The red flag is back", 420);
    assert!(lying > 380, "{lying}");
    rig.run(5);
    assert_eq!(rig.shown("captures_red").trim(), "1");
    assert_eq!(rig.flag("blue"), blue);
}

#[test]
fn whoever_leaves_drops_the_flag() {
    let mut rig = Rig::arena(1).duel("difficulty normal");
    let red = rig.flag("red");
    rig.put("bob", red);
    rig.order("seat empty 2");
    rig.await_news("bob dropped the red flag", 10);
}

#[test]
fn enemies_can_be_hurt_and_friends_cannot() {
    for (team, health) in [("blue", 14), ("red", 20)] {
        let mut rig = Rig::arena(2).duel(&format!("seat team 2 {team}; seat computer 4"));
        let beside = rig.flag("red") + DVec3::Z * 3.0;
        rig.put("ann", beside);
        rig.put("bob", beside + DVec3::X * 2.0);
        rig.strike("bob");
        assert_eq!(rig.player("bob").vitals().health, health, "{team}");
        assert_eq!(rig.player("bob").uniform, Some(format!("uniform_{team}_scout.png")));
    }
}

#[test]
fn the_truce_and_the_edge_turn_players_back() {
    let mut rig = Rig::arena(3).duel("gamerule ctf_build_seconds 60");
    let (home, blue) = (rig.player("ann").body.position, rig.flag("blue"));
    rig.put("ann", blue);
    assert!(rig.player("ann").body.position.distance(home) < 3.0 && rig.flag("blue") == blue);
    rig.order("gamerule ctf_build_seconds 0");
    rig.await_news("Go for the flag", 5);
    rig.put("ann", DVec3::new(0.0, 9.0, 40.0));
    assert!(rig.player("ann").body.position.distance(home) < 6.0);
    assert_eq!(rig.shown("hint"), "This is the edge of the field.");
}

#[test]
fn a_keep_restocks_its_team_and_burns_the_other() {
    let mut rig = Rig::arena(4).duel("gamerule ctf_respawn_seconds 0");
    let (keep, ann) = (rig.player("ann").body.position, rig.id_of("ann"));
    rig.world().player_mut(ann).unwrap().inventory_mut().list_mut("main").fill(None);
    rig.order("damage ann 8");
    rig.put("bob", keep + DVec3::Z * 2.0);
    rig.await_news("bob stayed too long", 100);
    assert_eq!((rig.health(), rig.count("red_rampart"), rig.count("iron_sword")), (20, 32, 1));
}

#[test]
fn bases_are_protected_and_the_land_is_put_back_between_rounds() {
    let mut rig = Rig::arena(0).duel("gamerule ctf_captures 1; gamerule ctf_pause_seconds 1");
    let (red, blue) = (rig.flag("red"), rig.flag("blue"));
    let floor = |x| NodePos::containing(red - DVec3::Y * 0.5).offset(x, 0, 0);
    let (guarded, built, dug) =
        (floor(3).offset(0, 1, 0), floor(6).offset(0, 1, 0), floor(5).offset(0, 0, 1));
    rig.order(&format!("fill {} {} air", spaced(guarded), spaced(built.offset(0, 0, 1))));
    rig.put("ann", red + DVec3::X * 4.4);
    rig.take_up("rampart");
    rig.click_on(floor(3).centre() + DVec3::Y * 0.5);
    rig.click_on(floor(6).centre() + DVec3::Y * 0.5);
    assert_eq!([guarded, built].map(|it| rig.name_at(it.0.into())), ["air", "red_rampart"]);
    assert_eq!(rig.count("rampart"), 31);
    let ground = rig.name_at(dug.0.into());
    rig.take_up("pickaxe");
    rig.mine(dug);
    assert_eq!((rig.count("rampart"), rig.entities("item").len()), (32, 0));

    rig.put("ann", blue);
    rig.put("ann", red);
    rig.await_news("Red wins the round, 1–0", 5);
    let HudKind::Standings(table) = rig.play().screen().hud["standings"].0.kind.clone() else {
        panic!()
    };
    assert!(table.is_shown && table.rows[0].name == "ann" && table.rows[0].numbers == [1, 0, 0, 0]);
    assert_eq!(rig.shown("verdict"), "Red wins the round, 1–0");
    rig.await_news("Round 2", 30);
    assert_ne!(rig.name_at(built.0.into()), "red_rampart");
    assert_eq!(rig.name_at(dug.0.into()), ground);
    rig.run(10);
    assert!(rig.player("ann").body.position.distance(red) > 10.0, "she is in her keep");
    rig.put("ann", blue);
    rig.put("ann", red);
    rig.await_news("Red wins the match, 2–0", 5);
}

fn spaced(pos: NodePos) -> String {
    format!("{} {} {}", pos.0.x, pos.0.y, pos.0.z)
}

#[test]
fn a_bomb_breaks_walls_but_not_the_stand() {
    let mut rig = Rig::arena(0).duel("seat faction 1 sapper");
    let stand = rig.flag("red");
    let (paving, wall) =
        (NodePos::containing(stand).offset(3, -1, 0), NodePos::containing(stand).offset(5, 0, 0));
    rig.order(&format!(
        "fill {} {} blue_rampart",
        spaced(wall.offset(0, 0, -3)),
        spaced(wall.offset(0, 2, 3))
    ));
    rig.put("ann", stand);
    rig.take_up("bomb");
    rig.click_on(wall.centre());
    rig.run(40);
    assert_eq!([wall, paving].map(|it| rig.name_at(it.0.into())), ["air", "stone_bricks"]);
    assert_eq!(rig.count("bomb"), 2);
}

#[test]
fn a_level_round_goes_to_overtime_and_a_match_of_draws_ends() {
    let short = "gamerule ctf_round_seconds 5; gamerule ctf_overtime_seconds 3; gamerule ctf_pause_seconds 1";
    let mut rig = Rig::arena(0).duel(&format!("gamerule ctf_rounds 1; {short}"));
    for words in ["Overtime", "The round is drawn", "Round 2", "Overtime", "The match is drawn"] {
        rig.await_news(words, 120);
    }
}

#[test]
fn in_overtime_a_capture_needs_no_flag_at_home() {
    let mut rig = Rig::arena(0).duel("gamerule ctf_round_seconds 0");
    let (red, blue) = (rig.flag("red"), rig.flag("blue"));
    rig.put("bob", red);
    rig.put("bob", red + DVec3::X * 5.0);
    rig.put("ann", blue);
    rig.put("ann", red);
    rig.await_news("Red wins the round", 5);
}

#[test]
fn a_built_map_keeps_its_land_and_has_the_bases_that_were_marked() {
    let mut rig = Rig::new(Terrain::Flat);
    rig.order("setnode 0 9 3 bricks; base red flag 5 9 -20; base red keep 0 9 -30");
    for (place, reason) in [("5 9 -10", "at least 16"), ("5 9 400", "within 160")] {
        assert!(rig.replies_to(&format!("base blue flag {place}")).concat().contains(reason));
    }
    rig.order("base blue flag 5 9 20");
    let mut rig = rig.into_template().duel("difficulty normal");
    assert_eq!([rig.flag("red"), rig.flag("blue")], [-20.0, 20.0].map(|z| DVec3::new(5.0, 8.5, z)));
    assert_eq!(rig.player("ann").body.position, DVec3::new(0.0, 8.5, -30.0));
    assert_eq!(rig.player("bob").body.position, DVec3::new(5.0, 8.5, 31.0));
    assert_eq!((rig.name_at([0, 9, 3]).as_str(), rig.count_nodes("water_source")), ("bricks", 0));
}

#[test]
fn an_observer_has_no_hotbar_in_any_mode() {
    for mut rig in [Rig::meadow(), Rig::arena(0)] {
        rig.order("room observers on");
        rig.admit("eve", true);
        rig.run(15);
        let screen = rig.others_play().screen();
        assert!(screen.abilities.only_watches);
        assert!(["hotbar", "food", "goal"].iter().all(|&name| !screen.hud.contains_key(name)));
    }
}
