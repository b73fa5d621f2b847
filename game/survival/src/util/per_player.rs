//! State that lasts only while a player is connected, and so does not belong in the saved world.

use std::cell::{Ref, RefCell};

use loam_protocol::EntityId;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct PerPlayer<T>(RefCell<FxHashMap<EntityId, T>>);

impl<T: Default> PerPlayer<T> {
    /// `work` must run no hook, since that might borrow the state again.
    pub(crate) fn with<R>(&self, player: EntityId, work: impl FnOnce(&mut T) -> R) -> R {
        work(self.0.borrow_mut().entry(player).or_default())
    }

    /// For reading on several threads. No hook may run meanwhile.
    pub(crate) fn all(&self) -> Ref<'_, FxHashMap<EntityId, T>> {
        self.0.borrow()
    }

    pub(crate) fn get(&self, player: EntityId) -> Option<T>
    where
        T: Copy,
    {
        self.0.borrow().get(&player).copied()
    }

    pub(crate) fn find(&self, is_it: impl Fn(&T) -> bool) -> Option<EntityId> {
        self.0.borrow().iter().find(|(_, state)| is_it(state)).map(|(&player, _)| player)
    }

    pub(crate) fn forget(&self, player: EntityId) {
        self.0.borrow_mut().remove(&player);
    }
}
