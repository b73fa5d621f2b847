//! Who changed which node, field or slot, and from what to what. What the world does by itself,
//! such as flowing, growing and being generated, is not noted, and so costs nothing.

use std::{collections::BTreeSet, sync::Arc};

use loam_items::Slot;
use loam_voxel::{Node, NodePos};

use crate::{
    map::{BlockSite, Cause, DimensionId},
    metadata::Metadata,
};

/// One line of the audit log.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditEntry {
    /// Serials count up from 0 over the world's life.
    pub serial: u64,
    /// Seconds since 1970. The host fills it in, since a world reads no clock.
    pub time_s: u64,
    pub dimension: DimensionId,
    pub pos: NodePos,
    pub cause: Cause,
    pub alteration: Alteration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Alteration {
    Node {
        old: Node,
        new: Node,
        /// What went with the old node.
        lost: Option<Arc<Metadata>>,
    },
    Slot(Box<SlotChange>),
    Field(Box<FieldChange>),
    /// A rollback has undone the audit entries of these serials, so that no other undoes them again.
    Undid(Box<[u64]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SlotChange {
    pub list: String,
    pub index: usize,
    pub old: Slot,
    pub new: Slot,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    pub key: String,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl AuditEntry {
    pub fn site(&self) -> BlockSite {
        self.dimension.site(self.pos.block())
    }

    /// An estimate.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.alteration {
                Alteration::Node { lost, .. } => lost.as_deref().map_or(0, Metadata::memory_bytes),
                Alteration::Slot(_) => size_of::<SlotChange>(),
                Alteration::Field(it) => it.old.iter().chain(&it.new).map(Vec::len).sum(),
                Alteration::Undid(serials) => size_of_val(&**serials),
            }
    }
}

/// The entries that the host has yet to take, from all dimensions.
pub(crate) struct AuditLog {
    is_on: bool,
    next_serial: u64,
    entries: Vec<AuditEntry>,
    watched: Option<Watched>,
}

/// Metadata is changed through a plain reference. So it is kept as it was when that reference was
/// handed out, and compared before anything else can change it.
struct Watched {
    dimension: DimensionId,
    pos: NodePos,
    cause: Cause,
    before: Option<Arc<Metadata>>,
}

impl AuditLog {
    pub(crate) fn new(next_serial: u64) -> Self {
        Self { is_on: false, next_serial, entries: Vec::new(), watched: None }
    }

    pub(crate) fn set_on(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    pub(crate) fn next_serial(&self) -> u64 {
        self.next_serial
    }

    pub(crate) fn take_entries(&mut self) -> Vec<AuditEntry> {
        std::mem::take(&mut self.entries)
    }

    /// Whether changes with that cause are logged.
    #[inline]
    pub(crate) fn covers(&self, cause: &Cause) -> bool {
        self.is_on && !matches!(cause, Cause::Rule)
    }

    pub(crate) fn push(
        &mut self,
        dimension: DimensionId,
        pos: NodePos,
        cause: &Cause,
        alteration: Alteration,
    ) {
        let (serial, cause) = (self.next_serial, cause.clone());
        self.entries.push(AuditEntry { serial, time_s: 0, dimension, pos, cause, alteration });
        self.next_serial += 1;
    }

    /// Remembers a node's metadata, which is about to be handed out for changing.
    pub(crate) fn watch(
        &mut self,
        dimension: DimensionId,
        pos: NodePos,
        cause: &Cause,
        before: Option<Arc<Metadata>>,
    ) {
        self.watched = Some(Watched { dimension, pos, cause: cause.clone(), before });
    }

    /// Logs what has become of the watched metadata, which `read` finds.
    #[inline]
    pub(crate) fn compare_watched<'a>(
        &mut self,
        read: impl FnOnce(DimensionId, NodePos) -> Option<&'a Metadata>,
    ) {
        if self.watched.is_some()
            && let Some(Watched { dimension, pos, cause, before }) = self.watched.take()
            && let Some(now) = read(dimension, pos)
        {
            for alteration in differences(&before.unwrap_or_default(), now) {
                self.push(dimension, pos, &cause, alteration);
            }
        }
    }
}

fn differences(old: &Metadata, new: &Metadata) -> Vec<Alteration> {
    let mut found = Vec::new();
    for key in old.fields.keys().chain(new.fields.keys()).collect::<BTreeSet<_>>() {
        let [old, new] = [old, new].map(|it| it.fields.get(key));
        if old != new {
            let (key, old, new) = (key.clone(), old.cloned(), new.cloned());
            found.push(Alteration::Field(Box::new(FieldChange { key, old, new })));
        }
    }
    let lists = old.inventory.lists().chain(new.inventory.lists()).map(|(name, _)| name);
    for list in lists.collect::<BTreeSet<_>>() {
        for index in 0..old.inventory.list(list).len().max(new.inventory.list(list).len()) {
            let [old, new] = [old, new].map(|it| it.inventory.stack(list, index));
            if old != new {
                let (list, old, new) = (list.to_owned(), old.cloned(), new.cloned());
                found.push(Alteration::Slot(Box::new(SlotChange { list, index, old, new })));
            }
        }
    }
    found
}
