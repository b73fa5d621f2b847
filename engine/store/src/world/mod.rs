//! One world: its `world.toml`, its database and what is stored there.

pub(crate) mod audit;
pub(crate) mod bulk;
pub(crate) mod config;
pub(crate) mod records;
pub(crate) mod replica;
pub(crate) mod rows;
pub(crate) mod scores;
pub(crate) mod store;
pub(crate) mod templates;
