//! Where the players stood, and what they had.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use bytes::Buf;
use glam::DVec3;
use loam_items::Inventory;
use loam_physics::Look;
use loam_protocol::{PlayerName, Vitals};
use loam_sim::{Fields, PlayerRecord, SpawnPoint};
use loam_voxel::NodePos;
use rusqlite::Connection;

use crate::{
    Report,
    read::{
        binary::{long_bytes, short_bytes},
        inventory::{self, SLOTS_MAX},
        settings::{Settings, read_file},
        world::LuantiWorld,
    },
    target::Target,
};

struct LuantiPlayer {
    name: String,
    /// The position, in tenths of a node.
    position: [f64; 3],
    /// The yaw and the pitch are in degrees. The pitch grows downwards.
    yaw: f32,
    pitch: f32,
    vitals: Vitals,
    fields: Fields,
    inventory: Inventory,
}

/// Reads the players. One who cannot be read, or whose name differs from another's only in case, is
/// left out and reported.
pub(crate) fn read(
    source: &LuantiWorld,
    target: Target,
    report: &mut Report,
) -> Result<Vec<PlayerRecord>> {
    let old = match source.backend(
        "player_backend",
        &["files", "sqlite3", "leveldb"],
        "--migrate-players",
    )? {
        "files" => {
            let mut paths = Vec::from_iter(
                fs::read_dir(source.dir.join("players"))
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.path()),
            );
            paths.sort();
            paths
                .iter()
                .map(|path| from_file(path, target).with_context(|| format!("{path:?}")))
                .collect()
        }
        "leveldb" => {
            let one = |(name, value): (String, Vec<u8>)| {
                from_value(name.clone(), &value, target).with_context(|| format!("{name:?}"))
            };
            source.by_name("players.db")?.into_iter().map(one).collect()
        }
        _ => source
            .sqlite("players.sqlite".as_ref())?
            .map(|db| from_database(&db, target))
            .transpose()
            .context("players.sqlite")?
            .unwrap_or_default(),
    };
    let mut players = std::collections::BTreeMap::new();
    for player in old {
        let kept = player.and_then(|it| to_record(it, target)).and_then(|player| {
            ensure!(
                !players.contains_key(&player.name.identity()),
                "{} differs from another name only in case",
                player.name
            );
            players.insert(player.name.identity(), player);
            Ok(())
        });
        report.notes.extend(kept.err().map(|cause| format!("A player was left out: {cause:#}")));
    }
    Ok(players.into_values().collect())
}

fn to_record(old: LuantiPlayer, target: Target) -> Result<PlayerRecord> {
    let name: PlayerName =
        old.name.parse().ok().with_context(|| format!("{:?} is not a valid name", old.name))?;
    let position = DVec3::from(old.position) / 10.0;
    ensure!(
        position.is_finite() && NodePos::containing(position).is_in_world(),
        "{name} is outside the world"
    );
    let look = Look::new(old.yaw.to_radians(), -old.pitch.to_radians());
    let mut player = PlayerRecord::newcomer(name, SpawnPoint { position, look });
    for (list, slots) in old.inventory.lists() {
        match target {
            Target::StandIns => player.inventory.ensure_list(list, slots.len()),
            Target::Lua(_) => player.inventory.resize_list(list, slots.len()),
        }
        player.inventory.list_mut(list)[..slots.len()].clone_from_slice(slots);
    }
    let health_max = if target.is_lua() { u16::MAX } else { Vitals::FULL.health };
    let vitals = Vitals { health: old.vitals.health.min(health_max), ..old.vitals };
    Ok(PlayerRecord { vitals, fields: old.fields, ..player })
}

fn from_file(path: &Path, target: Target) -> Result<LuantiPlayer> {
    let bytes = read_file(path)?;
    let settings = Settings::parse(&String::from_utf8_lossy(&bytes));
    let attributes =
        settings.text("extended_attributes").and_then(|it| serde_json::from_str(it).ok());
    let attributes: std::collections::BTreeMap<String, String> = attributes.unwrap_or_default();
    let field = |(key, value): (String, String)| (target.field_key(key.as_bytes()), value.into());
    let mut fields = attributes.into_iter().map(field).collect();
    Ok(LuantiPlayer {
        name: settings.text("name").context("it has no name")?.to_owned(),
        position: settings.vector("position").context("it has no position")?,
        yaw: settings.number("yaw").unwrap_or(0.0),
        pitch: settings.number("pitch").unwrap_or(0.0),
        vitals: Vitals {
            health: settings.number("hp").unwrap_or(20),
            breath: settings.number("breath").unwrap_or(10),
        },
        // The inventory's reader ignores the lines before the inventory.
        inventory: inventory::read(&mut &bytes[..], target, &mut fields)?,
        fields,
    })
}

fn from_value(name: String, mut bytes: &[u8], target: Target) -> Result<LuantiPlayer> {
    let (version, health) = (bytes.try_get_u8()?, bytes.try_get_u16()?);
    ensure!(version == 1, "its record has version {version}");
    let mut number = || bytes.try_get_f32();
    let position = [number()?, number()?, number()?].map(f64::from);
    let (pitch, yaw) = (number()?, number()?);
    let (breath, mut fields) = (bytes.try_get_u16()?, Fields::new());
    for _ in 0..bytes.try_get_u32()? {
        fields.insert(target.field_key(short_bytes(&mut bytes)?), long_bytes(&mut bytes)?.to_vec());
    }
    let (vitals, inventory) =
        (Vitals { health, breath }, inventory::read(&mut bytes, target, &mut fields)?);
    Ok(LuantiPlayer { name, position, yaw, pitch, vitals, fields, inventory })
}

fn from_database(db: &Connection, target: Target) -> Result<Vec<Result<LuantiPlayer>>> {
    let mut query = db.prepare(
        "SELECT name, posX, posY, posZ, yaw, pitch, hp, breath FROM player ORDER BY name",
    )?;
    let one = |row: &rusqlite::Row| {
        let name: String = row.get(0)?;
        let (fields, inventory) =
            fields_and_inventory(db, &name, target).with_context(|| format!("{name:?}"))?;
        let (position, vitals) = (
            [row.get(1)?, row.get(2)?, row.get(3)?],
            Vitals { health: row.get(6)?, breath: row.get(7)? },
        );
        Ok(LuantiPlayer {
            name,
            position,
            yaw: row.get(4)?,
            pitch: row.get(5)?,
            vitals,
            fields,
            inventory,
        })
    };
    Ok(query.query_map([], |row| Ok(one(row)))?.collect::<Result<_, _>>()?)
}

fn fields_and_inventory(
    db: &Connection,
    name: &str,
    target: Target,
) -> Result<(Fields, Inventory)> {
    let (mut fields, mut inventory) = (Fields::new(), Inventory::default());
    let bytes = |row: &rusqlite::Row, at| {
        row.get_ref(at).map(|it| it.as_bytes().unwrap_or_default().to_vec())
    };
    let mut query = db.prepare("SELECT metadata, value FROM player_metadata WHERE player = ?")?;
    for pair in
        query.query_map([name], |row| Ok((target.field_key(&bytes(row, 0)?), bytes(row, 1)?)))?
    {
        fields.extend([pair?]);
    }
    let mut query = db.prepare(
        "SELECT inv_name, slot_id, item FROM player_inventories JOIN player_inventory_items USING (player, inv_id) WHERE player = ?",
    )?;
    for row in query.query_map([name], |row| {
        Ok((row.get::<_, String>(0)?, row.get::<_, u32>(1)? as usize, bytes(row, 2)?))
    })? {
        let (list, slot, item) = row?;
        let total = inventory::slot_count(&inventory) - inventory.list(&list).len() + slot;
        ensure!(total < SLOTS_MAX, "an inventory has over {SLOTS_MAX} slots");
        inventory.ensure_list(&list, slot + 1);
        inventory.list_mut(&list)[slot] = inventory::stack(&item, target)?;
    }
    if target.is_lua() {
        let mut query = db.prepare(
            "SELECT inv_name, inv_size, inv_width FROM player_inventories WHERE player = ?",
        )?;
        for row in query.query_map([name], |row| {
            Ok((row.get::<_, String>(0)?, row.get::<_, u16>(1)?, row.get(2)?))
        })? {
            let (list, size, width) = row?;
            inventory.ensure_list(&list, size.into());
            ensure!(
                inventory::slot_count(&inventory) <= SLOTS_MAX,
                "an inventory has over {SLOTS_MAX} slots"
            );
            target.keep_width(&list, width, &mut fields);
        }
    }
    Ok((fields, inventory))
}
