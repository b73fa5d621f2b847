//! An import opens nothing that was shut.

use std::fs;

use loam_luanti::Import;
use loam_mapgen::Terrain;
use loam_protocol::Privileges;
use loam_store::{Account, AccountStore, Sanction, Store, Table};
use tempfile::TempDir;

use crate::{
    import,
    old_world::{Layout, block, write_world},
    plan,
};

#[test]
fn areas_and_bans_come_over_in_each_spelling_and_nobody_gains_a_privilege() {
    let corner = |x| format!(r#"{{"x":{x}.0,"y":0.0,"z":-2.0}}"#);
    let json = format!(
        r#"[null,{{"owner":"Cy","pos1":{0},"pos2":{1}}},{{"owner":"Di","open":true,"pos1":{0},"pos2":{1}}}]"#,
        corner(1),
        corner(9)
    );
    let spellings = [
        (
            &*json,
            r#"{"entries":[{"names":{"Eve":true,"192.0.2.9":true},"banned":true,"expires":4e9},{"names":{"Al":true}}]}"#,
        ),
        (
            r#"return {nil, {["owner"] = "Cy", ["name"] = "a \"}\" b", ["pos1"] = {["x"] = 1, ["y"] = 0, ["z"] = -2}, ["pos2"] = {["x"] = 9, ["y"] = 0, ["z"] = -2}}}"#,
            "return {\r\n\t[1] = {\n\t\t[\"names\"] = {[\"Eve\"] = true, [\"192.0.2.9\"] = true,},\n[\"banned\"] = true, [\"expires\"] = 4000000000,},\n[\"timestamp\"] = 5,\n}",
        ),
        (
            r#"local _={};_[1]="owner";_[2]={};_[2].x=1;_[2]["y"]=0;_[2].z=-2;return {{[_[1]]="Cy",pos1=_[2],pos2={x=9,y=0,z=-2}}}"#,
            r#"return {{names={Eve=true,["192.0.2.9"]=true},banned=true,expires=4e+09}}"#,
        ),
    ];
    for (areas, xban) in spellings {
        let dir = TempDir::new().unwrap();
        let [src, dest, data] = ["old", "new", "data"].map(|it| dir.path().join(it));
        write_world(&src, Layout::Packed, &[]).unwrap();
        let auth = "bob:x:interact,give,protection_bypass,kick:0";
        for (file, text) in [
            ("areas.dat", areas),
            ("xban.db", xban),
            ("ipban.txt", "192.0.2.1|Mal\r\n"),
            ("auth.txt", auth),
        ] {
            fs::write(src.join(file), text).unwrap();
        }
        let report = Import { data: Some(&data), ..plan(&src, &dest) }.run().unwrap();
        assert!(
            report.to_string().contains("no longer has kick, protection_bypass, give"),
            "{report}"
        );

        let rows = Store::open_to_read(&dest).unwrap().read_state().unwrap().rows;
        let closed =
            loam_sim::ProtectedRegion::stored_in(&rows).filter(|it| it.flags == Default::default());
        let areas = closed.map(|it| (it.owners[0].to_string(), it.area.node_count()));
        assert_eq!(Vec::from_iter(areas), [("Cy".to_owned(), 9)]);
        let account_store = AccountStore::open(&data.join("accounts")).unwrap();
        let bans = account_store.read::<Sanction>(Table::Bans).unwrap();
        let bans =
            Vec::from_iter(bans.iter().map(|(name, it)| (name.as_str(), it.until_s.is_some())));
        assert_eq!(
            bans,
            [("192.0.2.1", false), ("192.0.2.9", true), ("eve", true), ("mal", false)]
        );
        let accounts = account_store.read::<Account>(Table::Accounts).unwrap();
        // An open area has an owner too.
        let names = Vec::from_iter(accounts.keys().filter(|&it| it != "di"));
        assert_eq!(names, ["ada", "bob", "cy", "eve", "mal"]);
        assert_eq!(accounts["bob"].privileges, Privileges::PLAY | Privileges::ROOMS);

        let doubling = (1..40).map(|it| format!("_[{}]={{_[{it}],_[{it}]}};", it + 1));
        fs::write(
            src.join("areas.dat"),
            format!("local _={{}};_[1]=1;{}return _[40]", String::from_iter(doubling)),
        )
        .unwrap();
        assert!(
            import(&src, &dir.path().join("other")).unwrap_err().to_string().contains("areas.dat")
        );
    }
}

#[test]
fn a_void_stays_void_with_its_spawn_on_what_was_built_and_odd_noise_is_reported() {
    let dir = TempDir::new().unwrap();
    let (src, dest) = (dir.path().join("old"), dir.path().join("new"));
    write_world(&src, Layout::Packed, &[([20, -13, 0], block(29))]).unwrap();
    let meta = "mg_name = singlenode\nmg_biome_np_heat = {\nflags = absvalue\nlacunarity = 3\n}\n";
    fs::write(src.join("map_meta.txt"), meta).unwrap();
    let report = import(&src, &dest).unwrap().to_string();
    assert!(
        ["flags", "lacunarity"]
            .iter()
            .all(|it| report.contains(&format!("the {it} of mg_biome_np_heat"))),
        "{report}"
    );
    let store = Store::open_to_read(&dest).unwrap();
    assert_eq!(store.config().generator.params.terrain, Terrain::Void);
    assert_eq!(
        store.read_state().unwrap().spawn.unwrap().position.to_array(),
        [321.0, -206.5, 0.0]
    );
}
