//! The appearances that one client keeps, so that a further dropped item or creature of a kind costs it few bytes.

use std::sync::Arc;

use loam_protocol::{Appearance, EntityId, Event, Pose};

/// Past so many, each new appearance takes the next slot in turn.
const SLOTS_MAX: usize = 64;

#[derive(Default)]
pub(super) struct KeptAppearances {
    slots: Vec<Arc<Appearance>>,
    next_slot: usize,
}

impl KeptAppearances {
    /// The events that show the entity, in their order.
    pub(super) fn show(
        &mut self,
        id: EntityId,
        appearance: &Arc<Appearance>,
        pose: Pose,
    ) -> impl Iterator<Item = Event> + use<> {
        let copy = || Appearance::clone(appearance);
        // These are seldom like another.
        if appearance.name_tag.is_some()
            || appearance.mount.is_some()
            || appearance.figure.visual().is_some()
        {
            return None.into_iter().chain([Event::ShowEntity { id, appearance: copy(), pose }]);
        }
        let known =
            self.slots.iter().position(|it| Arc::ptr_eq(it, appearance) || it == appearance);
        let slot = known.unwrap_or_else(|| self.keep(appearance)) as u8;
        let keep = known.is_none().then(|| Event::KeepAppearance(slot, copy()));
        keep.into_iter().chain([Event::ShowKept { id, slot, pose }])
    }

    fn keep(&mut self, appearance: &Arc<Appearance>) -> usize {
        let slot = self.next_slot;
        self.next_slot = (slot + 1) % SLOTS_MAX;
        match self.slots.get_mut(slot) {
            Some(old) => *old = Arc::clone(appearance),
            None => self.slots.push(Arc::clone(appearance)),
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use loam_protocol::Figure;

    use super::*;

    #[test]
    fn a_slot_holds_what_is_meant_however_often_it_is_reused() {
        let (mut kept, mut client) = (KeptAppearances::default(), HashMap::new());
        let (mut rng, mut kept_count) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let figure = Figure::Item(rng.usize(..SLOTS_MAX + 8).to_string());
            let (name_tag, held, size, mount) = Default::default();
            let meant = Arc::new(Appearance { figure, name_tag, held, scale: 1.0, size, mount });
            let mut shown = None;
            for event in kept.show(EntityId(1), &meant, Pose::default()) {
                match event {
                    Event::KeepAppearance(slot, it) => {
                        (_, kept_count) = (client.insert(slot, it), kept_count + 1)
                    }
                    Event::ShowKept { slot, .. } => shown = client.get(&slot).cloned(),
                    other => panic!("{other:?}"),
                }
            }
            assert_eq!(shown.as_ref(), Some(&*meant));
        }
        assert!((SLOTS_MAX + 8..600).contains(&kept_count), "{kept_count}");
    }
}
