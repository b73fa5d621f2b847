//! The bytes of a database's keys and values.

pub(crate) mod key;
pub(crate) mod value;
