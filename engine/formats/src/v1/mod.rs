//! Version 1, as Loam 0.1 wrote it. Never change the order, number or types of anything here.

mod content;
mod replay;
mod values;

pub use self::{content::*, replay::*, values::*};
