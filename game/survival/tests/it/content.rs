//! The definitions, textures and translations agree with each other.

use std::{collections::BTreeSet, sync::LazyLock};

use loam_items::ItemLook;
use loam_survival::content::{self, Catalog};
use loam_voxel::NodeRegistry;

pub(crate) static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::bundled);

#[test]
fn every_tile_names_a_texture_of_the_right_shape() {
    let media = &CATALOG.media;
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
fn every_item_has_a_name_in_every_language() {
    let media = &CATALOG.media;
    let [english, chinese] = ["en.ftl", "zh-CN.ftl"].map(|file| {
        let lines = str::from_utf8(&media[file]).unwrap().lines();
        let messages = lines.filter(|line| line.starts_with(char::is_alphabetic));
        messages.filter_map(|line| Some(line.split_once(" =")?.0)).collect::<BTreeSet<_>>()
    });
    assert_eq!(english, chinese);
    for def in &CATALOG.items[1..] {
        let key = format!("item-{}", def.name.replace(':', "-"));
        assert!(english.contains(key.as_str()), "no {key}");
    }
}

#[test]
fn every_rule_has_its_words_in_every_language() {
    for part in ["rules", "ctf", "journal"] {
        let [english, chinese] = ["en", "zh-CN"].map(|language| {
            let text = str::from_utf8(&CATALOG.media[&format!("{part}.{language}.ftl")]).unwrap();
            BTreeSet::from_iter(text.lines().filter_map(|line| Some(line.split_once(" =")?.0)))
        });
        assert_eq!(english, chinese);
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

#[test]
fn every_sound_of_a_node_and_of_the_client_exists() {
    let of_nodes = content::nodes()
        .into_iter()
        .flat_map(|def| [def.sounds.step, def.sounds.dig, def.sounds.place]);
    let names: BTreeSet<_> =
        of_nodes.flatten().chain(["hurt", "pickup"].map(String::from)).collect();
    names.iter().for_each(|name| assert_sound_exists(name));
}

#[test]
fn every_sound_has_a_caption_and_every_skin_a_name() {
    let sounds = CATALOG.media.keys().filter(|file| file.ends_with(".ogg"));
    let captions = sounds.map(|file| format!("sound-{}", file.split('.').next().unwrap()));
    let names = CATALOG.skins.iter().map(|file| file.replace("skin_", "skin-").replace(".png", ""));
    let media = &CATALOG.media;
    let english = str::from_utf8(&media["en.ftl"]).unwrap();
    for key in captions.chain(names) {
        assert!(english.contains(&format!("\n{key} = ")), "no {key}");
    }
}

#[test]
fn the_player_has_what_clients_animate() {
    let player = CATALOG.models.iter().find(|model| model.name == "player").unwrap();
    let clips: Vec<_> = player.clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(clips, ["idle", "walk", "sneak", "swim", "swing", "sit", "lie", "aim"]);
    assert!(
        player.bones.iter().any(|bone| bone.looks)
            && player.bones.iter().any(|bone| bone.grip.is_some())
    );
}

#[test]
fn every_creature_has_a_fitting_model_a_voice_and_drops() {
    for species in &CATALOG.creatures {
        let name = &species.name;
        let model = CATALOG.models.iter().find(|model| model.name == species.model).expect(name);
        let has_clip = |clip: &str| model.clips.iter().any(|it| it.name == clip);
        assert!(
            has_clip("idle") && has_clip("walk") && (has_clip("swing") || !species.is_monster()),
            "{name}"
        );
        let boxes = model.bones.iter().flat_map(|bone| &bone.boxes);
        let top =
            boxes.map(|it| (it.from.y + it.size.y) / 16.0).fold(0.0, f32::max) * species.scale;
        assert!((top / species.size[1] - 1.0).abs() < 0.25, "{name} is {top} tall");
        let is_company = ["loam:villager", "loam:guard", "loam:hound"].contains(&name.as_str());
        assert!(is_company || !CATALOG.drops[name].is_empty(), "{name}");
        ["idle", "hurt"]
            .iter()
            .for_each(|call| assert_sound_exists(&format!("{}_{call}", species.voice)));
    }
    assert!(CATALOG.creatures.len() >= 30);
}

#[test]
fn every_advancement_has_its_words() {
    let english = str::from_utf8(&CATALOG.media["journal.en.ftl"]).unwrap();
    for advancement in &CATALOG.advancements {
        let parts = ["advancement", "task"]
            .into_iter()
            .chain(advancement.after.is_none().then_some("page"));
        for key in parts.map(|part| format!("{part}-{} = ", advancement.name.replace(':', "-"))) {
            assert!(english.contains(&key), "no {key}");
        }
    }
}

#[test]
fn no_two_items_share_a_picture() {
    let mut seen = BTreeSet::new();
    for item in CATALOG.items.iter().filter(|it| !it.hidden) {
        if let ItemLook::Picture(file) = &item.look {
            assert!(seen.insert(&CATALOG.media[file]), "{} looks like another item", item.name);
        }
    }
    assert!(seen.len() > 100);
}

pub(crate) fn assert_sound_exists(name: &str) {
    let files = [format!("{name}.ogg"), format!("{name}.1.ogg")];
    assert!(CATALOG.media.keys().any(|file| files.contains(file)), "no sound {name}");
}
