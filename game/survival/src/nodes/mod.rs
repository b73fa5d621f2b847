//! What nodes do, one behaviour to a file.

pub(crate) mod beds;
pub(crate) mod chests;
pub(crate) mod doors;
pub(crate) mod falling;
pub(crate) mod fire;
pub(crate) mod furnace;
pub(crate) mod growth;
pub(crate) mod rails;
