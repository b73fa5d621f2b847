//! Determinism, and what must hold across the borders of chunks.

use std::{collections::HashSet, thread};

use loam_mapgen::{Form, GeneratedChunk, Generator, Kernels, Params};
use loam_voxel::{ChunkPos, ContentId, Face, LocalPos, NodePos, Region};

use crate::fixture::{Land, dressing, nodes};

fn generator(kernels: Kernels) -> Generator {
    Generator::with_kernels(42, &Params::default(), &dressing(), &nodes(), kernels).expect("valid")
}

/// Coast, hills and depths near the origin, some woods, and a corner of the world.
fn sample() -> Vec<ChunkPos> {
    let near = Region::between(NodePos::new(-100, -100, -30), NodePos::new(100, 100, 100));
    let far = [-30, 50].map(|y| NodePos::new(29_999_000, y, -29_999_000).chunk());
    let woods = [(3, 3), (2, 3), (3, 4), (-11, 0), (-11, -2)].map(|(x, z)| ChunkPos::new(x, 0, z));
    near.chunks().chain(woods).chain(far).collect()
}

#[test]
fn chunks_are_the_same_in_any_order_on_any_threads_and_kernels() {
    let alone = generator(Kernels::PLAIN);
    let mut expected: Vec<_> = sample().into_iter().map(|pos| (pos, alone.generate(pos))).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut expected);
    let shared = &generator(Kernels::simd());
    thread::scope(|scope| {
        for share in expected.chunks(expected.len().div_ceil(8)) {
            scope.spawn(move || {
                for (pos, chunk) in share {
                    assert!(shared.generate(*pos) == *chunk, "{pos:?}");
                }
            });
        }
    });
}

/// If this fails, existing worlds would get seams: undo the change, or make it a new version.
#[test]
fn version_1_never_drifts() {
    let generator = generator(Kernels::chosen());
    let chunks: Vec<_> = sample().into_iter().map(|pos| generator.generate(pos)).collect();
    let placed = chunks.iter().flat_map(|chunk| &chunk.features).map(|it| it.decoration);
    assert_eq!(placed.collect::<HashSet<_>>().len(), dressing().decorations.len());
    let blocks = chunks.iter().flat_map(|chunk| &chunk.blocks);
    let digest = blocks.fold(0xcbf2_9ce4_8422_2325_u64, |digest, block| {
        let ids = LocalPos::all().map(|at| block.content.get(at).0);
        let words = ids.chain(block.tint.0.into_iter().flatten().map(u16::from));
        words.fold(digest, |digest, word| (digest ^ u64::from(word)).wrapping_mul(0x100_0000_01b3))
    });
    assert_eq!(digest, 0x819c_a28a_7fe4_bdc9);
}

#[test]
fn neighbouring_blocks_share_their_tint() {
    let mut land = Land::new(42, &Params::default(), &dressing());
    let mut tint =
        |pos: NodePos| land.chunk(pos.chunk()).blocks[pos.block().index_in_chunk()].tint.0;
    let mut seen = HashSet::new();
    for pos in (-20..20).map(|step| NodePos::new(step * 16, 0, step * 16)) {
        let [here, east, north] = [pos, pos.offset(16, 0, 0), pos.offset(0, 0, 16)].map(&mut tint);
        assert_eq!([here[1], here[3], here[2], here[3]], [east[0], east[2], north[0], north[1]]);
        seen.insert(here[0]);
    }
    assert!(seen.len() > 1);
}

#[test]
fn trees_are_whole_across_every_border() {
    // A level plain just under the top of a chunk, so that the crowns lie in the chunk above.
    let mut params = Params::default();
    for noise in [&mut params.base, &mut params.alt, &mut params.river] {
        (noise.offset, noise.scale) = (42.5, 0.0);
    }
    params.mountain.offset = -9.0;
    params.heat.offset = 200.0;
    let mut dressing = dressing();
    dressing.decorations.retain(|decoration| decoration.form == Form::Conifer);
    dressing.decorations[0].height = [12, 12];
    dressing.decorations[0].biomes.insert("green".to_owned(), 0.03);
    let mut land = Land::new(3, &params, &dressing);

    let mut crossings = 0;
    for feature in land.chunk(ChunkPos::default()).features.clone() {
        let foot = feature.pos;
        assert_eq!(land.name(foot.offset(0, -1, 0)), "turf", "{foot} stands on nothing");
        assert!((0..=10).all(|y| land.name(foot.offset(0, y, 0)) == "log"), "{foot}");
        for (x, y, z) in [(2, 6, 0), (-2, 6, 0), (0, 6, 2), (0, 6, -2), (0, 14, 0)] {
            let leaf = foot.offset(x, y, z);
            assert_ne!(land.name(leaf), "air", "{foot} lacks {leaf}");
            crossings += usize::from(leaf.chunk() != ChunkPos::new(0, 1, 0));
        }
    }
    assert!(crossings > 4);
}

#[test]
fn only_listed_liquids_touch_air_at_their_side_or_below() {
    let liquids = ["water", "lava"].map(|name| nodes().id(name).unwrap());
    let mut land = Land::new(42, &Params::default(), &dressing());
    let (mut counts, mut springs) = ([0; 2], 0);
    for pos in sample().into_iter().filter(|pos| pos.0.y <= 0) {
        let GeneratedChunk { blocks, unsettled_liquids, .. } = land.chunk(pos).clone();
        let mut exposed = HashSet::new();
        for (block_pos, block) in pos.blocks().zip(blocks) {
            for at in LocalPos::all() {
                let Some(kind) = liquids.iter().position(|&id| id == block.content.get(at)) else {
                    continue;
                };
                counts[kind] += 1;
                let node = block_pos.node(at);
                if Face::ALL[1..]
                    .iter()
                    .any(|&face| land.id(node.neighbour(face)) == ContentId::AIR)
                {
                    exposed.insert(node);
                }
            }
        }
        springs += exposed.len();
        assert_eq!(exposed, HashSet::from_iter(unsettled_liquids), "{pos:?}");
    }
    assert!(counts[0] > 10_000 && counts[1] > 1000 && springs > 0, "{counts:?} {springs}");
}
