//! The terrain stage of [`Terrain::Hills`](crate::Terrain::Hills).
//!
//! Nothing here visits every node. Mountain density is linear in y between the planes of its
//! lattice, so the heights at which it crosses its threshold are solved for.

use crate::{
    Kernels, Noise, Params, TERRAIN_HEIGHT_MAX,
    noise::{
        fractal::{Area, Volume},
        kernels::lerp,
    },
    terrain::relief::Relief,
};

/// No river bed lies further below sea level.
const CHANNEL_DEPTH_MAX: i32 = 10;

pub(crate) struct HillShaper {
    sea_level: i32,
    persist: Noise,
    base: Noise,
    alt: Noise,
    select: Noise,
    peak: Noise,
    river: Noise,
    mountain: Noise,
    ridge: Noise,
}

impl HillShaper {
    pub(super) fn new(seed: u64, params: &Params, kernels: Kernels) -> Self {
        let noise = |params| Noise::new_unchecked(seed, params, kernels);
        Self {
            sea_level: params.sea_level,
            persist: noise(params.persist),
            base: noise(params.base),
            alt: noise(params.alt),
            select: noise(params.select),
            peak: noise(params.peak),
            river: noise(params.river),
            mountain: noise(params.mountain),
            ridge: noise(params.ridge),
        }
    }

    pub(super) fn relief(&self, area: Area) -> Relief {
        let ground = self.ground(area);
        let mut crossings = self.mountain_crossings(area, &ground);
        // The sort is stable, so each node column's crossings stay in order of height.
        crossings.sort_by_key(|crossing| crossing.index);
        let mut channels = Channels::new(self, area);

        let (mut relief, mut edges) = (Relief::with_capacity(area.len()), Vec::new());
        let mut spans = crossings.as_chunks::<2>().0.iter().peekable();
        for (index, ground) in ground.iter().enumerate() {
            edges.clear();
            let mut end = ground + 1;
            while let Some([low, high]) = spans.next_if(|[low, _]| low.index as usize == index) {
                if low.y <= end {
                    end = end.max(high.y);
                } else if low.y < high.y {
                    edges.extend([end, low.y]);
                    end = high.y;
                }
            }
            edges.push(end);
            channels.cut(index, &mut edges);
            relief.push(&edges);
        }
        relief
    }

    fn ground(&self, area: Area) -> Vec<i32> {
        let persistence = self.persist.field(area);
        let [base, alt] = [self.base, self.alt].map(|noise| noise.field_with(area, &persistence));
        let height = |((&base, &alt), select): ((&f32, &f32), f32)| {
            let height = lerp(alt, base.max(alt), select.clamp(0.0, 1.0));
            (height as i32).clamp(-TERRAIN_HEIGHT_MAX, TERRAIN_HEIGHT_MAX)
        };
        base.iter().zip(&alt).zip(self.select.field(area)).map(height).collect()
    }

    /// For each node column, in pairs going up: where a mountain begins, and the y just above it.
    fn mountain_crossings(&self, area: Area, ground: &[i32]) -> Vec<Crossing> {
        let fall: Vec<f32> = self.peak.field(area).iter().map(|peak| 1.0 / peak.max(1.0)).collect();
        let (fall_min, fall_max) =
            fall.iter().fold((1.0_f32, 0.0_f32), |(min, max), &it| (min.min(it), max.max(it)));
        let volume = self.mountain.volume(area);
        let plane = |number| {
            let (y, corners) = (volume.height_of(number) as f32, volume.corners(number));
            let threshold = (y * fall_min).min(y * fall_max);
            // The margin covers rounding in the interpolation.
            let is_clear = corners.iter().all(|&corner| corner + 0.01 < threshold);
            Plane { y, corners, threshold, is_clear, excess: None }
        };

        let first = volume.plane_below(ground.iter().copied().min().unwrap_or(0)).0;
        let mut crossings = Vec::new();
        let mut below = plane(first);
        crossings.extend(below.inside(&volume, &fall).map(|index| Crossing { index, y: i32::MIN }));
        for number in first + 1.. {
            let mut above = plane(number);
            if !(below.is_clear && above.is_clear) {
                let heights = [below.y, above.y];
                let excess = [below.excess(&volume, &fall), above.excess(&volume, &fall)];
                find_crossings(heights, excess, &mut crossings);
            }
            below = above;
            if below.is_clear && below.threshold > self.mountain.upper_bound() {
                break;
            }
            if below.y > TERRAIN_HEIGHT_MAX as f32 {
                let y = TERRAIN_HEIGHT_MAX + 1;
                crossings.extend(below.inside(&volume, &fall).map(|index| Crossing { index, y }));
                break;
            }
        }
        crossings
    }
}

struct Crossing {
    index: u32,
    y: i32,
}

/// One level of the mountain lattice.
struct Plane {
    y: f32,
    corners: Vec<f32>,
    /// The least density that makes stone anywhere on the plane.
    threshold: f32,
    /// Whether the corners show that no mountain reaches the plane.
    is_clear: bool,
    excess: Option<Vec<f32>>,
}

impl Plane {
    /// The density minus its threshold. There is mountain where this is 0 or more.
    fn excess(&mut self, volume: &Volume, fall: &[f32]) -> &[f32] {
        self.excess.get_or_insert_with(|| {
            let mut values = volume.values(&self.corners);
            for (value, fall) in values.iter_mut().zip(fall) {
                *value -= self.y * fall;
            }
            values
        })
    }

    fn inside(&mut self, volume: &Volume, fall: &[f32]) -> impl Iterator<Item = u32> {
        let excess = (0..).zip(self.excess(volume, fall));
        excess.filter(|&(_, &excess)| excess >= 0.0).map(|(index, _)| index)
    }
}

fn find_crossings([low, high]: [f32; 2], [below, above]: [&[f32]; 2], out: &mut Vec<Crossing>) {
    const RUN: usize = 16;
    let runs = below.as_chunks::<RUN>().0.iter().zip(above.as_chunks::<RUN>().0);
    for (run, (below, above)) in runs.enumerate() {
        let crosses = |lane: usize| (below[lane] >= 0.0) != (above[lane] >= 0.0);
        if !(0..RUN).fold(false, |any, lane| any | crosses(lane)) {
            continue;
        }
        for lane in (0..RUN).filter(|&lane| crosses(lane)) {
            let y = lerp(low, high, below[lane] / (below[lane] - above[lane]));
            let y = if below[lane] >= 0.0 { y.floor() as i32 + 1 } else { y.ceil() as i32 };
            out.push(Crossing {
                index: (run * RUN + lane) as u32,
                y: y.min(TERRAIN_HEIGHT_MAX + 1),
            });
        }
    }
}

/// Cuts rivers. Their noise is evaluated only as high as there is stone to cut.
struct Channels<'a> {
    sea_level: i32,
    river: Vec<f32>,
    ridge: Volume<'a>,
    /// Ridge noise on each plane, from the one at or below sea level.
    planes: Vec<Vec<f32>>,
    /// For each y from sea level up, its place among `planes`.
    levels: Vec<(usize, f32)>,
    uncut: Vec<i32>,
}

impl<'a> Channels<'a> {
    fn new(shaper: &'a HillShaper, area: Area) -> Self {
        Self {
            sea_level: shaper.sea_level,
            river: shaper.river.field(area),
            ridge: shaper.ridge.volume(area),
            planes: Vec::new(),
            levels: Vec::new(),
            uncut: Vec::new(),
        }
    }

    /// Rewrites the edges of one node column.
    #[inline]
    fn cut(&mut self, index: usize, edges: &mut Vec<i32>) {
        let width = 0.2 - 2.0 * self.river[index].abs();
        if width < 0.0 {
            return;
        }
        self.evaluate_up_to(edges[edges.len() - 1]);
        self.uncut.clear();
        self.uncut.push(self.sea_level - CHANNEL_DEPTH_MAX);
        self.uncut.append(edges);
        for &[low, high] in self.uncut.as_chunks::<2>().0 {
            // Only the lowest span starts in stone.
            let mut was_stone = edges.is_empty();
            for y in low..high {
                if self.is_channel(index, width, y) == was_stone {
                    edges.push(y);
                    was_stone = !was_stone;
                }
            }
            if was_stone {
                edges.push(high);
            }
        }
    }

    #[inline]
    fn is_channel(&self, index: usize, width: f32, y: i32) -> bool {
        let height = y - self.sea_level;
        let (plane, weight) = self.levels[height.max(0) as usize];
        let ridge = lerp(self.planes[plane][index], self.planes[plane + 1][index], weight);
        ridge * height.max(0) as f32 / 7.0 + width * (height + 17) as f32 / 2.5 >= 0.6
    }

    fn evaluate_up_to(&mut self, top: i32) {
        for y in self.sea_level + self.levels.len() as i32..=top.max(self.sea_level) {
            let first = self.ridge.plane_below(self.sea_level).0;
            let (plane, weight) = self.ridge.plane_below(y);
            self.levels.push(((plane - first) as usize, weight));
            for plane in first + self.planes.len() as i64..=plane + 1 {
                self.planes.push(self.ridge.values(&self.ridge.corners(plane)));
            }
        }
    }
}
