//! Writes Luanti's formats. Its text files have CRLF and a byte order mark.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use bytes::BufMut;
use rusqlite::{Connection, params};

pub(crate) const BOOK: &str = r#"default:book 1 7 "\u0001title\u0002\"\u00c3\u00a9\"\u0003""#;

const LEVELDB: &str = "backend = leveldb\nplayer_backend = leveldb\nauth_backend = leveldb\n";
const BELONGINGS: &str = "List main 2\nEmpty\nItem default:cobble 99\nend\nend\n";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Packed,
    Axes,
    /// With its blocks still in the log.
    Wal,
    LevelDb,
}

fn short(text: &[u8]) -> Vec<u8> {
    [&(text.len() as u16).to_be_bytes(), text].concat()
}

fn long(text: &[u8]) -> Vec<u8> {
    [&(text.len() as u32).to_be_bytes(), text].concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut stream = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    stream.write_all(bytes).and_then(|()| stream.finish()).expect("it is in memory")
}

/// Air, with a chest at 1,1,0 and a gizmo at 2,1,0, and a book that lies at the origin.
pub(crate) fn block(version: u8) -> Vec<u8> {
    let mut nodes = vec![0; 4 * 4096];
    (nodes[17 * 2 + 1], nodes[18 * 2 + 1], nodes[3 * 4096 + 17]) = (9, 1, 3);
    let is_new = version >= 28;
    let mut metadata = [
        &[1 + u8::from(is_new), 0, 1, 0, 17, 0, 0, 0, 1][..],
        &short(b"owner"),
        &long(&[0xff, b'a']),
    ]
    .concat();
    metadata.extend(is_new.then_some(0));
    metadata.extend(
        format!("List main 2\nWidth 0\nEmpty\nItem {BOOK}\nEndInventoryList\nEndInventory\n")
            .bytes(),
    );
    let state = format!("return {{age=1,itemstring={BOOK:?}}}");
    let item = [&[1][..], &short(b"__builtin:item"), &long(state.as_bytes())].concat();
    let objects = [&[0, 0, 1, 7][..], &[0; 12], &short(&item)].concat();
    let mut names = vec![0, 0, 0, 5, 0, 0, 3];
    for (id, name) in [(0, "air"), (9, "default:chest"), (1, "mod:gizmo")] {
        names.put_u16(id);
        names.extend(short(name.as_bytes()));
    }
    let timers = [10, 0, 1, 0, 17, 0, 0, 0x05, 0xdc, 0, 0, 0, 0];
    let flags = if version >= 27 { &[0, 0xff, 0xff][..] } else { &[0] };
    let body = match version {
        29 => zstd::encode_all(
            &[flags, &names, &[2, 2], &nodes, &metadata, &objects, &timers].concat()[..],
            3,
        )
        .expect("it is in memory"),
        _ => [flags, &[2, 2], &zlib(&nodes), &zlib(&metadata), &objects, &names, &timers].concat(),
    };
    [vec![version], body].concat()
}

pub(crate) fn write_world(
    dir: &Path,
    layout: Layout,
    blocks: &[([i32; 3], Vec<u8>)],
) -> Result<()> {
    let player =
        &*format!("name = Ada\nposition = (-15,35,200)\nhp = 17\nPlayerArgsEnd\n{BELONGINGS}");
    for (name, text) in [
        ("world.mt", if layout == Layout::LevelDb { LEVELDB } else { "backend = sqlite3\n" }),
        (
            "map_meta.txt",
            "seed = 18446744073709551615\nmg_name = v7\nmgv7_np_ridge = {\n\tseed = 3\n}\n[end_of_params]\n",
        ),
        ("env_meta.txt", "time_of_day = 6500\n\ngame_time = 10\nEnvArgsEnd\n"),
        ("auth.txt", "bob:#1#a#b:interact,shout:0\n"),
        ("players/Ada", player),
    ] {
        fs::create_dir_all(dir.join("players"))?;
        fs::write(dir.join(name), format!("\u{feff}{}", text.replace('\n', "\r\n")))?;
    }
    fs::create_dir(dir.join("mod"))?;
    fs::write(dir.join("mod/notes.txt"), "kept")?;
    let key =
        |[x, y, z]: [i32; 3]| i64::from(z) * (1 << 24) + i64::from(y) * (1 << 12) + i64::from(x);
    if layout == Layout::LevelDb {
        fs::remove_dir_all(dir.join("players"))?;
        fs::remove_file(dir.join("auth.txt"))?;
        let place = [-15.0_f32, 35.0, 200.0, 0.0, 0.0].map(f32::to_be_bytes).concat();
        let player =
            [&[1, 0, 17][..], &place, &[0, 10, 0, 0, 0, 0], BELONGINGS.as_bytes()].concat();
        let account = [&[1][..], &short(b"#1#a#b"), &[0, 1], &short(b"shout"), &[0; 8]].concat();
        for (folder, name, value) in [("players.db", "Ada", player), ("auth.db", "bob", account)] {
            let mut db = rusty_leveldb::DB::open(dir.join(folder), Default::default())?;
            db.put(name.as_bytes(), &value)?;
            db.close()?;
        }
        let small_tables = rusty_leveldb::Options {
            write_buffer_size: 8 << 10,
            max_file_size: 8 << 10,
            ..Default::default()
        };
        let mut db = rusty_leveldb::DB::open(dir.join("map.db"), small_tables)?;
        blocks.iter().try_for_each(|(pos, data)| db.put(key(*pos).to_string().as_bytes(), data))?;
        return Ok(db.close()?);
    }
    let db = Connection::open(dir.join("map.sqlite"))?;
    if layout == Layout::Wal {
        db.pragma_update(None, "journal_mode", "WAL")?;
        db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    }
    let columns = if layout == Layout::Axes { "x, y, z" } else { "pos" };
    db.execute_batch(&format!("BEGIN; CREATE TABLE blocks ({columns}, data)"))?;
    for (pos, data) in blocks {
        match layout {
            Layout::Axes => db.execute(
                "INSERT INTO blocks VALUES (?, ?, ?, ?)",
                params![pos[0], pos[1], pos[2], data],
            )?,
            _ => db.execute("INSERT INTO blocks VALUES (?, ?)", params![key(*pos), data])?,
        };
    }
    Ok(db.execute_batch("COMMIT")?)
}

pub(crate) fn files_under(path: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    if path.is_file() {
        return Ok([(path.to_owned(), fs::read(path)?)].into());
    }
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(path)? {
        files.extend(files_under(&entry?.path())?);
    }
    Ok(files)
}
