//! Dropping, using up and wearing out items.

pub(crate) mod books;
pub(crate) mod drops;
