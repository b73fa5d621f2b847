use glam::Vec3Swizzles;
use loam_physics::{Body, Buttons, Input, Look, Stance, Step};
use loam_voxel::{BlockPos, ContentId};

use crate::{LADDER, SLAB, STONE, WATER, Yard};

fn ahead(buttons: Buttons) -> Input {
    Input { forward: 127, buttons, ..Input::default() }
}

fn still(buttons: Buttons) -> Input {
    Input { buttons, ..Input::default() }
}

fn run(yard: &Yard, body: &mut Body, input: Input, inputs: usize) {
    for _ in 0..inputs {
        assert_ne!(body.step(input, &yard.terrain()), Step::Held);
    }
}

fn standing(yard: &Yard) -> Body {
    let mut body = Body::at(yard.point(0.0, 0.5, 0.0));
    run(yard, &mut body, Input::default(), 1);
    body
}

#[test]
fn each_gait_has_its_speed_and_a_diagonal_is_no_faster() {
    let yard = Yard::new(0);
    let gaits = [
        (Buttons::empty(), 4.3),
        (Buttons::SPRINT, 5.8),
        (Buttons::SNEAK, 1.3),
        (Buttons::FLY, 11.0),
        (Buttons::FLY | Buttons::SPRINT, 22.0),
    ];
    for ((buttons, speed), right) in gaits.into_iter().flat_map(|gait| [(gait, 0), (gait, 127)]) {
        let mut body = standing(&yard);
        body.mobility.may_fly = true;
        run(&yard, &mut body, Input { right, ..ahead(buttons) }, 40);
        assert!((body.velocity.xz().length() - speed).abs() < 1e-3, "{buttons:?}: {body:?}");
        assert_eq!(body.position.x > 0.0, right > 0, "right of north is east");
    }
}

#[test]
fn flying_needs_permission() {
    let yard = Yard::new(0);
    let mut body = standing(&yard);
    run(&yard, &mut body, still(Buttons::FLY | Buttons::JUMP), 120);
    assert!(body.position.y < 1.76);
}

#[test]
fn a_jump_peaks_at_one_and_a_quarter() {
    let yard = Yard::new(0);
    let (mut body, mut peak) = (standing(&yard), 0.0_f64);
    for _ in 0..30 {
        run(&yard, &mut body, still(Buttons::JUMP), 1);
        peak = peak.max(body.position.y - 0.5);
    }
    assert!((peak - 1.25).abs() < 0.001, "{peak}");
}

#[test]
fn a_jump_counts_a_tenth_of_a_second_late_and_no_later() {
    let mut yard = Yard::new(0);
    yard.fill([-30, 0, 2], [30, 0, 30], ContentId::AIR);
    for (late, jumps) in [(5, true), (6, false)] {
        let mut body = standing(&yard);
        while body.stance.contains(Stance::ON_GROUND) {
            run(&yard, &mut body, ahead(Buttons::empty()), 1);
        }
        run(&yard, &mut body, ahead(Buttons::empty()), late);
        run(&yard, &mut body, ahead(Buttons::JUMP), 1);
        assert_eq!(body.velocity.y > 0.0, jumps, "{late} inputs late");
    }
}

#[test]
fn slabs_are_stepped_onto_and_whole_nodes_are_not() {
    let mut yard = Yard::new(0);
    yard.fill([0, 1, 2], [0, 1, 3], SLAB);
    yard.fill([0, 1, 4], [0, 2, 4], STONE);
    let mut body = standing(&yard);
    run(&yard, &mut body, ahead(Buttons::empty()), 120);
    assert_eq!(body.position.y, 1.0);
    assert_eq!(body.aabb().max.z, 3.5);
}

#[test]
fn sneaking_leans_over_an_edge_without_falling() {
    let mut yard = Yard::new(0);
    yard.fill([0, 1, 0], [0, 3, 0], STONE);
    for turn in 0..16 {
        let mut body = Body::at(yard.point(0.0, 3.5, 0.0));
        let look = Look::new(turn as f32 * 0.4, 0.0);
        run(&yard, &mut body, Input { look, ..ahead(Buttons::SNEAK) }, 200);
        assert_eq!(body.position.y, 3.5, "turn {turn}");
        assert!(body.position.xz().abs().max_element() > 0.78, "{body:?}");
    }
}

#[test]
fn holding_jump_floats_and_climbs_out_onto_a_bank() {
    let mut yard = Yard::new(0);
    yard.fill([-5, 1, -5], [5, 4, 5], STONE);
    yard.fill([-2, 1, -2], [2, 4, 2], WATER);
    let mut body = standing(&yard);
    run(&yard, &mut body, still(Buttons::JUMP), 240);
    assert!(yard.terrain().liquid_at(body.eye()).is_none(), "{body:?}");
    assert!(yard.terrain().liquid_at(body.position).is_some(), "{body:?}");
    run(&yard, &mut body, ahead(Buttons::JUMP), 90);
    run(&yard, &mut body, Input::default(), 60);
    assert_eq!(body.position.y, 4.5, "{body:?}");
}

#[test]
fn a_ladder_is_climbed_and_sneaking_holds_on() {
    let mut yard = Yard::new(0);
    yard.fill([0, 1, 0], [0, 9, 0], LADDER);
    let mut body = standing(&yard);
    run(&yard, &mut body, still(Buttons::JUMP), 60);
    run(&yard, &mut body, still(Buttons::SNEAK), 60);
    assert!((body.position.y - 3.5).abs() < 0.01, "{body:?}");
}

#[test]
fn a_fall_into_missing_land_is_held_and_then_goes_on_unchanged() {
    let fall = |yard: &Yard, body: &mut Body| {
        (0..600)
            .map(|_| body.step(Input::default(), &yard.terrain()))
            .find(|&step| step != Step::Moved)
    };
    let mut yard = Yard::new(0);
    let start = Body::at(yard.point(4.0, 36.5, 4.0));
    let undisturbed = fall(&yard, &mut start.clone());
    assert!(matches!(undisturbed, Some(Step::Landed(depth)) if (depth - 36.0).abs() < 0.001));

    let missing = BlockPos::new(0, 0, 0);
    let (block, mut body) = (yard.map.remove(missing).unwrap(), start);
    assert_eq!(fall(&yard, &mut body), Some(Step::Held));
    let held = body;
    assert_eq!(fall(&yard, &mut body), Some(Step::Held));
    assert!(body == held && body.velocity.y < -30.0);
    yard.map.insert(missing, block);
    assert_eq!(fall(&yard, &mut body), undisturbed);
}

#[test]
fn collisions_are_the_same_29_million_nodes_out() {
    let trace = |origin_x| {
        let (mut yard, mut rng) = (Yard::new(origin_x), fastrand::Rng::with_seed(7));
        for _ in 0..900 {
            let at = [rng.i32(-25..25), rng.i32(1..3), rng.i32(-25..25)];
            yard.fill(at, at, [STONE, SLAB, WATER][rng.usize(0..3)]);
        }
        let (mut body, mut path) = (Body::at(yard.point(0.0, 4.0, 0.0)), Vec::new());
        for _ in 0..100 {
            let look = Look::new(rng.f32() * 7.0, rng.f32() - 0.8);
            let buttons = Buttons::from_bits_truncate(rng.u8(0..8));
            run(&yard, &mut body, Input { look, ..ahead(buttons) }, 20);
            let eye = body.position + glam::DVec3::Y * 1.5;
            let aimed = yard.terrain().aim(eye, look.direction(), 8.0);
            let aimed = aimed.map(|hit| (hit.pos.0 - yard.origin, hit.face));
            path.push((body.position - yard.origin.as_dvec3(), body.velocity, aimed));
        }
        path
    };
    let at_origin = trace(0);
    assert!(at_origin.iter().any(|(position, ..)| position.length() > 4.0));
    assert_eq!(at_origin, trace(29_000_000));
    assert_eq!(at_origin, trace(-29_000_000));
}

#[test]
fn the_edge_of_the_world_is_a_wall() {
    let yard = Yard::new(29_999_995);
    let mut body = standing(&yard);
    run(&yard, &mut body, Input { right: 127, ..Input::default() }, 200);
    assert_eq!(body.aabb().max.x, 30_000_000.5);
}
