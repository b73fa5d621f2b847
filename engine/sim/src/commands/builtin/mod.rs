//! The engine's commands that need nothing but the world. Each file adds those of one subject.

mod border;
mod building;
mod claims;
mod climate;
mod display;
mod effects;
mod map;
mod players;
mod scores;
mod selecting;

use loam_commands::Tree;

use super::handler::Handler;

pub(crate) fn built_in() -> Tree<Handler> {
    let mut tree = Tree::default();
    map::add_to(&mut tree);
    border::add_to(&mut tree);
    building::add_to(&mut tree);
    selecting::add_to(&mut tree);
    claims::add_to(&mut tree);
    climate::add_to(&mut tree);
    players::add_to(&mut tree);
    effects::add_to(&mut tree);
    display::add_to(&mut tree);
    scores::add_to(&mut tree);
    tree
}
