//! Claims and the protected spawn, as clients meet them.

use loam_items::{Move, SlotRef};

use crate::rig::{BAD_LINK, Rig, options, with_password};

impl Rig {
    fn go_to(&mut self, seat: usize, name: &str, x: i32) {
        self.order(&format!("tp {name} {x} 8.5 8"));
        self.settle(seat);
    }

    #[track_caller]
    fn hears(&mut self, seat: usize, line: &str, part: &str) {
        self.chat(seat);
        self.play(seat).say(line);
        self.run(12);
        let reply = self.chat(seat).join("\n");
        assert!(reply.contains(part), "{line}: {reply}");
    }

    /// The client always shows the hole at first. Returns whether it stays.
    fn can_dig(&mut self, seat: usize, [x, z]: [i32; 2]) -> bool {
        self.dig(seat, [x.into(), 8.5, z.into()]);
        assert!(self.shown(seat, [x, 8, z]).starts_with("air"));
        self.settle(seat);
        self.assert_replica_matches(seat);
        self.name_at([x, 8, z]) == "air"
    }

    fn hint(&mut self, seat: usize) -> String {
        format!("{:?}", self.play(seat).screen().hud.get("hint"))
    }
}

#[test]
fn a_claim_keeps_strangers_out_tells_them_why_and_lets_friends_in_until_it_is_unshared() {
    let mut rig = Rig::new();
    rig.order("setnode 104 9 10 chest");
    let ann = rig.join("Ann");
    rig.go_to(ann, "ann", 104);
    rig.hears(ann, "/claim", "x 96..111, z 0..15 is yours. You have 1 of 64");
    let mut rig = rig.restart();
    let (ann, bob) = (rig.join("ann"), rig.join_with(options("bob"), BAD_LINK));
    rig.go_to(bob, "bob", 103);

    assert!(!rig.can_dig(bob, [101, 8]));
    assert!(rig.hint(bob).contains("claim-bars") && rig.hint(bob).contains("Ann"));
    rig.place(bob, [101.0, 8.5, 6.0]);
    assert_eq!(rig.play(bob).held().unwrap().count, 49);
    rig.settle(bob);
    assert_eq!(
        (rig.play(bob).held().unwrap().count, rig.name_at([101, 9, 6])),
        (50, "air".to_owned())
    );
    let open = |rig: &mut Rig| {
        rig.place(bob, [104.0, 9.0, 10.0]);
        rig.settle(bob);
        rig.play(bob).screen().form.is_some()
    };
    assert!(!open(&mut rig));
    rig.hears(bob, "/claim", "Ann has claimed");
    rig.hears(bob, "/claim remove", "bob has no claim");
    rig.hears(bob, "/claim revoke ann", "moderate");
    assert!(rig.can_dig(ann, [107, 8]));

    rig.hears(ann, "/claim share BOB", "with BOB");
    assert!(rig.can_dig(bob, [101, 8]) && open(&mut rig));
    rig.hears(ann, "/claim unshare bob", "with nobody");
    rig.shift(bob, Move::Send(SlotRef::main(0)));
    rig.settle(bob);
    assert!(rig.play(bob).screen().form.is_none() && rig.play(bob).held().is_some());

    rig.expect("claim list ann", &["1 plot (x 96..111, z 0..15)"]);
    rig.expect("claim revoke ann", &["1 plot is free"]);
    rig.restart().expect("claim info 100 0 5", &["Nobody has claimed"]);
}

#[test]
fn a_player_has_so_many_plots_and_none_at_the_spawn() {
    let mut settings = crate::rig::settings();
    settings.save.claim_plots = 9;
    let mut rig = Rig::with(settings);
    let ann = rig.join("ann");
    rig.hears(ann, "/claim", "within 16 nodes of the spawn");
    rig.go_to(ann, "ann", 104);
    rig.hears(ann, "/claim 1", "9 of 9");
    rig.go_to(ann, "ann", 136);
    rig.hears(ann, "/claim", "would make 10 plots");
    rig.hears(ann, "/claim remove 1", "3 plots are free");
    rig.hears(ann, "/claim", "7 of 9");
    rig.hears(ann, "/claim clear", "7 plots");
    rig.expect("claim", &["error", "Only a player"]);
}

#[test]
fn the_spawn_is_protected_to_the_node_from_all_but_wardens_and_not_in_a_throwaway() {
    let mut settings = crate::rig::settings();
    settings.save.spawn_protection = Some(10);
    let mut rig = Rig::with(settings);
    let (ann, bob) = (rig.log_in(with_password("ann", "correct horse")), rig.join("bob"));
    rig.go_to(bob, "bob", 8);
    assert!(!rig.can_dig(bob, [10, 8]) && rig.hint(bob).contains("claim-bars-spawn"));
    assert!(rig.can_dig(bob, [11, 8]));
    rig.settle(ann);
    assert!(!rig.can_dig(ann, [3, 0]));
    rig.order("grant ann moderate");
    rig.run(3);
    assert!(rig.can_dig(ann, [3, 0]));

    rig.order("travel arena?mode=duel&seed=1");
    assert!(!rig.world().claims.protects_any() && rig.world().claims.plots_max == 0);
    rig.expect("history 0 0 0", &["no audit log"]);
}
