//! `content`, on files. The tests of `loam-content` cover servers.

use std::{fs, path::Path};

use tempfile::TempDir;

use crate::{command, fail, succeed};

#[test]
fn a_folder_is_installed_listed_and_removed() {
    let root = TempDir::new().unwrap();
    let (source, data) = (root.path().join("salt-main"), root.path().join("data"));
    fs::create_dir(&source).unwrap();
    fs::write(source.join("init.lua"), "").unwrap();
    let conf =
        "\u{feff}title = Sea \u{1b}[2Jsalt\r\nlicense = MIT\r\ndepends = a_\u{7}sea, loam\r\n";
    fs::write(source.join("mod.conf"), conf).unwrap();
    let content = |action: &str, args: &[&str]| {
        let mut command = command("content", Path::new(action), args);
        command.arg("--data").arg(&data);
        command
    };

    let installed = succeed(content("install", &[]).arg(&source), "");
    assert!(installed.starts_with("installed the mod salt [MIT]"), "{installed}");
    assert!(installed.ends_with("also needed: a_sea\n"), "{installed}");
    assert!(succeed(&mut content("list", &[]), "").contains("Sea [2Jsalt  [MIT]"));
    succeed(&mut content("remove", &["salt"]), "");
    fail(&mut content("remove", &["salt"]), "", 1, "\"salt\" is not installed");
    fail(&mut content("list", &["--from", "nowhere"]), "", 2, "no address");
    assert!(source.join("init.lua").exists() && !data.join("mods/salt").exists());
}
