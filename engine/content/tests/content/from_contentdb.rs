use std::{ops::ControlFlow, sync::Mutex};

use anyhow::Result;
use loam_content::{ContentDb, Installer, Kind, Plan, Step, Unmet};

use crate::{
    rig::{Rig, UNWATCHED, assert_fails, zip_of},
    server::{Fault, Hosted, Server},
};

fn plan(rig: &Rig, server: &Server, name: &str) -> Result<Plan> {
    Plan::to_install(name, &rig.library(), &server.client, UNWATCHED)
}

fn run(rig: &Rig, server: &Server, plan: Result<Plan>) -> Result<Vec<String>> {
    let installed = rig.installer().install_plan(&plan?, &server.client)?;
    Ok(installed.into_iter().map(|it| it.name).collect())
}

fn install(rig: &Rig, server: &Server, name: &str) -> Result<Vec<String>> {
    run(rig, server, plan(rig, server, name))
}

fn update(rig: &Rig, server: &Server) -> Result<Vec<String>> {
    run(rig, server, Plan::to_update(&rig.library(), &server.client, UNWATCHED))
}

fn second_release(name: &'static str, depends: &[&'static str]) -> Hosted {
    Hosted { release: 2, zip: zip_of(&[("init.lua", "second")]), ..Hosted::a_mod(name, depends) }
}

#[test]
fn a_search_gives_plain_text_and_licences_and_leaves_out_unsafe_names() {
    let server = Server::start(vec![
        Hosted { title: "\u{1b}[2Jsalt & 村", ..Hosted::a_mod("salt", &[]) },
        Hosted { title: "salt & 村 HD", kind: "txp", ..Hosted::a_mod("salt_hd", &[]) },
        Hosted { title: "salt & 村", ..Hosted::a_mod("../up", &[]) },
        Hosted { title: "salt & 村", kind: "future", ..Hosted::a_mod("other", &[]) },
        Hosted::a_mod("salt_only", &[]),
    ]);
    assert_eq!(server.state().requests, [""; 0]);
    let found = server.client.search("salt & 村", None, UNWATCHED).unwrap();
    let shown = found.iter().map(|it| (&*it.title, &*it.description, it.licence.as_deref()));
    assert_eq!(
        Vec::from_iter(shown),
        [
            ("[2Jsalt & 村", "Two lines", Some("MIT, CC0-1.0")),
            ("salt & 村 HD", "Two lines", Some("CC0-1.0"))
        ]
    );
    assert_eq!(server.client.search("", Some(Kind::TexturePack), UNWATCHED).unwrap().len(), 1);
}

#[test]
fn an_install_brings_what_is_needed_and_not_there_yet() {
    let rig = Rig::new();
    rig.write("luanti/mods/rope/init.lua", "");
    for (game, mods) in [("plain", &["default", "dye"][..]), ("other", &["wire"])] {
        rig.write(&format!("luanti/games/{game}/game.conf"), "");
        mods.iter()
            .for_each(|it| _ = rig.write(&format!("luanti/games/{game}/mods/{it}/init.lua"), ""));
    }
    let server = Server::start(vec![
        Hosted::a_mod("mill", &["default", "dye", "rope", "wire", "core_of_a_game", "lost"]),
        Hosted { provides: vec!["wire"], ..Hosted::a_mod("wire_fork", &[]) },
        Hosted::a_mod("wire", &["mill", "copper"]),
        Hosted { provides: vec!["copper"], ..Hosted::a_mod("metals", &[]) },
        Hosted::a_mod("rope", &[]),
        Hosted::a_mod("dye", &[]),
        Hosted { kind: "game", provides: vec!["core_of_a_game"], ..Hosted::a_mod("big", &[]) },
    ]);
    let unmet =
        |name: &str, game: Option<&str>| Unmet { name: name.into(), game: game.map(Into::into) };
    assert_eq!(
        plan(&rig, &server, "mill").unwrap().unmet,
        [unmet("core_of_a_game", Some("big")), unmet("lost", None)]
    );
    assert_eq!(install(&rig, &server, "ann lee/Mill").unwrap(), ["mill", "wire", "metals"]);
    let library = rig.library();
    let mill = library.packages.iter().find(|it| it.name == "mill").unwrap();
    assert_eq!((&*mill.author, mill.licence.as_deref()), ("Ann Lee", Some("MIT, CC0-1.0")));
}

#[test]
fn a_name_must_mean_one_package_and_not_displace_another() {
    let (rig, first) = (Rig::new(), Hosted::a_mod("salt", &[]));
    let server = Server::start(vec![first.clone(), Hosted { author: "bo", ..first }]);
    assert_fails(install(&rig, &server, "pepper"), "no package named \"pepper\"");
    assert_fails(install(&rig, &server, "salt"), "one of Ann Lee/salt, bo/salt");
    install(&rig, &server, "bo/salt").unwrap();
    assert_fails(install(&rig, &server, "Ann Lee/salt"), "remove that first");
    assert_fails(ContentDb::new("content.example"), "no address");
}

#[test]
fn an_update_takes_newer_releases_with_their_new_needs_and_follows_a_renaming() {
    let rig = Rig::new();
    let server = Server::start(vec![Hosted::a_mod("salt", &[]), Hosted::a_mod("still", &[])]);
    assert_eq!(update(&rig, &server).unwrap(), [""; 0]);
    assert_eq!(server.state().requests, [""; 0]);
    install(&rig, &server, "salt").and_then(|_| install(&rig, &server, "still")).unwrap();
    server.state().packages[0] =
        Hosted { aliases: vec!["Ann Lee/salt"], ..second_release("sea_salt", &["sea"]) };
    server.state().packages.push(Hosted::a_mod("sea", &[]));
    assert_eq!(update(&rig, &server).unwrap(), ["salt", "sea"]);
    assert_eq!(rig.read("data/mods/salt/init.lua"), "second");
    assert!(!rig.path("data/mods/salt/mod.conf").exists());
    assert_eq!(update(&rig, &server).unwrap(), [""; 0]);
}

#[test]
fn whatever_fails_in_an_update_the_old_version_stays_whole() {
    let (rig, server) = (Rig::new(), Server::start(vec![Hosted::a_mod("salt", &[])]));
    install(&rig, &server, "salt").unwrap();
    let before = rig.files();
    server.state().packages = vec![second_release("salt", &["sea"]), Hosted::a_mod("sea", &[])];
    let refusal = r#"{"success": false, "error": "Come\u001b back later"}"#;
    for (path, fault, cause) in [
        ("/api/", Fault::Status(503, refusal), "503 Service Unavailable: Come back later"),
        ("/api/", Fault::Status(200, "<html>"), "does not answer as ContentDB does"),
        ("/api/", Fault::Cut, "broke off"),
        ("/dependencies/", Fault::Status(500, "<html>"), "answers 500"),
        ("/download/", Fault::RedirectLoop, "too many redirects"),
        ("sea.zip", Fault::Status(404, ""), "Ann Lee/sea: "),
        ("sea.zip", Fault::Cut, "the download stopped after"),
        ("sea.zip", Fault::CutQuietly, "not all of one"),
    ] {
        server.state().fault = Some((path, fault));
        assert_fails(update(&rig, &server), cause);
        assert_eq!((&rig.files(), &*rig.read("data/mods/salt/init.lua")), (&before, "first"));
    }
    server.state().fault = None;
    server.state().packages[1].zip = zip_of(&[("game.conf", "")]);
    assert_fails(update(&rig, &server), "is a game, and not a mod");
    assert_eq!(rig.files(), before);
}

#[test]
fn progress_is_told_and_a_cancel_at_any_step_changes_nothing() {
    let (rig, server) = (Rig::new(), Server::start(vec![Hosted::a_mod("salt", &[])]));
    let (plan, length) =
        (plan(&rig, &server, "salt").unwrap(), server.state().packages[0].zip.len());
    for allowed in 0.. {
        let steps = Mutex::new(Vec::new());
        let progress = &|step: Step<'_>| {
            let mut steps = steps.lock().unwrap();
            steps.push(format!("{step:?}"));
            if steps.len() > allowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = Installer { data: &rig.data, progress }.install_plan(&plan, &server.client);
        if outcome.is_ok() {
            let steps = steps.into_inner().unwrap().concat();
            assert!(steps.contains(&format!("done: {length}, total: Some({length})")), "{steps}");
            assert!(steps.contains("Unpacking"));
            break;
        }
        assert_fails(outcome, "cancelled");
        assert_eq!(rig.files(), [""; 0]);
    }
}
