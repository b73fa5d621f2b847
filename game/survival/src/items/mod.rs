//! Items: drops, wear, armour and books.

pub(crate) mod armour;
pub(crate) mod books;
pub(crate) mod drops;
pub(crate) mod fishing;
