//! The engine's commands that need nothing but the world. Each file adds those of one subject.

mod border;
mod building;
mod claims;
mod display;
mod effects;
mod map;
mod players;
mod regions;
mod rules;
mod scores;
mod selection;

use loam_commands::Tree;

use crate::seam::Handler;

pub(crate) fn built_in() -> Tree<Handler> {
    let mut tree = Tree::default();
    map::add_to(&mut tree);
    border::add_to(&mut tree);
    building::add_to(&mut tree);
    selection::add_to(&mut tree);
    claims::add_to(&mut tree);
    regions::add_to(&mut tree);
    rules::add_to(&mut tree);
    players::add_to(&mut tree);
    effects::add_to(&mut tree);
    display::add_to(&mut tree);
    scores::add_to(&mut tree);
    tree
}
