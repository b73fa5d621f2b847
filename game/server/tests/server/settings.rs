use std::fs;

use crate::{Running, refused, server};

#[test]
fn a_fault_in_the_file_is_given_its_line_and_a_suggestion() {
    let cases: [(&[u8], &str); 9] = [
        (b"\nplayer_max = 5", "line 2: unknown key `player_max`; did you mean `players_max`?"),
        (b"rate = 5", "line 1: unknown key `rate`; did you mean `rate`, under [tick]?"),
        (b"[tick]\n\nmotd = ''", "line 3: unknown key `tick.motd`; did you mean `motd`, above"),
        (b"[acounts]\nguests = 'all'", "line 1: unknown key `acounts`; did you mean `accounts`?"),
        (b"zzz = 1", "line 1: unknown key `zzz`\n"),
        (
            b"# a\r\n\r\nport = 70000",
            "line 3: port: invalid value: integer `70000`, expected a whole",
        ),
        (b"[map]\n[tick]\nfrozen = true\nRate = 0", "line 4: tick.rate must be from 1 to 10000"),
        (b"port = 1\nmotd = hello", "line 2: "),
        (b"\xff\xfep\0", "server.toml: it is not UTF-8"),
    ];
    for (text, cause) in cases {
        let dir = crate::Scratch::new();
        fs::write(dir.path().join("server.toml"), text).unwrap();
        refused(&mut server(dir.path()), 1, cause);
    }
}

#[test]
fn the_first_start_writes_the_file_and_reload_applies_what_it_can() {
    let dir = crate::Scratch::new();
    let (world, file) =
        (dir.path().join("mundo é 世界"), dir.path().join("mundo é 世界.data/server.toml"));
    let mut running = Running::start(server(&world).args(["--set", "players_max=7"]));
    let first = fs::read_to_string(&file).unwrap();
    assert_eq!(running.ask("reload"), "reloaded; no setting has changed");

    let changes = [
        ("# motd = \"\"", "MOTD = \"Welcome\""),
        ("# players_max = 1000", "players_max = 9"),
        ("# rate = 20.0", "rate = 40"),
        ("# minutes = 30", "minutes = 5"),
        ("# port = 30100", "port = 31000"),
    ];
    let edited = changes.iter().fold(first, |text, (old, new)| text.replace(old, new));
    fs::write(&file, format!("\u{feff}{}", edited.replace('\n', "\r\n"))).unwrap();
    running.ask("tick freeze");
    assert_eq!(running.ask("reload"), "applied: motd, tick.rate");
    assert_eq!(running.next_reply(), "applied to worlds that open from now on: history.minutes");
    assert_eq!(running.next_reply(), "needs a restart: port");
    assert_eq!(running.ask("reload"), "needs a restart: port");

    for invalid in
        ["motd = 'Lost'\n[tick]\nrate = 0", "motd = 'Lost'\n[rooms]\nrotation = ['nowhere']"]
    {
        fs::write(&file, invalid).unwrap();
        assert!(running.ask("reload").starts_with("error: Nothing was changed: "));
    }
    assert_eq!(running.ask("motd"), "Welcome");
    assert!(running.ask("tick query").starts_with("rate 40 ticks a second, frozen"));

    drop(running);
    fs::write(&file, "motd = 'Mine'").unwrap();
    assert_eq!(Running::start(&mut server(&world)).ask("motd"), "Mine");
}
