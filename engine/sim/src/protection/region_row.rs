//! A region as it is stored, in one of the world's rows. Never change the order, number or types of its fields.

use loam_formats::{Frozen, frozen};
use loam_protocol::PlayerName;
use serde::{Deserialize, Serialize};

use super::{ProtectedRegion, SPAWN};
use crate::state::Rows;

const PREFIX: &str = "#region/";

/// A row has no version of its own, so the variant's number is that.
#[derive(Serialize, Deserialize)]
enum Row {
    V1(RegionV1),
}

frozen! {
    struct RegionV1 = ProtectedRegion {
        name: String,
        dimension: u16,
        area: [[i32; 3]; 2],
        owners: Vec<PlayerName>,
        members: Vec<PlayerName>,
        roles: Vec<String>,
        priority: i32,
        flags: (u8, u8),
    }
}

impl ProtectedRegion {
    pub fn store_in(&self, rows: &mut Rows) {
        let bytes = postcard::to_stdvec(&Row::V1(Frozen::freeze(self)));
        rows.set(&key(&self.name), Some(&bytes.expect("a region can be encoded")));
    }

    /// The regions of a world, but for the spawn's.
    pub fn stored_in(rows: &Rows) -> impl Iterator<Item = Self> {
        rows.with_prefix(PREFIX.as_bytes())
            .filter_map(|(_, bytes)| decode(bytes))
            .filter(|it| it.name != SPAWN)
    }

    pub(super) fn stored_under(rows: &Rows, name: &str) -> Option<Self> {
        decode(rows.get(&key(name))?)
    }

    pub(super) fn erase_from(rows: &mut Rows, name: &str) {
        rows.set(&key(name), None);
    }
}

fn decode(bytes: &[u8]) -> Option<ProtectedRegion> {
    let Row::V1(region) = postcard::from_bytes(bytes).ok()?;
    Some(region.thaw())
}

fn key(name: &str) -> Vec<u8> {
    format!("{PREFIX}{name}").into_bytes()
}
