//! The messages of each channel. They are built from the types in the other folders.

pub(crate) mod datagram;
pub(crate) mod epoch;
pub(crate) mod to_client;
pub(crate) mod to_server;

mod pose_bits;
#[cfg(test)]
mod tests;
