//! Chooses where trees, plants and rocks stand, from the surface alone.

use glam::IVec3;
use loam_voxel::{CHUNK_EDGE, ContentId, Node, NodePos, NodeRegistry, Region};

use crate::{
    Crown, Dressing, Form, MapgenError, NO_BIOME, Site,
    canvas::Canvas,
    error::node_id,
    features::forms::{self, Brush, FORM_REACH_MAX},
    noise::{fractal::single_octave, random::Random},
    terrain::surface::{MARGIN, Surface},
    underground::caves::MouthFinder,
};

/// More decorations than this are refused.
const DECORATIONS_MAX: usize = 4096;
/// A taller plant or trunk is refused.
const DECORATION_HEIGHT_MAX: u8 = 48;

/// The edge of a plot: a square that holds at most one tree, bush or boulder.
pub(crate) const PLOT_EDGE: i32 = 4;
const AFLOAT_DEPTH_MAX: i32 = 4;
const SEABED_DEPTH_MIN: i32 = 5;
const _: () = assert!(DECORATION_HEIGHT_MAX as i32 + FORM_REACH_MAX < CHUNK_EDGE);
const _: () = assert!(FORM_REACH_MAX < MARGIN && MARGIN % PLOT_EDGE == 0);

/// A decoration that was placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The decoration's lowest node above the ground.
    pub pos: NodePos,
    /// An index into [`Dressing::decorations`].
    pub decoration: u16,
}

struct DecorationKind {
    form: Form,
    node: ContentId,
    leaves: ContentId,
    height: [i32; 2],
    patch: Option<i32>,
    site: Site,
    sapling: Option<String>,
}

/// Decorations of one biome, each with the running total of their chances.
type Odds = Vec<(u16, f32)>;

pub(crate) struct Decorator {
    kinds: Vec<DecorationKind>,
    /// The odds of plants, by biome. `large` is the same for trees, bushes and boulders.
    plants: Vec<Odds>,
    large: Vec<Odds>,
    sea_level: i32,
    patch_seed: u32,
    plant_random: Random,
    plot_random: Random,
    shape_random: Random,
}

impl Decorator {
    pub(crate) fn new(
        seed: u64,
        dressing: &Dressing,
        sea_level: i32,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        let count = dressing.decorations.len();
        MapgenError::check_range("decorations (their number)", count, 0..=DECORATIONS_MAX)?;
        let mut plants = vec![Odds::new(); usize::from(NO_BIOME) + 1];
        let (mut large, mut kinds) = (plants.clone(), Vec::new());
        for (index, decoration) in (0..).zip(&dressing.decorations) {
            let user = format!("decoration {}", decoration.node);
            let key = |key: &str| format!("{key} of {user}");
            let [low, high] = decoration.height;
            MapgenError::check_range(key("height"), low, 1..=DECORATION_HEIGHT_MAX)?;
            MapgenError::check_range(key("height"), high, low..=DECORATION_HEIGHT_MAX)?;
            MapgenError::check_range(key("patch"), decoration.patch.unwrap_or(1), 1..=u16::MAX)?;
            let node = node_id(nodes, "a decoration", &decoration.node)?;
            let leaves = decoration.leaves.as_ref().map(|name| node_id(nodes, &user, name));
            decoration.sapling.as_ref().map(|name| node_id(nodes, &user, name)).transpose()?;
            kinds.push(DecorationKind {
                form: decoration.form,
                node,
                leaves: leaves.transpose()?.unwrap_or(ContentId::AIR),
                height: decoration.height.map(i32::from),
                patch: decoration.patch.map(i32::from),
                site: decoration.site,
                sapling: decoration.sapling.clone(),
            });
            let (tables, nodes_per_roll) = match decoration.form {
                Form::Plant => (&mut plants, 1),
                _ => (&mut large, PLOT_EDGE * PLOT_EDGE),
            };
            for (biome, &chance) in &decoration.biomes {
                MapgenError::check_range(key("chance"), chance, 0.0..=1.0)?;
                let odds = &mut tables[dressing.biome(&user, biome)?];
                odds.push((index, total(odds) + chance * nodes_per_roll as f32));
            }
        }
        Ok(Self {
            kinds,
            plants,
            large,
            sea_level,
            patch_seed: Random::new(seed, "patches").next() as u32,
            plant_random: Random::new(seed, "plants"),
            plot_random: Random::new(seed, "plots"),
            shape_random: Random::new(seed, "shapes"),
        })
    }

    pub(crate) fn form(&self, feature: &Feature) -> Form {
        self.kinds[usize::from(feature.decoration)].form
    }

    pub(crate) fn has_trees(&self) -> bool {
        self.large.iter().flatten().any(|&(kind, _)| self.kinds[usize::from(kind)].form.is_tree())
    }

    /// The plants of a chunk column, then whatever larger thing may reach into it.
    pub(crate) fn features(&self, surface: &Surface, mouths: &mut MouthFinder) -> Vec<Feature> {
        let mut features = Vec::new();
        for z in 0..CHUNK_EDGE {
            for index in Surface::index(0, z)..Surface::index(CHUNK_EDGE, z) {
                let roll = self.plant_random.at(surface.ground(index)).fraction();
                features.extend(self.choose(&self.plants, roll, index, surface, mouths));
            }
        }
        let plots = || (-MARGIN..CHUNK_EDGE + MARGIN).step_by(PLOT_EDGE as usize);
        let near = -FORM_REACH_MAX..CHUNK_EDGE + FORM_REACH_MAX;
        for (x, z) in plots().flat_map(|z| plots().map(move |x| (x, z))) {
            let mut random = self.plot_random.at(surface.ground(Surface::index(x, z)));
            // The last row and column of a plot stay free, so that no two trunks touch.
            let [x, z] = [x, z].map(|start| start + random.int(0, PLOT_EDGE - 2));
            if near.contains(&x) && near.contains(&z) {
                let index = Surface::index(x, z);
                features.extend(self.choose(
                    &self.large,
                    random.fraction(),
                    index,
                    surface,
                    mouths,
                ));
            }
        }
        features
    }

    #[inline]
    fn choose(
        &self,
        tables: &[Odds],
        roll: f32,
        index: usize,
        surface: &Surface,
        mouths: &mut MouthFinder,
    ) -> Option<Feature> {
        let odds = &tables[usize::from(surface.biomes[index])];
        if roll >= total(odds) {
            return None;
        }
        let &(decoration, _) = odds.iter().find(|(_, total)| roll < *total)?;
        let (kind, ground) = (&self.kinds[usize::from(decoration)], surface.ground(index));
        let depth = self.sea_level - ground.y;
        let suits = match kind.site {
            Site::Land => depth <= 0,
            Site::Shore => depth == 0 && surface.lowest_neighbour(index) < ground.y,
            Site::Afloat => (1..=AFLOAT_DEPTH_MAX).contains(&depth),
            Site::Seabed => depth >= SEABED_DEPTH_MIN,
        };

        let y = if kind.site == Site::Afloat { self.sea_level } else { ground.y } + 1;
        (suits
            && !surface.is_cliff(index)
            && self.is_in_patch(decoration, ground)
            && !mouths.is_mouth(index))
        .then_some(Feature { pos: NodePos(ground.with_y(y)), decoration })
    }

    /// The tree of the plot whose first column has this ground, as its offset from that and its crown. Each tree stands
    /// for `share` times as many. On level ground, it is the tree that is generated there.
    pub(crate) fn tree_of_plot(
        &self,
        ground: IVec3,
        biome: u8,
        share: f32,
    ) -> Option<(IVec3, Crown)> {
        let mut random = self.plot_random.at(ground);
        let [x, z] = [(); 2].map(|()| random.int(0, PLOT_EDGE - 2));
        let (roll, foot) = (random.fraction() / share, ground + IVec3::new(x, 1, z));
        let &(decoration, _) =
            self.large[usize::from(biome)].iter().find(|(_, total)| roll < *total)?;
        let kind = &self.kinds[usize::from(decoration)];
        if !kind.form.is_tree() || kind.site != Site::Land || !self.is_in_patch(decoration, foot) {
            return None;
        }
        let height = self.shape_random.at(foot).int(kind.height[0], kind.height[1]);
        let (radius, heights) = forms::crown_of(kind.form, height);
        let is_pointed = kind.form == Form::Conifer;
        Some((
            foot - ground,
            Crown { leaves: kind.leaves, wood: kind.node, radius, heights, is_pointed },
        ))
    }

    fn is_in_patch(&self, decoration: u16, place: IVec3) -> bool {
        let seed = self.patch_seed.wrapping_add(u32::from(decoration) * 7919);
        let patch = self.kinds[usize::from(decoration)].patch;
        patch.is_none_or(|spread| single_octave(place.x, place.z, spread, seed) > 0.2)
    }

    /// Draws the part of each feature that lies in the canvas.
    pub(crate) fn draw(
        &self,
        features: &[Feature],
        is_rock: &dyn Fn(ContentId) -> bool,
        canvas: &mut Canvas,
    ) {
        for feature in features {
            let kind = &self.kinds[usize::from(feature.decoration)];
            let foot: IVec3 = feature.pos.0 - canvas.origin;
            if foot.y - FORM_REACH_MAX >= CHUNK_EDGE || foot.y + kind.height[1] + FORM_REACH_MAX < 0
            {
                continue;
            }
            kind.draw(foot, self.shape_random.at(feature.pos.0), is_rock, canvas);
        }
    }

    pub(crate) fn grow(&self, sapling: &str, foot: NodePos, seed: u64) -> Vec<(NodePos, Node)> {
        let kinds = self.kinds.iter().filter(|kind| kind.sapling.as_deref() == Some(sapling));
        let (kinds, mut random) = (Vec::from_iter(kinds), Random::new(seed, "saplings").at(foot.0));
        let Some(kind) = kinds.get(random.int(0, kinds.len().max(1) as i32 - 1) as usize) else {
            return Vec::new();
        };
        let middle = IVec3::new(FORM_REACH_MAX, 0, FORM_REACH_MAX);
        let mut canvas = Canvas::new(foot.0 - middle);
        kind.draw(middle, random, &|_| false, &mut canvas);
        let top = (middle * 2).with_y(kind.height[1] + FORM_REACH_MAX);
        Region::between(NodePos(IVec3::ZERO), NodePos(top))
            .nodes()
            .map(|at| {
                (NodePos(canvas.origin + at.0), Node { content: canvas.get(at.0), ..Node::AIR })
            })
            .filter(|(_, node)| node.content != ContentId::AIR)
            .collect()
    }
}

impl DecorationKind {
    fn draw(
        &self,
        foot: IVec3,
        mut random: Random,
        is_rock: &dyn Fn(ContentId) -> bool,
        canvas: &mut Canvas,
    ) {
        let height = random.int(self.height[0], self.height[1]);
        let mut brush =
            Brush { canvas, foot, wood: self.node, leaves: self.leaves, is_rock, random };
        forms::draw(self.form, height, &mut brush);
    }
}

fn total(odds: &Odds) -> f32 {
    odds.last().map_or(0.0, |&(_, total)| total)
}
