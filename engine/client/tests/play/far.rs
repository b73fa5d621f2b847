//! Far land, from the server's generator and stored blocks to the client's meshes.

use std::collections::BTreeMap;

use loam_client::{FarUpdate, Options};
use loam_host::{Settings, SettingsFile};
use loam_net::Conditions;
use loam_voxel::FarPos;

use crate::rig::{Rig, meshing, settings};

#[derive(Default)]
struct Watcher {
    seat: usize,
    /// The top of each tile, and its quads.
    tiles: BTreeMap<FarPos, (i32, Vec<loam_mesh::Quad>)>,
}

impl Watcher {
    fn join(rig: &mut Rig) -> Self {
        let options = Options { far_range: 2500, far_detail: 48, ..meshing("ann") };
        let seat = rig.join_with(options, Conditions::default());
        rig.until("far land has come", |rig| rig.play(seat).is_far_land_complete());
        Self { seat, ..Self::default() }
    }

    /// Of the tile that is shown at x = 2000.
    fn look(&mut self, rig: &mut Rig) -> (i32, Vec<loam_mesh::Quad>) {
        for update in rig.play(self.seat).take_far_updates() {
            match update {
                FarUpdate::Set(pos, mesh) => {
                    self.tiles.insert(pos, (mesh.heights[1], mesh.quads().to_vec()))
                }
                FarUpdate::Remove(pos) => self.tiles.remove(&pos),
            };
        }
        let shown =
            rig.play(self.seat).far_tiles().iter().find(|it| it.distance([2000, 3].into()) == 0.0);
        self.tiles[shown.expect("the place is covered")].clone()
    }
}

#[test]
fn a_tower_shows_from_afar_within_15_s_and_after_a_restart() {
    let mut rig = Rig::new();
    let mut watcher = Watcher::join(&mut rig);
    assert!(watcher.look(&mut rig).0 < 20);
    assert_eq!(rig.play(watcher.seat).far_reach(), 2500.0);
    rig.order("fill 2000 9 3 2000 69 3 stone");
    rig.run(300);
    assert_eq!(watcher.look(&mut rig).0, 70);

    let mut rig = rig.restart();
    let mut watcher = Watcher::join(&mut rig);
    rig.run(300);
    assert_eq!(watcher.look(&mut rig).0, 70);
    rig.order("fill 2000 9 3 2000 69 3 air");
    rig.run(300);
    assert!(watcher.look(&mut rig).0 < 20);
}

#[test]
fn a_base_under_the_ground_and_what_a_server_hides_leave_no_trace() {
    let mut hiding = settings();
    hiding.far.shows_buildings = false;
    for (settings, work) in
        [(settings(), "fill 1995 2 0 2005 5 9 lamp"), (hiding, "fill 2000 9 3 2000 69 3 lamp")]
    {
        let mut rig = Rig::with(settings);
        let mut watcher = Watcher::join(&mut rig);
        let before = watcher.look(&mut rig);
        let received = |rig: &mut Rig| {
            let kinds = rig.seats[watcher.seat].client.traffic().received.clone();
            kinds
                .into_iter()
                .filter(|it| it.0.to_lowercase().contains("far"))
                .map(|it| it.1.bytes)
                .sum::<u64>()
        };
        let bytes = received(&mut rig);
        rig.order(work);
        rig.run(300);
        assert!(bytes > 0 && received(&mut rig) == bytes, "{work}");
        assert!(watcher.look(&mut rig) == before, "{work}");
    }
}

#[test]
fn a_reload_hides_and_shows_buildings_in_a_running_world() {
    let config = tempfile::tempdir().unwrap();
    let path = config.path().join("server.toml");
    let file =
        SettingsFile { path: path.clone(), is_required: true, overrides: Vec::new(), port: None };
    let mut rig = Rig::with(Settings { file: Some(file), ..settings() });
    let mut watcher = Watcher::join(&mut rig);
    rig.order("fill 2000 9 3 2000 69 3 stone");
    for shows in [true, false, true] {
        std::fs::write(&path, format!("far.shows_buildings = {shows}\nbackup.every_minutes = 0"))
            .unwrap();
        rig.order("reload");
        rig.run(300);
        assert_eq!(watcher.look(&mut rig).0 == 70, shows);
    }
}

#[test]
fn a_server_limits_the_range_and_tiles_follow_the_player() {
    let mut limited = settings();
    limited.far.range_max = 600;
    let mut rig = Rig::with(limited);
    let seat = Watcher::join(&mut rig).seat;
    assert_eq!(rig.play(seat).far_reach(), 600.0);
    rig.order("tp ann 90000 9 0");
    rig.settle(seat);
    rig.until("far land has followed", |rig| rig.play(seat).is_far_land_complete());
    let play = rig.play(seat);
    assert!(
        play.far_reach() == 600.0
            && play.far_tiles().iter().all(|it| it.distance([90_000, 0].into()) < 600.0)
    );
    rig.seats[seat].client.set_far_land(0, 48);
    rig.run(4);
    assert!(rig.play(seat).far_tiles().is_empty());
}

#[test]
fn a_world_keeps_its_maps_id_and_a_server_says_what_it_allows() {
    let mut strict = settings();
    strict.player_map.coordinates = false;
    let ids = |rig: &mut Rig| {
        let seat = Watcher::join(rig).seat;
        (
            rig.play(seat).map_rules().expect("they come first").id,
            rig.play(seat).may_show_position(),
        )
    };
    let mut rig = Rig::new();
    let (own, other) = (ids(&mut rig), ids(&mut Rig::with(strict)));
    assert!(own.0.is_some() && own.0 != other.0 && own.1 && !other.1);
    assert_eq!(ids(&mut rig.restart()), own);
}
