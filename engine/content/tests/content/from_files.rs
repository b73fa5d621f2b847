use std::{fs, io::Cursor};

use loam_content::Kind;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::rig::{Rig, assert_fails, zip_of};

#[test]
fn a_package_is_found_and_named_however_it_is_wrapped() {
    let rig = Rig::new();
    for (file, files, place) in [
        ("Salt.zip", &[("init.lua", "")][..], "mods/salt"),
        ("a.zip", &[("sea-master/init.lua", ""), ("__MACOSX/x", ""), ("a.png", "")], "mods/sea"),
        (
            "b.zip",
            &[("x\\y\\init.lua", ""), ("x\\y\\mod.conf", "\u{feff}name = tin\r\n")],
            "mods/tin",
        ),
        ("c.zip", &[("wires-v1.2/modpack.txt", ""), ("wires-v1.2/red/init.lua", "")], "mods/wires"),
        ("d.zip", &[("My Game/game.conf", "name = A title")], "games/my_game"),
        ("柔和-32.zip", &[("blocks/a.png", ""), ("items/b.png", "")], "textures/柔和_32"),
        ("e.zip", &[("texture_pack.conf", "name = ../../up")], "textures/______up"),
    ] {
        assert_eq!(rig.install_zip(file, &zip_of(files)).unwrap().dir, rig.data.join(place));
    }
    assert_eq!(rig.library().packages.len(), 7);
    rig.write("data/mods/notes/mine.txt", "");
    assert_fails(rig.install_zip("notes.zip", &zip_of(&[("init.lua", "")])), "is in the way");
}

#[test]
fn a_bad_archive_writes_nothing_and_leaves_the_old_version() {
    let rig = Rig::new();
    rig.install_zip("salt.zip", &zip_of(&[("init.lua", "first")])).unwrap();
    let with = |name: &str| zip_of(&[("init.lua", "second"), (name, "x")]);
    let patched = |at: usize, value: u32| {
        let mut bytes = with("big");
        let entry = bytes.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
        bytes[entry + at..][..4].copy_from_slice(&value.to_le_bytes());
        bytes
    };
    let (checksum, size) = (16, 24);
    for (bytes, cause) in [
        (with("../../../../out"), "leads out"),
        (with("a\\..\\..\\out"), "leads out"),
        (with(rig.path("out").to_str().unwrap()), "leads out"),
        (with("C:/out"), "leads out"),
        (with("a\u{1b}[2J"), "no file can have this name"),
        (with(&"a/".repeat(40)), "nested more than 32 deep"),
        (with("init.lua/inner"), "init.lua/inner"),
        (patched(size, 3 << 30), "unpacks to more than 2048 MiB"),
        (patched(checksum, 7), "\"big\""),
        (with("cut")[..60].to_vec(), "not all of one"),
        (Vec::new(), "no zip"),
        (zip_of(&[("notes.txt", "")]), "no game, mod or texture pack"),
        (zip_of(&[("a/init.lua", ""), ("a/a.png", ""), ("b/init.lua", "")]), "no game, mod"),
        (zip_of(&[("init.lua", ""), ("mod.conf", "name = Salt")]), "salt: a mod's name has only"),
        (
            zip_of(&[("init.lua", ""), ("mod.conf", "name = \"hi\"")]),
            "\"hi\" in its mod.conf; leave",
        ),
    ] {
        assert_fails(rig.install_zip("salt.zip", &bytes), cause);
        assert_eq!(rig.files(), ["data/mods/salt/init.lua"], "{cause}");
        assert_eq!(rig.read("data/mods/salt/init.lua"), "first");
    }
}

#[test]
fn a_link_in_a_zip_is_no_link_once_installed() {
    let (rig, mut writer) = (Rig::new(), ZipWriter::new(Cursor::new(Vec::new())));
    writer.add_symlink("init.lua", "../../../out", SimpleFileOptions::default()).unwrap();
    let package = rig.install_zip("salt.zip", &writer.finish().unwrap().into_inner()).unwrap();
    assert!(package.dir.join("init.lua").symlink_metadata().unwrap().is_file());
}

#[test]
fn a_folder_is_copied_and_left_as_it_is() {
    let rig = Rig::new();
    rig.write("salt/init.lua", "");
    rig.write("salt/.git/HEAD", "");
    let package = rig.installer().install_path(&rig.path("salt")).unwrap();
    assert_eq!(rig.files(), ["data/mods/salt/init.lua", "salt/.git/HEAD", "salt/init.lua"]);
    assert_fails(rig.installer().install_path(&package.dir), "installed already");
    assert_fails(rig.installer().install_path(&rig.path("none")), "none: ");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(rig.write("secret", ""), rig.path("salt/a.png")).unwrap();
        assert_fails(rig.installer().install_path(&rig.path("salt")), "\"a.png\" is a link");
    }
    rig.write("init.lua", "");
    assert_fails(rig.installer().install_path(&rig.path("")), "it holds the folder");
}

#[test]
fn only_what_is_in_the_data_folder_is_removed() {
    let rig = Rig::new();
    for path in ["data/mods/salt/init.lua", "data/textures/salt/a.png", "luanti/mods/sea/init.lua"]
    {
        rig.write(path, "");
    }
    let remove = |name| rig.installer().remove(name, &rig.library());
    assert_fails(remove("sea"), "removes only what is in");
    assert_fails(remove("../../luanti"), "is not installed");
    assert_fails(remove("salt"), "one of mods/salt, textures/salt");
    assert_eq!(remove("textures/salt").unwrap().kind, Kind::TexturePack);
    remove("salt").unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(rig.path("luanti/mods/sea"), rig.path("data/mods/sea")).unwrap();
        remove("sea").unwrap();
    }
    assert_eq!(rig.files(), ["luanti/mods/sea/init.lua"]);
}

#[test]
fn a_package_that_a_killed_install_had_moved_aside_comes_back() {
    let rig = Rig::new();
    rig.write("data/.installing/old/mods/salt/init.lua", "");
    rig.write("data/.installing/new/mods/salt/half.lua", "");
    fs::create_dir(rig.path("data/mods")).unwrap();
    rig.install_zip("sea.zip", &zip_of(&[("init.lua", "")])).unwrap();
    assert_eq!(rig.files(), ["data/mods/salt/init.lua", "data/mods/sea/init.lua"]);
}

#[test]
fn a_package_that_the_user_has_changed_or_made_is_kept_when_it_is_replaced() {
    let rig = Rig::new();
    let install =
        || rig.install_zip("salt.zip", &zip_of(&[("salt/init.lua", "new")])).unwrap().predecessor;
    rig.write("data/mods/salt/init.lua", "by hand");
    assert_eq!(install(), Some(rig.path("data/replaced/mods/salt-1")));
    assert_eq!(install(), None);
    rig.write("data/mods/salt/mine.conf", "added");
    assert_eq!(install(), Some(rig.path("data/replaced/mods/salt-2")));
    let read =
        ["replaced/mods/salt-1/init.lua", "replaced/mods/salt-2/mine.conf", "mods/salt/init.lua"]
            .map(|it| rig.read(&format!("data/{it}")));
    assert_eq!(read, ["by hand", "added", "new"]);
}
