//! Who owns what, and who is kept out: locks, the mods `areas` and `protector`, and bans.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use loam_host::ImportedBan;
use loam_protocol::PlayerName;
use loam_sim::{DimensionId, Flag, Metadata, ProtectedRegion, Rows};
use loam_voxel::{NodePos, Region};
use serde_json::Value;

use crate::{
    Report,
    read::{lua_table, settings::read_file, world::LuantiWorld},
};

/// The default radius of the `protector` mod, whose setting is not in the world's folder.
const PROTECTOR_RADIUS: i32 = 5;

/// Everybody whom the map or a mod names as an owner or a member, and the land that is theirs.
#[derive(Default)]
pub(crate) struct Owners {
    /// By identity.
    names: BTreeMap<String, PlayerName>,
    regions: Vec<ProtectedRegion>,
    protectors: usize,
    /// Notes about areas that are left unprotected, because their owner's name is not valid in
    /// Loam.
    ownerless: Vec<String>,
}

impl Owners {
    pub(crate) fn note_node(&mut self, pos: NodePos, name: &str, metadata: &Metadata) {
        let field = |key| metadata.fields.get(key).map(|it| String::from_utf8_lossy(it));
        let Some(owner) = field("owner").or_else(|| field("doors_owner")) else { return };
        if name.starts_with("protector:protect") {
            self.protectors += 1;
            let (name, area) =
                (format!("protector-{}", self.protectors), Region::at(pos).grown(PROTECTOR_RADIUS));
            let mut region = ProtectedRegion::new(&name, DimensionId::OVERWORLD, area);
            let members = field("members").unwrap_or_default();
            region.members = members.split_whitespace().filter_map(|it| it.parse().ok()).collect();
            self.add_region(&owner, region);
        } else if let Ok(owner) = owner.parse() {
            self.note_name(owner);
        }
    }

    pub(crate) fn read_areas(&mut self, source: &LuantiWorld) -> Result<()> {
        let areas = lua_table::read(&source.dir.join("areas.dat"))?;
        for (number, area) in (1..).zip(lua_table::values(&areas)).filter(|(_, it)| it.is_object())
        {
            let corner = |key: &str| {
                let [x, y, z] = ["x", "y", "z"].map(|axis| {
                    area[key][axis].as_f64().map(|it| it.round().clamp(-32_000.0, 32_000.0) as i32)
                });
                Some(NodePos::new(x?, y?, z?))
            };
            let (from, to) = corner("pos1")
                .zip(corner("pos2"))
                .context("areas.dat has an area with no corners")?;
            let mut region = ProtectedRegion::new(
                &format!("area-{number}"),
                DimensionId::OVERWORLD,
                Region::between(from, to),
            );
            region.flags = region.flags.with(Flag::Build, (area["open"] == true).then_some(true));
            self.add_region(area["owner"].as_str().unwrap_or_default(), region);
        }
        Ok(())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &PlayerName> {
        self.names.values()
    }

    pub(crate) fn store_in(self, rows: &mut Rows, report: &mut Report) {
        report.areas = self.regions.len();
        if self.protectors > 0 {
            report.notes.push(format!("Each protector guards {PROTECTOR_RADIUS} nodes each way, whatever protector_radius was."));
        }
        report.notes.extend(self.ownerless);
        self.regions.iter().for_each(|it| it.store_in(rows));
    }

    fn add_region(&mut self, owner: &str, mut region: ProtectedRegion) {
        region.members.iter().for_each(|it| self.note_name(it.clone()));
        let Ok(owner) = owner.parse::<PlayerName>() else {
            let area = region.area;
            return self.ownerless.push(format!(
                "{area} is not protected: its owner {owner:?} is not a valid name."
            ));
        };
        self.note_name(owner.clone());
        region.owners.push(owner);
        self.regions.push(region);
    }

    fn note_name(&mut self, name: PlayerName) {
        self.names.entry(name.identity()).or_insert(name);
    }
}

/// Reads Luanti's own bans, and those of the mod `xban2`.
pub(crate) fn read_bans(source: &LuantiWorld) -> Result<Vec<ImportedBan>> {
    let text = String::from_utf8_lossy(&read_file(&source.dir.join("ipban.txt"))?).into_owned();
    let own = text.lines().filter_map(|line| line.trim().split_once('|'));
    let own = own.map(|(address, name)| ImportedBan {
        address: address.parse().ok(),
        name: name.parse().ok(),
        ..ImportedBan::default()
    });
    let (mut bans, xban) = (Vec::from_iter(own), lua_table::read(&source.dir.join("xban.db"))?);
    for entry in
        lua_table::values(xban.get("entries").unwrap_or(&xban)).filter(|it| it["banned"] == true)
    {
        bans.extend(entry["names"].as_object().into_iter().flat_map(|it| it.keys()).map(|word| {
            ImportedBan {
                address: word.parse().ok(),
                name: word.parse().ok(),
                until_s: entry.get("expires").and_then(Value::as_f64).map(|it| it as u64),
                reason: entry["reason"].as_str().unwrap_or_default().to_owned(),
            }
        }));
    }
    Ok(bans)
}
