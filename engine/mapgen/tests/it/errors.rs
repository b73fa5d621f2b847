//! Bad parameters are errors, and strange ones still give a world.

use loam_mapgen::{Dressing, Generator, Params, TERRAIN_HEIGHT_MAX};
use loam_voxel::Region;

use crate::fixture::{Land, dressing, nodes};

type Edit = fn(&mut Params, &mut Dressing);

fn edited(edit: Edit) -> (Params, Dressing) {
    let (mut params, mut dressing) = (Params::default(), dressing());
    edit(&mut params, &mut dressing);
    (params, dressing)
}

#[test]
fn errors_are_named() {
    let faults: [(Edit, &str); 10] = [
        (|params, _| params.base.spread[0] = 0, "base.spread is 0"),
        (|params, _| params.river.scale = f32::NAN, "river.scale is NaN"),
        (|params, _| params.ridge.octaves = 200, "ridge.octaves is 200"),
        (|params, _| params.ridge.octaves = 0, "ridge.octaves is 0"),
        (|params, _| params.sea_level = i32::MIN, "sea_level"),
        (|_, dressing| dressing.lava = "magma".into(), "\"magma\""),
        (
            |_, dressing| dressing.biomes[1].soil[0].0 = "peat".into(),
            "biome cold names the node \"peat\"",
        ),
        (|_, dressing| dressing.biomes[2].name = "ocean".into(), "the biome \"sea\""),
        (|_, dressing| dressing.ores[0].radius = [3.0, 1.0], "radius of ore ore"),
        (|_, dressing| dressing.decorations[0].patch = Some(0), "patch of decoration herb"),
    ];
    for (edit, expected) in faults {
        let (params, dressing) = edited(edit);
        let error = Generator::new(1, &params, &dressing, &nodes()).err().expect(expected);
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn parameters_survive_toml_and_refuse_unknown_keys() {
    let text = toml::to_string(&Params::default()).unwrap();
    assert_eq!(toml::from_str(&text), Ok(Params::default()));
    assert_eq!(toml::from_str(""), Ok(Params::default()));
    let error = toml::from_str::<Params>("sea_lvel = 3").unwrap_err();
    assert!(error.message().contains("sea_lvel"));
}

#[test]
fn strange_worlds_have_a_free_spawn_and_reach_the_corners() {
    let worlds: [Edit; 5] = [
        |params, _| params.sea_level = 2000,
        |params, _| params.sea_level = -500,
        |params, _| (params.alt.offset, params.river.offset) = (1e5, 9.0),
        |params, _| (params.mountain.offset, params.river.offset) = (1e5, 9.0),
        |_, dressing| *dressing = dressing.clone().terrain_only(),
    ];
    for (index, edit) in worlds.into_iter().enumerate() {
        let (params, dressing) = edited(edit);
        let mut land = Land::new(5, &params, &dressing);
        let feet = land.generator.spawn().feet;
        assert!(feet.0.y <= TERRAIN_HEIGHT_MAX + 1, "world {index}");
        assert_eq!(land.name(feet), "air", "world {index}");
        assert_ne!(land.name(feet.offset(0, -1, 0)), "air", "world {index}");
        assert_eq!(land.name(Region::WORLD.max()), "air", "world {index}");
        assert_ne!(land.name(Region::WORLD.min()), "water", "world {index}");
    }
}
