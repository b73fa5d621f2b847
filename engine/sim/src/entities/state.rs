//! What a game remembers about one entity, as a type of the game's own.

use std::{any::Any, borrow::Cow, fmt::Debug, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};

/// What a state may lack at its end. Past this it cannot be read, so that a wrong length ends.
const PADDING_BYTES_MAX: usize = 4096;

/// A game's state for one kind of entity. Keep it in [`Entity::state`](crate::Entity::state).
///
/// It is saved field by field, in order and without names. So add new fields at the end, and never
/// remove or reorder any. In an entity that was saved before a field was added, that field is 0,
/// `false`, `None`, empty, or an enum's first variant.
///
/// ```
/// use loam_sim::{EntityState, TypedState};
///
/// #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
/// struct Sheep {
///     health: u16,
///     is_shorn: bool,
/// }
/// impl TypedState for Sheep {}
///
/// let mut state = EntityState::new(Sheep { health: 8, is_shorn: false });
/// state.get_mut::<Sheep>().is_shorn = true;
/// assert_eq!(state.get::<Sheep>().health, 8);
/// ```
pub trait TypedState:
    Clone + Debug + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Migrates an entity that Loam 0.1 saved, from the eight numbers of its `memory`. If all eight
    /// were 0, the entity gets the default instead.
    fn from_memory(_memory: [i32; 8]) -> Self {
        Self::default()
    }
}

/// One value of a [`TypedState`], or nothing. The engine saves it without knowing its type.
#[derive(Clone, Debug, Default)]
pub struct EntityState(Value);

/// Values are shared with the save point in flight, so that saving copies none.
#[derive(Clone, Debug, Default)]
enum Value {
    #[default]
    Empty,
    Typed(Arc<dyn AnyState>),
    /// These two have been loaded, and the game has not changed them yet.
    Encoded(Arc<[u8]>),
    Memory(Arc<[i32; 8]>),
}

trait AnyState: Any + Debug + Send + Sync {
    fn encode(&self) -> Vec<u8>;
}

impl<T: TypedState> AnyState for T {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}

/// An [`EntityState`] as it is stored.
#[derive(PartialEq)]
pub(crate) enum SavedState {
    Empty,
    Encoded(Vec<u8>),
    Memory([i32; 8]),
}

impl EntityState {
    pub fn new(value: impl TypedState) -> Self {
        Self(Value::Typed(Arc::new(value)))
    }

    /// Returns the default if the entity has no state, or none that can be read as a `T`.
    #[inline]
    pub fn get<T: TypedState>(&self) -> Cow<'_, T> {
        match &self.0 {
            Value::Empty => Cow::default(),
            Value::Typed(value) => {
                (&**value as &dyn Any).downcast_ref().map(Cow::Borrowed).unwrap_or_default()
            }
            Value::Encoded(bytes) => {
                let mut reader = postcard::Deserializer::from_flavor(ZeroPadded {
                    bytes,
                    zeros_left: PADDING_BYTES_MAX,
                });
                Cow::Owned(T::deserialize(&mut reader).unwrap_or_default())
            }
            Value::Memory(memory) => Cow::Owned(T::from_memory(**memory)),
        }
    }

    /// Starts from what [`get`](Self::get) returns.
    pub fn get_mut<T: TypedState>(&mut self) -> &mut T {
        if self.unshared::<T>().is_none() {
            *self = Self::new(self.get::<T>().into_owned());
        }
        self.unshared().expect("a new value is not shared")
    }

    fn unshared<T: TypedState>(&mut self) -> Option<&mut T> {
        let Value::Typed(value) = &mut self.0 else { return None };
        (Arc::get_mut(value)? as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn save(&self) -> SavedState {
        match &self.0 {
            Value::Empty => SavedState::Empty,
            Value::Typed(value) => SavedState::Encoded(AnyState::encode(&**value)),
            Value::Encoded(bytes) => SavedState::Encoded(bytes.to_vec()),
            Value::Memory(memory) => SavedState::Memory(**memory),
        }
    }

    pub(crate) fn load(saved: SavedState) -> Self {
        Self(match saved {
            SavedState::Empty => Value::Empty,
            SavedState::Encoded(bytes) => Value::Encoded(bytes.into()),
            SavedState::Memory(memory) => Value::Memory(memory.into()),
        })
    }
}

/// Two states are equal if they are saved alike.
impl PartialEq for EntityState {
    fn eq(&self, other: &Self) -> bool {
        self.save() == other.save()
    }
}

/// Reads its bytes and then zeros, which is how a field that was added later gets its value.
struct ZeroPadded<'a> {
    bytes: &'a [u8],
    zeros_left: usize,
}

impl ZeroPadded<'_> {
    fn take_zeros(&mut self, count: usize) -> postcard::Result<&'static [u8]> {
        static ZEROS: [u8; PADDING_BYTES_MAX] = [0; PADDING_BYTES_MAX];
        let left = self.zeros_left.checked_sub(count);
        self.zeros_left = left.ok_or(postcard::Error::DeserializeUnexpectedEnd)?;
        Ok(&ZEROS[..count])
    }
}

impl<'a> postcard::de_flavors::Flavor<'a> for ZeroPadded<'a> {
    type Remainder = ();
    type Source = &'a [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        if let Some(&byte) = self.bytes.split_off_first() {
            return Ok(byte);
        }
        Ok(self.take_zeros(1)?[0])
    }

    /// Bounds what a wrong length can make the reader reserve.
    fn size_hint(&self) -> Option<usize> {
        Some(self.bytes.len())
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        if self.bytes.is_empty() {
            return self.take_zeros(count);
        }
        self.bytes.split_off(..count).ok_or(postcard::Error::DeserializeUnexpectedEnd)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use loam_formats::Frozen;
    use loam_protocol::Figure;
    use serde::Deserialize;

    use super::*;
    use crate::{Entity, stored::v1};

    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Old {
        health: i32,
    }

    impl TypedState for Old {
        fn from_memory(memory: [i32; 8]) -> Self {
            Self { health: memory[7] }
        }
    }

    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Grown {
        health: i32,
        speed: f64,
        name: String,
        owner: Option<u32>,
    }

    impl TypedState for Grown {}

    fn reloaded(state: EntityState) -> EntityState {
        let mut entity = Entity::new("a:b", Figure::Item("a:b".to_owned()), DVec3::ZERO);
        entity.fields.insert("own".to_owned(), vec![1]);
        entity.state = state;
        let bytes = postcard::to_stdvec(&v1::Entity::freeze(&entity)).unwrap();
        let loaded: Entity = postcard::from_bytes::<v1::Entity>(&bytes).unwrap().thaw();
        assert_eq!(loaded, entity);
        loaded.state
    }

    #[test]
    fn a_state_is_saved_and_can_gain_fields() {
        let state = reloaded(reloaded(EntityState::new(Old { health: -300 })));
        assert_eq!(*state.get::<Old>(), Old { health: -300 });
        assert_eq!(*state.get::<Grown>(), Grown { health: -300, ..Grown::default() });
        let grown = Grown { health: 1, speed: 0.5, name: "Dot".to_owned(), owner: Some(0) };
        assert_eq!(*reloaded(EntityState::new(grown.clone())).get::<Grown>(), grown);
        assert_eq!(*reloaded(EntityState::default()).get::<Old>(), Old::default());
    }

    #[test]
    fn old_memory_is_kept_until_the_game_changes_it() {
        let mut state = reloaded(EntityState::load(SavedState::Memory([1, 2, 3, 4, 5, 6, 7, 8])));
        assert_eq!(state.get::<Old>().health, 8);
        state.get_mut::<Old>().health += 1;
        assert_eq!(reloaded(state).get::<Old>().health, 9);
    }

    #[test]
    fn a_change_does_not_reach_a_copy() {
        let mut state = EntityState::new(Old { health: 1 });
        let copy = state.clone();
        state.get_mut::<Old>().health = 2;
        assert_eq!((state.get::<Old>().health, copy.get::<Old>().health), (2, 1));
    }
}
