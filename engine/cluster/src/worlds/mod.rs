//! Worlds that outlive machines.
//!
//! A world runs on a `local_copy`. The store has it as `objects`: a checkpoint and the world's own files,
//! each a `tree`, and a chain of the writes since. The `head` in etcd names them, and only the holder of
//! the `fence` can move it. A `claim` takes the fence and restores the head; the `uploader` does the rest.

mod claim;
mod fence;
mod head;
mod local_copy;
mod objects;
mod tree;
mod uploader;

pub use claim::Claim;
pub use head::WorldEntry;
