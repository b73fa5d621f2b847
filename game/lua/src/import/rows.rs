//! Luanti's records, as the rows that `lua/` reads. Each kind is named with the module that reads it.

use loam_luanti::{Login, Records};
use loam_sim::Rows;

pub(super) fn of_records(records: &Records) -> Rows {
    let mut rows = Rows::default();
    // `server/storage`, to which an empty value is none.
    for entry in records.storage.iter().filter(|it| !it.value.is_empty()) {
        let key = [b"mod/", entry.mod_name.as_bytes(), b"/", &entry.key].concat();
        rows.set(&key, Some(&entry.value));
    }
    let mut set = |key: String, value: String| rows.set(key.as_bytes(), Some(value.as_bytes()));
    // `players/privileges`
    for login in &records.logins {
        set(format!("auth/{}", login.name.identity()), serialized(login));
    }
    // `players/sessions`
    for (name, address) in &records.bans {
        set(format!("ban/{name}"), address.clone());
    }
    // `map/modifiers`
    for (name, ticks) in &records.lbms {
        set(format!("lbm/{}", name.trim_start_matches(':')), ticks.to_string());
    }
    // `map/blocks`
    for (block, count) in &records.force_loaded {
        set(format!("forceload/{},{},{}", block.0.x, block.0.y, block.0.z), count.to_string());
    }
    // `server/clock`
    set("days".to_owned(), records.day_count.to_string());
    rows
}

/// As `core.deserialize` reads it.
fn serialized(login: &Login) -> String {
    let privileges =
        String::from_iter(login.privileges.iter().map(|it| format!("[{}]=true,", quoted(it))));
    let last = login.last_s.map_or("nil".to_owned(), |it| it.to_string());
    let name = quoted(login.name.as_str());
    format!("return {{name={name},privileges={{{privileges}}},last_login={last}}}")
}

fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || byte == b'_' {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}
