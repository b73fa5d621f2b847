//! Names whose account has been deleted. Whoever has such a name next is another person.

use loam_protocol::PlayerName;

use crate::{PlayerRecord, Sim, World};

/// In the world's storage, with a name in lower case after it: which deletion was that name's last.
const DELETED_PREFIX: &str = "#deleted:";
/// In a player's fields: the same, as of their first joining.
const DELETED_FIELD: &str = "#deleted";

impl Sim {
    /// The name's claims, shares and scores go, and its record is left for a newcomer's to replace.
    /// `deletion` is higher for each later deletion of a name, so none is applied twice.
    pub fn forget_player(&mut self, name: &PlayerName, deletion: u64) {
        let (world, mark) = (&mut self.world, deletion.to_be_bytes().to_vec());
        if world.storage.get(&key(name)) < Some(&mark) {
            world.storage.insert(key(name), mark);
            world.claims.forget(name);
            world.scripts.record.scoreboard.forget(&name.identity());
            world.scripts.is_sidebar_told = false;
            world.builders.forget(name);
        }
    }
}

impl World {
    /// Whether the name has passed to another person since the world was made. What the map says
    /// is theirs, such as a locked chest, then belongs to nobody who plays.
    pub fn has_changed_hands(&self, name: &PlayerName) -> bool {
        self.storage.contains_key(&key(name))
    }

    /// Whether it is the record of the name's present holder.
    pub(crate) fn is_current(&self, record: &PlayerRecord) -> bool {
        record.fields.get(DELETED_FIELD) == self.storage.get(&key(&record.name))
    }

    pub(crate) fn newcomer(&self, name: PlayerName) -> PlayerRecord {
        let mark = self.storage.get(&key(&name)).cloned();
        let mut record = PlayerRecord::newcomer(name, self.spawn);
        record.fields.extend(mark.map(|mark| (DELETED_FIELD.to_owned(), mark)));
        record
    }
}

fn key(name: &PlayerName) -> String {
    format!("{DELETED_PREFIX}{}", name.identity())
}
