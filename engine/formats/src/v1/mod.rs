//! Version 1, as Loam 0.1 wrote it. Never change the order, number or types of anything here. An enum may only gain
//! variants at its end, and what those hold is of a later version.

mod content;
mod replay;
mod values;

pub use self::{content::*, replay::*, values::*};
