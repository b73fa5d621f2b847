//! The definitions, textures and translations agree with each other.

use std::collections::{BTreeMap, BTreeSet};

use loam_survival::content;
use loam_voxel::NodeRegistry;

#[test]
fn every_tile_names_a_texture_of_the_right_shape() {
    let media = BTreeMap::from_iter(content::media());
    for def in content::nodes() {
        assert!(!def.tiles.is_empty(), "{}", def.name);
        for tile in &def.tiles {
            let png = media.get(&tile.texture).unwrap_or_else(|| panic!("no {}", tile.texture));
            let [width, height] =
                [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()));
            assert_eq!((width, height % 16), (16, 0), "{}", tile.texture);
            assert_eq!(height > width, tile.animation.is_some(), "{}", tile.texture);
        }
    }
}

#[test]
fn every_node_has_a_name_in_every_language() {
    let media = BTreeMap::from_iter(content::media());
    let [english, chinese] = ["en.ftl", "zh-CN.ftl"].map(|file| {
        let lines = str::from_utf8(media[file]).unwrap().lines();
        let messages = lines.filter(|line| line.starts_with(char::is_alphabetic));
        messages.filter_map(|line| Some(line.split_once(" =")?.0)).collect::<BTreeSet<_>>()
    });
    assert_eq!(english, chinese);
    for def in content::nodes() {
        let key = format!("item-{}", def.name.replace(':', "-"));
        assert!(english.contains(key.as_str()), "no {key}");
    }
}

#[test]
fn both_nodes_of_a_liquid_exist_and_agree() {
    let nodes = NodeRegistry::new(content::nodes()).unwrap();
    let liquids: Vec<_> = nodes.defs().iter().filter_map(|def| def.liquid.as_ref()).collect();
    assert!(!liquids.is_empty());
    for liquid in liquids {
        for name in [&liquid.source, &liquid.flowing] {
            assert_eq!(nodes.def(nodes.id(name).expect(name)).liquid.as_ref(), Some(liquid));
        }
    }
}
