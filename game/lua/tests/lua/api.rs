//! Runs `api.lua`, whose values are those that Luanti 5.15 gives.

use crate::rig::Rig;

#[test]
fn the_api_answers_as_luanti_does() {
    let mut rig = Rig::new(include_str!("api.lua"));
    rig.lua("start()");
    rig.until("all cases have ended", 20_000, |rig| rig.eval("unfinished") == "0");
    assert_eq!(rig.eval("table.concat(failures, ' | ')"), "");
}
