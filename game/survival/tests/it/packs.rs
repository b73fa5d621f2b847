//! Packs add to the bundled content and change it, and their errors say where they are.

use std::{collections::BTreeSet, fs};

use loam_items::{ItemLook, ItemRegistry, Stack};
use loam_protocol::{Text, Translator};
use loam_survival::content::Catalog;

use crate::content::CATALOG;

/// An error is given from the pack's name on, with forward slashes.
pub(crate) fn load(files: &[(&str, &[u8])]) -> Result<Catalog, String> {
    let packs = tempfile::tempdir().expect("a temporary folder");
    for (name, bytes) in files {
        let path = packs.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("the folder is made");
        fs::write(path, bytes).expect("the file is written");
    }
    let root = packs.path().display().to_string().len() + 1;
    Catalog::load(Some(packs.path())).map_err(|error| error.to_string()[root..].replace('\\', "/"))
}

/// The files of the manual's example: each block of code starts with a comment that names it.
fn example() -> Vec<(&'static str, &'static [u8])> {
    let blocks = include_str!("../../../../docs/packs.md").split("```").skip(1).step_by(2);
    let files = blocks.filter_map(|block| block.split_once("# packs/")?.1.split_once('\n'));
    let picture = &*CATALOG.media["diamond.png"];
    let pictures =
        ["gems/textures/ruby.png", "gems/textures/ruby_ore.png", "gems/textures/ruby_crab.png"]
            .map(|it| (it, picture));
    files.map(|(name, text)| (name.trim(), text.as_bytes())).chain(pictures).collect()
}

#[test]
fn the_example_of_the_manual_adds_a_gem() {
    let catalog = load(&example()).unwrap();
    let node = |name: &str| catalog.nodes.iter().find(|def| def.name == name).unwrap();
    let ore = node("gems:ruby_ore");
    assert_eq!(node("gems:ruby_door_top").tiles, node("gems:ruby_door").tiles);
    assert_eq!(catalog.creatures.last().unwrap().name, "gems:ruby_crab");
    assert_eq!((&*ore.name, &*ore.tiles[0].texture), ("gems:ruby_ore", "ruby_ore.png"));
    assert_eq!((ore.groups["cracky"], ore.groups["needs_tier"]), (2, 3));
    assert_eq!(catalog.drops["gems:ruby_ore"][0].item, "gems:ruby");
    assert_eq!(catalog.dressing.ores.last().unwrap().node, "gems:ruby_ore");
    let items = ItemRegistry::new(catalog.items).with_recipes(catalog.recipes);
    let grid = [Some("gems:ruby"), Some("loam:torch"), None, None];
    let made = items.craft(&grid.map(|name| name.map(|name| Stack::new(name, 1))));
    assert_eq!(made, Some(&Stack::new("loam:lamp", 4)));
}

#[test]
fn later_packs_override_and_keep_places() {
    let catalog = load(&[
        ("b/content/nodes/n.toml", b"[stone]\nglow = 5"),
        ("a/content/nodes/n.toml", b"[stone]\nglow = 3\ngroups = { needs_tier = 0 }"),
        ("a/content/items/i.toml", b"[apple]\ngroups = { food = 9 }"),
        ("a/content/recipes/r.toml", b"bread.count = 0\nstick = { count = 9, parts = ['bone'] }"),
        ("a/content/smelting/s.toml", b"sand = ''\ndirt = 'brick'"),
        ("a/content/drops/d.toml", b"stone = []"),
        (
            "a/content/land/l.toml",
            b"ores = [{ name = 'coal', node = 'loam:clay', per_block = 1, radius = [1, 2] }]",
        ),
        (
            "a/content/land/m.toml",
            b"[[decorations]]\nname = 'poppy'\nform = 'plant'\nnode = 'loam:poppy'\nbiomes = {}",
        ),
        ("a/sounds/hurt.ogg", &CATALOG.media["pickup.ogg"]),
    ])
    .unwrap();
    let stone = CATALOG.nodes.iter().position(|def| def.name == "loam:stone").unwrap();
    let stone = &catalog.nodes[stone];
    assert_eq!((stone.glow, stone.groups.get("needs_tier"), stone.groups["cracky"]), (5, None, 3));
    let apple = catalog.items.iter().find(|def| def.name == "loam:apple").unwrap();
    assert_eq!((apple.groups["food"], apple.use_seconds), (9, Some(1.2)));
    let makes = |name| catalog.recipes.iter().filter(move |it| it.output.name == name);
    assert_eq!(makes("loam:bread").count(), 0);
    assert_eq!(Vec::from_iter(makes("loam:stick").map(|it| it.output.count)), [8, 9]);
    assert!(!catalog.smelting.contains_key("loam:sand") && catalog.drops["loam:stone"].is_empty());
    assert_eq!(catalog.smelting["loam:dirt"], "loam:brick");
    let (land, bundled) = (&catalog.dressing, &CATALOG.dressing);
    assert_eq!((&*land.ores[0].node, &land.ores[1..]), ("loam:clay", &bundled.ores[1..]));
    assert!(land.decorations.iter().all(|it| (it.node == "loam:poppy") == it.biomes.is_empty()));
    assert!(catalog.media.contains_key("hurt.ogg") && !catalog.media.contains_key("hurt.1.ogg"));
}

#[test]
fn files_from_any_system_load_and_translations_add_up() {
    let catalog = load(&[
        ("a/locale/en.ftl", b"item-loam-dirt = Soil\nitem-loam-mud = Muck\n"),
        ("宝石 é/content/items/Gem.TOML", b"\xef\xbb\xbf[gem]\r\npicture = 'Gem.PNG'\r\n"),
        ("宝石 é/content/items/._Gem.toml", b"\xff\xfe"),
        ("宝石 é/textures/Gem.PNG", &CATALOG.media["coal.png"]),
        ("宝石 é/textures/Thumbs.db", b"?"),
        ("宝石 é/locale/en.FTL", b"\xef\xbb\xbfitem-loam-dirt = Loam\r\n"),
        ("README.txt", b"Not a pack."),
    ])
    .unwrap();
    assert_eq!(catalog.items.last().unwrap().look, ItemLook::Picture("Gem.png".to_owned()));
    let mut english = Translator::new("en");
    catalog.media.iter().for_each(|(name, file)| english.add_media(name, file));
    let words =
        ["dirt", "mud", "sand"].map(|it| english.translate(&Text::key(format!("item-loam-{it}"))));
    assert_eq!(words, ["Loam", "Muck", "Sand"]);
}

#[test]
fn a_missing_folder_is_no_packs() {
    let world = tempfile::tempdir().unwrap();
    assert_eq!(Catalog::load(Some(&world.path().join("packs"))).unwrap().items, CATALOG.items);
}

#[test]
fn errors_name_their_file_and_line() {
    let ore = "[[ores]]\nnode = 'loam:dirt'\nper_block = 1\nradius = [1, 2]\n";
    let room = "[[structures]]\nname = 'a'\nchance = 1\nlegend = {}\n";
    for (kind, text, line, words) in [
        ("nodes", "[a]\n\nglwo = 3", 3, "unknown field `glwo`"),
        ("nodes", "[a]\r\ntiles = [{ tint = true }]", 2, "unknown field `tint`"),
        ("nodes", "[a]\nlike = ['b']", 2, "nothing earlier is called `b`"),
        ("nodes", "[dirt]\n['loam:dirt']", 2, "defined twice"),
        ("nodes", "\n['My Node']", 2, "a-z, 0-9"),
        ("nodes", "[dirt]\ntiles = [\n'dirt.png',\n'drit.png']", 4, "the texture `drit.png`"),
        ("nodes", "\n[ruby]", 2, "the texture `ruby.png`"),
        ("nodes", "[dirt]\nsounds = 'jelly'", 2, "the sound `step_jelly`"),
        ("nodes", "[dirt]\nglow = 15", 1, "brighter than 14"),
        ("items", "[apple]\nplaces = 'tree'", 2, "no node is called `tree`"),
        ("items", "[apple]\nuse_seconds = nan", 1, "from 0 to 3600"),
        ("items", "\n\n[pear]", 3, "the texture `pear.png`"),
        ("recipes", "[bow]\nrows = [\n'stick',\n'twine']", 4, "no item is called `twine`"),
        ("recipes", "[bow]\nrows = ['stick',\n'. stick']", 3, "must have 1 cells"),
        ("recipes", "[bow]\nrows = ['. . . stick']", 1, "3x3"),
        ("recipes", "[bow]\nparts = ['#twigs']", 2, "the group `twigs`"),
        ("recipes", "[bow]\ncount = 2\nparts = ['stick']", 1, "holds only 1"),
        ("recipes", "[bow]", 1, "either `rows` or `parts`"),
        ("smelting", "dirt = 'brick'\nmud = 'pie'", 2, "no item is called `pie`"),
        ("drops", "dirt = [\n{ item = 'worm' }]", 2, "no item is called `worm`"),
        ("drops", "dirt = [{ item = 'bone', count = [3, 1] }]", 1, "[low, high]"),
        ("drops", "\ndrit = []", 2, "no node or creature"),
        ("land", "\nstone = 'loam:cheese'", 2, "\"loam:cheese\""),
        ("land", &format!("{ore}{}", ore.replace("dirt", "tin")), 6, "\"loam:tin\""),
        ("land", &format!("{ore}{}", ore.replace("1, 2", "1, 99")), 5, "radius"),
        ("land", &format!("\n{room}layers = ['.. .']"), 6, "2 rows of 2"),
        ("land", &format!("{room}layers = ['.']\nbiomes = ['moon']"), 6, "\"moon\""),
        ("nodes", "[dirt]\nbehaviour = 'dance'", 2, "unknown variant `dance`"),
        ("nodes", "[chest]\nloot = 'moon'", 2, "no list of drops is called `loot:moon`"),
        ("creatures", "\n[yeti]\nbehaviour = 'melee'", 2, "no model is called `loam:yeti`"),
        ("creatures", "[yeti]\nmodel = 'folk'\ntexture = 'brute.png'", 1, "needs a `behaviour`"),
        ("creatures", "[boat]\nlike = ['tusker']", 1, "another entity"),
        ("creatures", "[float]\nlike = ['tusker']", 1, "another entity"),
        ("creatures", "[tusker]\ntexture = 'pig.png'", 2, "the texture `pig.png`"),
        ("creatures", "[tusker]\nfood = 'pie'", 2, "no item is called `pie`"),
        ("creatures", "[tusker]\nspawns_on = ['moo*']\nspeed = nan", 1, "from 0 to 20"),
        ("creatures", "[tusker]\nspawns_on = ['zoo*']", 2, "no node is called `zoo*`"),
        ("creatures", "[tusker]\nsize = [1, 0]", 1, "from 0.1 to 4"),
        ("creatures", "[tusker]\nhealth = 0", 1, "has no health"),
        ("models", "name = 'a'\ntexture_size = [1, 1]\n[[bones]]\nparent = 'b'", 4, "bone"),
    ] {
        let file = format!("p/content/{kind}/a.toml");
        let error = load(&[(&file, text.as_bytes())]).map(drop).expect_err(text);
        assert!(error.starts_with(&format!("{file}:{line}: ")) && error.contains(words), "{error}");
    }
}

#[test]
fn unusable_files_are_named() {
    for (file, bytes, rest) in [
        ("p/content/nodes/a.toml", &b"\n# caf\xe9"[..], "/a.toml:2: the file must be UTF-8"),
        ("p/content/nodes/a.toml", &vec![b'\n'; 2 << 20], "/a.toml: the file is larger than"),
        ("p/content/node/a.toml", b"", "p/content/node: `content` holds only"),
        ("p/locale/en.ftl", b"a = A\nb B\n", "p/locale/en.ftl:2: "),
        ("p/textures/a.png", b"GIF89a", "p/textures/a.png: the file is not in the PNG format"),
    ] {
        let error = load(&[(file, bytes)]).map(drop).unwrap_err();
        assert!(error.contains(rest), "{error}");
    }
}

#[test]
fn what_is_misplaced_or_cannot_be_decoded_is_named() {
    let picture = &*CATALOG.media["diamond.png"];
    // An Opus stream's first page.
    let opus = b"OggS\0\x02\0\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\x01\x13OpusHead\x01\x01\0\0\x80\xbb\0\0\0\0\0";
    let named: [(&str, &[u8]); 8] = [
        ("gems.zip", b"PK"),
        ("a/a/content/nodes/x.toml", b""),
        ("b/nodes/x.toml", b""),
        ("c/Textures/x.png", picture),
        ("d/textures/blocks/x.png", picture),
        ("e/content/nodes/x.toml.txt", b""),
        ("f/textures/cut.png", &picture[..picture.len() / 2]),
        ("g/sounds/x.ogg", opus),
    ];
    for file in named {
        let warnings =
            load(&[file, ("z/README.md", b""), ("z/textures/fine.png", picture)]).unwrap().warnings;
        let site = warnings[0].split_once(": ").unwrap().0;
        assert!(
            warnings.len() == 1 && file.0.contains(site.rsplit('/').next().unwrap()),
            "{warnings:?}"
        );
    }
}

/// The error for an unknown key or value lists the known ones, so a new one shows here by itself.
#[test]
fn the_manual_lists_every_key_and_value() {
    let page = include_str!("../../../../docs/packs.md");
    let node = |keys: &str| ("nodes", format!("[dirt]\n{keys}"));
    let creature = |keys: &str| ("creatures", format!("[tusker]\n{keys}"));
    let file = |kind, text: &str| (kind, text.to_owned());
    let sections = [
        (
            "Nodes",
            vec![
                node("zz = 0"),
                node("shape = 'zz'"),
                node("shape.mounted.zz = 0"),
                node("shape.connected.zz = 0"),
                node("tiles = [{ zz = 0 }]"),
                node("tiles = [{ animation.zz = 0 }]"),
                node("blend = 'zz'"),
                node("waving = 'zz'"),
                node("param2 = 'zz'"),
                node("placement = 'zz'"),
                node("light = 'zz'"),
                node("terminals = 'zz'"),
                node("rail.zz = 0"),
                node("rail.course = 'zz'"),
                node("rail.drive = 'zz'"),
                node("liquid.zz = 0"),
                node("palette.zz = 0"),
                node("footing.zz = 0"),
                node("tiles = [{ colouring = 'zz' }]"),
            ],
        ),
        ("Node behaviours", vec![node("behaviour = 'zz'")]),
        ("Items", vec![file("items", "[apple]\nzz = 0")]),
        ("Recipes and smelting", vec![file("recipes", "[bow]\nzz = 0")]),
        ("Drops", vec![file("drops", "dirt = [{ zz = 0 }]")]),
        (
            "Creatures",
            vec![creature("zz = 0"), creature("behaviour = 'zz'"), creature("dimension = 'zz'")],
        ),
        (
            "Land",
            [
                "zz = 0",
                "biomes = [{ zz = 0 }]",
                "ores = [{ zz = 0 }]",
                "decorations = [{ zz = 0 }]",
                "decorations = [{ form = 'zz' }]",
                "decorations = [{ site = 'zz' }]",
                "structures = [{ zz = 0 }]",
                "caves.zz = 0",
                "caves.fixtures = [{ zz = 0 }]",
                "clearings.zz = 0",
            ]
            .map(|text| file("land", text))
            .into(),
        ),
        (
            "Enchantments, effects and brews",
            ["enchantments", "effects", "brewing"].map(|kind| file(kind, "a.zz = 0")).into(),
        ),
        ("Trades", vec![file("trades", "a = [{ zz = 0 }]")]),
        ("Advancements", vec![file("advancements", "a.zz = 0")]),
        (
            "Sites",
            [
                "a.zz = 0",
                "a.ground = 'zz'",
                "a.legend.a.zz = 0",
                "a.pieces = [{ zz = 0 }]",
                "a.pieces = [{ role = 'zz' }]",
            ]
            .map(|text| file("sites", text))
            .into(),
        ),
        (
            "Models",
            [
                "zz = 0",
                "bones = [{ zz = 0 }]",
                "bones = [{ boxes = [{ zz = 0 }] }]",
                "clips = [{ zz = 0 }]",
                "clips = [{ tracks = [{ zz = 0 }] }]",
            ]
            .map(|text| file("models", text))
            .into(),
        ),
    ];
    let quoted = |text: &str| -> BTreeSet<String> {
        let words = text.split('`').skip(1).step_by(2);
        let words = words.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.map(str::to_owned).collect()
    };
    for (title, probes) in sections {
        let section = page.split("\n## ").find(|it| it.lines().next() == Some(title)).expect(title);
        let tables = String::from_iter(section.lines().filter(|line| line.starts_with('|')));
        let listed = quoted(&tables);
        for (kind, text) in probes {
            let error = load(&[(&format!("p/content/{kind}/a.toml"), text.as_bytes())])
                .map(drop)
                .expect_err(&text);
            let (_, known) = error.split_once("zz").expect(&error);
            let known = match known.split_once("available keys: ") {
                Some((_, keys)) => keys.split(", ").map(str::to_owned).collect(),
                None => quoted(known.trim_start_matches('`')),
            };
            let missing = Vec::from_iter(known.difference(&listed));
            assert!(!known.is_empty() && missing.is_empty(), "{title} lacks {missing:?}: {error}");
        }
    }
}

#[test]
fn a_node_can_have_a_mesh_a_palette_and_a_footing() {
    let node = br#"["gems:ramp"]
mesh = "ramp.OBJ"
tiles = [{ texture = "stone.png", colouring = "whole" }]
palette = { texture = "diamond.png", shift = 0, item_colour = [255, 0, 0] }
selection.boxes = [[0, 0, 0, 16, 8, 16]]
footing.bounce = 80"#;
    let with = |mesh: &[u8]| {
        load(&[("gems/content/nodes/ramp.toml", node), ("gems/meshes/ramp.obj", mesh)])
    };
    let catalog = with(b"v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n").unwrap();
    let def = catalog.nodes.iter().find(|def| def.name == "gems:ramp").unwrap();
    assert!(format!("{:?}", def.shape).contains("ramp.obj") && def.selection.is_some());
    assert_eq!(
        (def.footing.unwrap().bounce, def.palette.as_ref().unwrap().item_colour),
        (80, [255, 0, 0])
    );
    assert_eq!(loam_media::Mesh::decode(&catalog.media["ramp.obj"]).unwrap().vertices.len(), 3);
    assert!(with(b"f 1 2 3").err().unwrap().starts_with("gems/meshes/ramp.obj"));
    let missing = load(&[("gems/content/nodes/ramp.toml", node)]).err().unwrap();
    assert!(missing.contains("no pack has the mesh `ramp.OBJ`"), "{missing}");
}
