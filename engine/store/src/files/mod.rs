//! The file system: durable writes, locks, and the names in Loam's folders.

pub(crate) mod folder;
pub(crate) mod format;
pub(crate) mod layout;
