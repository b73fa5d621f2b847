//! Each event, from the command that causes it to what the client then holds.

use glam::Vec2;
use loam_client::Notice;
use loam_net::Conditions;
use loam_protocol::{BarValue, Figure, HudKind, Sky, SoundId, SoundPlace, Text, Vitals};

use crate::rig::{Rig, meshing};

fn alone() -> (Rig, usize) {
    let mut rig = Rig::new();
    let seat = rig.join_with(meshing("ann"), Conditions::default());
    (rig, seat)
}

#[test]
fn damage_death_and_respawn() {
    let (mut rig, seat) = alone();
    let witness = rig.join("witness");
    rig.order("tp ann 5 8.5 5");
    rig.order("damage ann 7");
    assert!(rig.seats[seat].notices.contains(&Notice::Damage(7)));
    assert_eq!(rig.play(seat).screen().vitals.health, 13);
    assert!(rig.play(witness).entities().any(|(_, it)| it.gait.hurt > 0.0));

    rig.order("kill ann");
    assert_eq!(rig.play(seat).screen().death, Some(Text::key("death-other").with("player", "ann")));
    assert!(rig.chat(witness).contains(&"ann died.".to_owned()));
    rig.seats[seat].intent.walk = Vec2::Y;
    rig.run(10);
    assert_eq!(rig.player(seat).body.position.z, 5.0, "the dead do not walk");

    let mut rig = rig.restart();
    let seat = rig.join("ann");
    assert!(rig.play(seat).screen().death.is_some());
    rig.play(seat).respawn();
    rig.settle(seat);
    let play = rig.play(seat);
    assert_eq!(
        (&play.screen().death, play.screen().vitals, play.body().position.x),
        (&None, Vitals::FULL, 0.0)
    );
}

#[test]
fn breath_runs_out_under_water_and_lava_burns() {
    let (mut rig, seat) = alone();
    rig.order("fill -1 9 -1 1 13 1 water");
    rig.run(100);
    assert_eq!(rig.play(seat).screen().vitals, Vitals { health: 20, breath: 10 });
    rig.run(140);
    assert_eq!(rig.play(seat).screen().vitals, Vitals { health: 16, breath: 0 });
    rig.order("fill -1 9 -1 1 13 1 air");
    rig.run(40);
    assert_eq!(rig.play(seat).screen().vitals.breath, 20);

    rig.order("setnode 0 9 0 lava");
    rig.run(45);
    assert!(
        matches!(&rig.play(seat).screen().death, Some(Text::Key(key, _)) if key == "death-node")
    );
}

#[test]
fn a_forced_move_also_turns_the_player() {
    let (mut rig, seat) = alone();
    rig.order("tp ann 20 8.5 -7 90 -45");
    rig.run(5);
    let (play, degrees) = (rig.play(seat), |radians: f32| radians.to_degrees().round());
    assert_eq!(play.eye(), play.body().eye(), "a teleport is not eased");
    assert_eq!(
        (play.body().position.x, degrees(play.angles().0), degrees(play.angles().1)),
        (20.0, 90.0, -45.0)
    );
}

#[test]
fn a_form_is_shown_and_closed() {
    let (mut rig, seat) = alone();
    rig.order("form show ann Mind the gap");
    let form = rig.play(seat).screen().form.clone().unwrap();
    assert!(
        form.widgets()
            .any(|widget| *widget == loam_protocol::Widget::Label(Text::plain("Mind the gap")))
    );
    rig.order("form close ann");
    assert_eq!(rig.play(seat).screen().form, None);
}

#[test]
fn particles_live_and_die_and_spawners_come_and_go() {
    let (mut rig, seat) = alone();
    rig.order("particle spark 0 10 2 0.5 1");
    rig.run(10);
    let [live] = rig.play(seat).particles() else { panic!("there should be one particle") };
    assert!(live.particle.position.y > 10.3);
    rig.run(10);
    assert!(rig.play(seat).particles().is_empty());

    assert_eq!(rig.command("spawner add spark 0 10 2 40"), "added spawner 1");
    let latecomer = rig.join_with(meshing("late"), Conditions::default());
    rig.run(60);
    assert!(
        [seat, latecomer].iter().all(|&seat| (56..=62).contains(&rig.play(seat).particles().len()))
    );
    rig.order("spawner remove 1");
    rig.run(31);
    assert!(rig.play(seat).particles().is_empty());
}

#[test]
fn hud_elements_are_added_changed_and_removed() {
    let (mut rig, seat) = alone();
    for line in [
        "text a 0.1 0.2 one",
        "image b 0 0 spark",
        "bar c 0 0 7 red blue",
        "waypoint d 1 2 3 home",
        "hotbar e 0.5 1",
        "text a 0.1 0.2 two",
    ] {
        rig.order(&format!("hud {line}"));
    }
    rig.order("title Hello");
    let kinds: Vec<_> =
        rig.play(seat).screen().hud.values().map(|(element, _)| element.kind.clone()).collect();
    assert!(matches!(
        &kinds[..],
        [
            HudKind::Text { text: Text::Plain(changed), .. },
            HudKind::Image { .. },
            HudKind::Bar { value: BarValue::Fixed(7), .. },
            HudKind::Waypoint { .. },
            HudKind::Hotbar,
            HudKind::Text { .. },
        ] if changed == "two"
    ));
    rig.order("hud remove b");
    rig.run(80);
    assert!(rig.play(seat).screen().hud.keys().eq(["a", "c", "d", "e"]), "the title has run out");
}

#[test]
fn the_sky_and_the_daylight_are_set_and_reset() {
    let (mut rig, seat) = alone();
    for line in ["sky plain ff8000", "sky daylight 0.25", "time set noon"] {
        rig.order(line);
    }
    let latecomer = rig.join("late");
    for seat in [seat, latecomer] {
        let screen = rig.play(seat).screen();
        assert_eq!((screen.sky, screen.day_night_ratio), (Sky::plain([255, 128, 0]), Some(0.25)));
        assert!((screen.clock.time_of_day - 0.5).abs() < 0.002);
    }
    rig.order("sky reset");
    assert_eq!(
        (rig.play(seat).screen().sky, rig.play(seat).screen().day_night_ratio),
        (Sky::default(), None)
    );
}

#[test]
fn sounds_are_placed_faded_and_reported_when_they_end() {
    let (mut rig, seat) = alone();
    for line in ["big", "big at 3 9 0", "big at 300 9 0", "big on ann 1 1 loop"] {
        rig.order(&format!("playsound {line}"));
    }
    let played = |notice: &Notice| {
        if let Notice::PlaySound(Some(id), it) = notice {
            Some((id.0, it.place, it.looped))
        } else {
            None
        }
    };
    let played: Vec<_> = rig.seats[seat].notices.iter().filter_map(played).collect();
    assert!(matches!(
        played[..],
        [
            (1, SoundPlace::Local, false),
            (2, SoundPlace::At(_), false),
            (4, SoundPlace::On(_), true)
        ]
    ));

    rig.play(seat).sound_ended(SoundId(1));
    rig.run(2);
    assert_eq!(rig.world().playing_sounds(), [SoundId(2), SoundId(4)].into());
    rig.order("stopsound 4 1.5");
    assert!(rig.seats[seat].notices.contains(&Notice::FadeSound {
        id: SoundId(4),
        gain: 0.0,
        seconds: 1.5
    }));
}

#[test]
fn steps_and_digging_are_heard_by_others_once() {
    let (mut rig, seat) = alone();
    let other = rig.join("other");
    rig.dig(seat, [2.0, 8.5, 0.0]);
    rig.play(seat).set_angles(0.0, 0.0);
    rig.seats[seat].intent.walk = Vec2::Y;
    rig.run(40);
    for seat in [seat, other] {
        let count = |name| {
            rig.seats[seat]
                .notices
                .iter()
                .filter(|it| matches!(it, Notice::PlaySound(_, it) if it.name == name))
                .count()
        };
        assert!(count("dig") == 1 && (4..=5).contains(&count("step")), "{} steps", count("step"));
    }
}

#[test]
fn skins_held_items_and_the_roster_reach_others() {
    let (mut rig, seat) = alone();
    let other = rig.join("other");
    for skin in ["red.png", "blue.png"] {
        rig.play(seat).choose_skin(skin);
        rig.play(seat).choose_skin("../forged.png");
        rig.play(seat).select(1);
        rig.play(other).ask_roster();
        rig.run(3);
        let (_, seen) = rig.play(other).entities().next().unwrap();
        assert!(
            matches!(&seen.appearance.figure, Figure::Model { texture, .. } if texture == skin)
        );
        assert_eq!(seen.appearance.held.as_deref(), Some("test:torch"));
    }
    assert!(
        rig.play(other)
            .screen()
            .roster
            .iter()
            .map(|entry| entry.name.as_str())
            .eq(["ann", "other"])
    );
}

#[test]
fn a_paused_game_stands_still() {
    let (mut rig, seat) = alone();
    rig.order("tp ann 0 40 0");
    rig.run(5);
    rig.host.set_paused(true);
    rig.seats[seat].intent.is_paused = true;
    rig.tick();
    let state =
        |rig: &mut Rig| (rig.world().game_time(), rig.player(seat).body, *rig.play(seat).body());
    let before = state(&mut rig);
    rig.run(100);
    assert!(state(&mut rig) == before && before.1.velocity.y < 0.0);
}
