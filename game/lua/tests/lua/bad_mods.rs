//! Mods that fail, hang, or reach for what is not theirs.

use loam_net::PretendNetwork;

use crate::rig::{Rig, folder, open_host, write};

fn refusal(code: &str) -> String {
    let dir = folder(code, "loam_callback_seconds = 1", &[]);
    let cause =
        open_host(dir.path(), &PretendNetwork::new(1)).err().expect("the world does not open");
    assert!(!dir.path().join("world/world.toml").exists());
    cause
}

#[test]
fn an_error_at_loading_names_the_mod_the_file_and_the_line() {
    for code in [
        "\nlocal x = = 1",
        "\nerror('no')",
        "\ncore.register_node('other:x', {})",
        "\nwhile true do end",
        "\nItemStack(true)",
    ] {
        let cause = refusal(code);
        assert!(
            cause.contains("mod test") && cause.contains("test/init.lua:2:"),
            "{code}: {cause}"
        );
        assert!(!cause.contains("\tloam:") && !cause.contains("xpcall"), "{code}: {cause}");
    }
}

#[test]
fn an_error_in_play_stops_only_its_own_callback() {
    let mut rig = Rig::new(
        "steps = 0 core.register_globalstep(function() error('no') end) core.register_globalstep(function() steps = steps + 1 end)",
    );
    let before: u32 = rig.eval("steps").parse().unwrap();
    rig.run(5);
    assert!(rig.eval("steps").parse::<u32>().unwrap() >= before + 5);
}

#[test]
fn an_endless_loop_is_stopped_however_it_is_wrapped() {
    let mut rig = Rig::open(folder("", "loam_callback_seconds = 1", &[]));
    for code in [
        "local n = 0 while true do n = n + 1 end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(function() while true do end end, function() while true do end end) end",
        "coroutine.wrap(function() while true do end end)()",
        "while true do core.dig_node(V(0, 8, 0)) core.set_node(V(0, 8, 0), {name = 'default:stone'}) core.clear_objects() end",
    ] {
        assert!(rig.command(&format!("lua {code}")).starts_with("error"), "{code}");
        // The command is a new function each time, or it would be barred after three.
        rig.lua("local old = core.chatcommands.lua.func core.chatcommands.lua.func = function(...) return old(...) end");
    }
}

#[test]
fn a_failing_callback_makes_no_item_and_loses_no_entity() {
    let code = "local function fail() error('no') end
        core.register_node('test:bad', {groups = {dig_immediate = 3}, on_construct = fail, after_place_node = fail, on_destruct = fail})
        core.register_entity('test:box', {get_staticdata = function(self) return self.load end,
            on_activate = function(self, data) assert(not core.settings:get('broken')) self.load, box = data, self end})";
    let mut rig = Rig::new(code);
    rig.join("ann");
    rig.command("give ann test:bad");
    rig.run(4);
    rig.click_on([2.0, 8.5, 0.0]);
    assert_eq!((rig.name_at([2, 9, 0]), rig.count("test:bad")), ("test:bad".to_owned(), 0));
    rig.dig([2, 9, 0]);
    assert_eq!((rig.name_at([2, 9, 0]), rig.count("test:bad")), ("air".to_owned(), 1));

    rig.lua("core.add_entity(V(3, 10, 3), 'test:box', 'gold')");
    let dir = rig.close();
    write(&dir.path().join("world/luanti/minetest.conf"), "broken = yes");
    let dir = Rig::open(dir).close();
    write(&dir.path().join("world/luanti/minetest.conf"), "");
    assert_eq!(Rig::open(dir).eval("box.load"), "gold");
}

#[test]
fn a_mod_can_bound_the_program_of_a_player() {
    let code = "local program = loadstring('while true do end') jit.off(program, true)
        debug.sethook(function() debug.sethook() error('enough', 0) end, '', 1000)
        return select(2, pcall(program))";
    assert_eq!(Rig::new("").lua(code), "enough");
}

#[test]
fn memory_is_capped() {
    let mut rig = Rig::open(folder("", "loam_memory_mib = 200", &[]));
    let reply =
        rig.command("lua local all = {} for i = 1, 1e9 do all[i] = ('x'):rep(1e6) .. i end");
    assert!(reply.contains("not enough memory"), "{reply}");
    assert_eq!(rig.eval("1 + 1"), "2");
    assert_eq!(rig.eval("core.write_json({{[2 ^ 23] = 1}, {[2 ^ 23] = 1}})"), "nil");
    // Even when the mod keeps it.
    rig.command("lua kept = {} for i = 1, 1e9 do kept[i] = ('x'):rep(1e4) .. i end");
    rig.run(2);
    assert_eq!(rig.eval("#('x'):rep(1e6)"), "1000000");
}

#[test]
fn no_mod_leaves_its_folders_or_loads_other_code_than_text() {
    let dir = folder("W, M = core.get_worldpath(), core.get_modpath('test')", "", &[]);
    write(&dir.path().join("secret.txt"), "return 1");
    #[cfg(unix)]
    std::os::unix::fs::symlink(dir.path(), dir.path().join("world/luanti/out")).unwrap();
    let mut rig = Rig::open(dir);
    assert_eq!(
        rig.eval("core.safe_file_write(W .. '/own.txt', 'x') and io.open(M .. '/init.lua') ~= nil"),
        "true"
    );
    for attempt in [
        "io.open(W .. '/../../secret.txt')",
        "io.open(W .. '/out/secret.txt')",
        "io.open(W .. '/../world.toml', 'w')",
        "io.open(M .. '/init.lua', 'a')",
        "io.open(W .. '/minetest.conf', 'w')",
        "io.lines(W .. '/out/secret.txt')",
        "dofile(W .. '/out/secret.txt')",
        "os.remove(W .. '/out/secret.txt')",
        "os.rename(W .. '/own.txt', W .. '/out/own.txt')",
        "core.get_dir_list(W .. '/..')",
        "core.rmdir(W .. '/../db', true)",
        "Settings(W .. '/out/secret.txt')",
        "loadstring(string.dump(function() end))",
        "require('ffi')",
        "io.open(M .. '/init.lua').__gc or getmetatable(io.open(M .. '/init.lua')).__gc",
        "getfenv(core.get_node).ffi",
        "setfenv(core.get_node, {})",
        "package.loaded or package.loadlib or os.execute or io.popen or debug.getupvalue or debug.getregistry or os.getenv('PATH')",
    ] {
        assert_eq!(rig.lua(&format!("local is_done, got = pcall(function() return {attempt} end) return is_done and got or false")), "false", "{attempt}");
    }
}

#[test]
fn a_profile_names_the_costly_mod_and_callback() {
    let mut rig = Rig::new(
        "core.register_globalstep(function() for i = 1, 1e4 do core.serialize({i}) end end)",
    );
    rig.command("profile start");
    rig.run(5);
    let report =
        rig.command(&format!("profile stop {}", rig.dir.path().join("trace.json").display()));
    assert!(report.contains("test globalstep"), "{report}");
}
