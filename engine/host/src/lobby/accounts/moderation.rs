//! Bans, mutes and the allow-list.

use std::net::IpAddr;

use ipnet::IpNet;
use loam_protocol::{PlayerName, Text};
use loam_store::{Sanction, StoreError, Table};

use crate::lobby::records::{AnyTable, RecordTable, RecordWriter, Stored};

/// All three tables are keyed by [identity](PlayerName::identity). A ban's key can also be an address
/// or a range.
pub(crate) struct Moderation {
    bans: RecordTable<Sanction>,
    mutes: RecordTable<Sanction>,
    allowed: RecordTable<PlayerName>,
    has_new_ban: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum SanctionKind {
    Ban,
    Mute,
}

impl Moderation {
    pub(crate) fn load(records: &RecordWriter) -> Result<Self, StoreError> {
        Ok(Self {
            bans: records.load(Table::Bans)?,
            mutes: records.load(Table::Mutes)?,
            allowed: records.load(Table::Allowed)?,
            has_new_ban: false,
        })
    }

    /// The ban of the name, or else of the address or a range that holds it.
    pub(crate) fn ban_of(
        &self,
        name: &PlayerName,
        address: Option<IpAddr>,
        wall_s: u64,
    ) -> Option<&Sanction> {
        in_force(&self.bans, &name.identity(), wall_s)
            .or_else(|| ban_keys(address?).find_map(|key| in_force(&self.bans, &key, wall_s)))
    }

    pub(crate) fn mute_of(&self, name: &PlayerName, wall_s: u64) -> Option<&Sanction> {
        in_force(&self.mutes, &name.identity(), wall_s)
    }

    pub(crate) fn impose(&mut self, kind: SanctionKind, key: String, sanction: Sanction) {
        self.has_new_ban |= matches!(kind, SanctionKind::Ban);
        self.table(kind).insert(key, sanction);
    }

    /// Whether anybody has been banned since the server started.
    pub(crate) fn has_new_ban(&self) -> bool {
        self.has_new_ban
    }

    /// Returns whether there was such a sanction.
    pub(crate) fn lift(&mut self, kind: SanctionKind, key: &str) -> bool {
        self.table(kind).remove(key).is_some()
    }

    pub(crate) fn drop_expired(&mut self, kind: SanctionKind, wall_s: u64) {
        self.table(kind).prune(|sanction| has_expired(sanction, wall_s));
    }

    /// The sanctions that are in force, each with its key.
    pub(crate) fn list(
        &mut self,
        kind: SanctionKind,
        wall_s: u64,
    ) -> impl Iterator<Item = (&String, &Sanction)> {
        self.drop_expired(kind, wall_s);
        self.table(kind).iter()
    }

    pub(crate) fn is_allowed(&self, name: &PlayerName) -> bool {
        self.allowed.contains_key(&name.identity())
    }

    pub(crate) fn allowed_names(&self) -> impl Iterator<Item = &PlayerName> {
        self.allowed.values()
    }

    pub(crate) fn allow(&mut self, name: PlayerName) {
        self.allowed.insert(name.identity(), name);
    }

    pub(crate) fn disallow(&mut self, name: &PlayerName) {
        self.allowed.remove(&name.identity());
    }

    fn table(&mut self, kind: SanctionKind) -> &mut RecordTable<Sanction> {
        match kind {
            SanctionKind::Ban => &mut self.bans,
            SanctionKind::Mute => &mut self.mutes,
        }
    }
}

impl Stored for Moderation {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        visit(&mut self.bans);
        visit(&mut self.mutes);
        visit(&mut self.allowed);
    }
}

/// The keys under which a ban of the address can be: each range that holds it, then the address.
/// A range is stored without host bits, and none of IPv6 is as narrow as /64.
fn ban_keys(address: IpAddr) -> impl Iterator<Item = String> {
    let lengths = if address.is_ipv4() { 0..32 } else { 0..64 };
    let ranges = lengths.filter_map(move |length| IpNet::new(address, length).ok());
    ranges.map(|range| range.trunc().to_string()).chain([address.to_string()])
}

fn in_force<'a>(
    sanctions: &'a RecordTable<Sanction>,
    key: &str,
    wall_s: u64,
) -> Option<&'a Sanction> {
    sanctions.get(key).filter(|sanction| !has_expired(sanction, wall_s))
}

fn has_expired(sanction: &Sanction, wall_s: u64) -> bool {
    sanction.until_s.is_some_and(|until_s| until_s <= wall_s)
}

/// The message `key` takes `$time`, which is `forever` for a sanction with no end, and `$reason`, which
/// may be empty.
pub(crate) fn describe_sanction(key: &str, sanction: &Sanction, wall_s: u64) -> Text {
    let left = |until_s: u64| crate::durations::exactly(until_s.saturating_sub(wall_s));
    let time = sanction.until_s.map_or("forever".to_owned(), left);
    Text::key(key).with("time", time).with("reason", &sanction.reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_looked_up_under_each_range_that_holds_it() {
        let has = |address: &str, key: &str| ban_keys(address.parse().unwrap()).any(|it| it == key);
        for key in ["0.0.0.0/0", "203.0.113.0/24", "203.0.113.8/31", "203.0.113.9"] {
            assert!(has("203.0.113.9", key), "{key}");
        }
        assert!(!has("203.0.113.9", "203.0.113.0/29"));
        for key in ["2001:db8::/32", "2001:db8:0:2::/63", "2001:db8:0:3::"] {
            assert!(has("2001:db8:0:3::", key), "{key}");
        }
    }
}
