//! Which way a liquid spreads over level ground: towards the nearest drop.

use loam_voxel::Face;

/// How many steps a liquid can look.
const SIGHT_MAX: i32 = 4;
/// A set of places is a bit for each. With these strides, no two places within sight share one.
const STRIDE_X: i32 = 4;
const STRIDE_Z: i32 = 5;
const MIDDLE: i32 = SIGHT_MAX * STRIDE_Z;
/// The offsets along x and z that each bit stands for.
const PLACES: [[i8; 2]; 64] = {
    let (mut places, mut n) = ([[0; 2]; 64], 0_i32);
    while n < 81 {
        let (x, z) = (n % 9 - SIGHT_MAX, n / 9 - SIGHT_MAX);
        if x.abs() + z.abs() <= SIGHT_MAX {
            places[(MIDDLE + x * STRIDE_X + z * STRIDE_Z) as usize] = [x as i8, z as i8];
        }
        n += 1;
    }
    places
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ground {
    Shut,
    Level,
    Hole,
}

/// For each of [`Face::SIDES`], whether no other leads to a hole in fewer steps. With none within
/// `sight` steps, all open sides do. `look` is asked at most once about each offset along x and z.
#[inline]
pub(crate) fn ways_down(sight: u8, mut look: impl FnMut(i32, i32) -> Ground) -> [bool; 4] {
    let firsts = Face::SIDES
        .map(|side| 1_u64 << (MIDDLE + side.normal().x * STRIDE_X + side.normal().z * STRIDE_Z));
    let (mut reached, mut known, mut open) = (firsts, 1_u64 << MIDDLE, 0);
    for _ in 0..i32::from(sight).min(SIGHT_MAX) {
        let (mut fresh, mut holes) = (reached.iter().fold(0, |all, it| all | it) & !known, 0);
        known |= fresh;
        while fresh != 0 {
            let ([x, z], place) =
                (PLACES[fresh.trailing_zeros() as usize], fresh & fresh.wrapping_neg());
            fresh ^= place;
            match look(x.into(), z.into()) {
                Ground::Shut => {}
                Ground::Level => open |= place,
                Ground::Hole => holes |= place,
            }
        }
        if holes != 0 {
            return reached.map(|places| places & holes != 0);
        }
        for places in &mut reached {
            let from = *places & open;
            *places = from << STRIDE_X | from >> STRIDE_X | from << STRIDE_Z | from >> STRIDE_Z;
        }
    }
    firsts.map(|first| first & open != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps_to_hole(path: &[[i32; 2]], left: u8, look: &dyn Fn(i32, i32) -> Ground) -> Option<u8> {
        let &[x, z] = path.last()?;
        let onward = |side: Face| {
            let next = [x + side.normal().x, z + side.normal().z];
            let path = (left > 1 && !path.contains(&next)).then(|| [path, &[next]].concat())?;
            Some(steps_to_hole(&path, left - 1, look)? + 1)
        };
        match look(x, z) {
            Ground::Shut => None,
            Ground::Hole => Some(0),
            Ground::Level => Face::SIDES.into_iter().filter_map(onward).min(),
        }
    }

    #[test]
    fn the_ways_down_are_those_that_trying_every_path_finds() {
        for seed in 0..2000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (sight, dice) = (rng.u8(1..=4), [(); 81].map(|()| rng.u8(0..20)));
            let look = |x: i32, z: i32| match dice[(40 + z * 9 + x) as usize] {
                0 => Ground::Hole,
                1..6 => Ground::Shut,
                _ => Ground::Level,
            };
            let steps = Face::SIDES.map(|side| {
                let [x, _, z] = side.normal().to_array();
                let steps = steps_to_hole(&[[0, 0], [x, z]], sight, &look);
                (look(x, z) != Ground::Shut).then_some(steps.unwrap_or(u8::MAX))
            });
            let fewest = steps.iter().flatten().min().copied();
            let expected = steps.map(|it| it.is_some() && it == fewest);
            assert_eq!(ways_down(sight, look), expected, "seed {seed}");
        }
    }
}
