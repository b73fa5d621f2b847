//! A dimension's nodes, with what its blocks hold beside them.

mod edit;
mod extras;
mod node_map;
mod node_set;
mod page;
mod site;
mod tick_queue;

pub use self::{
    edit::{Cause, Edit, Touch},
    extras::{BlockExtras, NodeTimer},
    site::{BlockSite, DimensionId},
    tick_queue::ScheduledTick,
};
pub(crate) use self::{
    node_map::NodeMap,
    node_set::NodeSet,
    page::{NodeExtras, Page, PageEntry},
    tick_queue::TickQueue,
};
