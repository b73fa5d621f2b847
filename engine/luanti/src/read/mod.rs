//! Reads Luanti's files and databases, without ever writing to them.

pub(crate) mod binary;
pub(crate) mod block;
pub(crate) mod inventory;
pub(crate) mod leveldb;
pub(crate) mod lua_table;
pub(crate) mod map;
pub(crate) mod mod_storage;
pub(crate) mod objects;
pub(crate) mod settings;
pub(crate) mod world;
