//! Converting between frozen and live types.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// The stored form of `Live`.
pub trait Frozen<Live> {
    fn freeze(live: &Live) -> Self;
    fn thaw(self) -> Live;
}

/// Declares frozen structs and enums, each converted field by field to the live type after `=`.
///
/// Live fields that are not stored follow a `+`, with the value that they get on loading. The
/// fields of a tuple variant need names.
#[macro_export]
macro_rules! frozen {
    ($($(#[$meta:meta])* $kind:ident $name:ident = $live:ty { $($body:tt)* } $(+ $unstored:tt)?)*) => {
        $($crate::frozen!(@$kind $(#[$meta])* $name = $live { $($body)* } $(+ $unstored)?);)*
    };
    (@struct $(#[$meta:meta])* $name:ident = $live:ty { $($field:ident: $type:ty),* $(,)? }
        $(+ { $($unstored:ident: $default:expr),* $(,)? })?
    ) => {
        $(#[$meta])*
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        pub struct $name { $(pub(crate) $field: $type),* }

        const _: () = {
            type Live = $live;
            impl $crate::Frozen<Live> for $name {
                fn freeze(live: &Live) -> Self {
                    let Live { $($field,)* $($($unstored: _,)*)? } = live;
                    Self { $($field: $crate::Frozen::freeze($field)),* }
                }

                fn thaw(self) -> Live {
                    Live { $($field: $crate::Frozen::thaw(self.$field),)* $($($unstored: $default,)*)? }
                }
            }
        };
    };
    (@enum $(#[$meta:meta])* $name:ident = $live:ty {
        $($variant:ident $(($($item:ident: $item_type:ty),*))? $({ $($field:ident: $type:ty),* })?),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($variant $(($($item_type),*))? $({ $($field: $type),* })?),* }

        const _: () = {
            type Live = $live;
            impl $crate::Frozen<Live> for $name {
                fn freeze(live: &Live) -> Self {
                    match live {$(
                        Live::$variant $(($($item),*))? $({ $($field),* })? => Self::$variant
                            $(($($crate::Frozen::freeze($item)),*))?
                            $({ $($field: $crate::Frozen::freeze($field)),* })?,
                    )*}
                }

                fn thaw(self) -> Live {
                    match self {$(
                        Self::$variant $(($($item),*))? $({ $($field),* })? => Live::$variant
                            $(($($crate::Frozen::thaw($item)),*))?
                            $({ $($field: $crate::Frozen::thaw($field)),* })?,
                    )*}
                }
            }
        };
    };
}

/// Stores each live type as the plain type after `as`, through the two conversions that follow.
#[macro_export]
macro_rules! stored_as {
    ($($live:ty as $plain:ty: $freeze:expr, $thaw:expr;)*) => {$(
        impl $crate::Frozen<$live> for $plain {
            fn freeze(live: &$live) -> Self {
                let convert: fn(&$live) -> Self = $freeze;
                convert(live)
            }

            fn thaw(self) -> $live {
                let convert: fn(Self) -> $live = $thaw;
                convert(self)
            }
        }
    )*};
}

macro_rules! stored_unchanged {
    ($($type:ty),*) => { stored_as!($($type as $type: Clone::clone, std::convert::identity;)*); };
}

stored_unchanged!(bool, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, String, bytes::Bytes);
// A string, checked as it is read. Its rules may be widened, and never narrowed.
stored_unchanged!(loam_protocol::PlayerName);

stored_as! {
    usize as u64: |&index| index as u64, |index| index as usize;
    Arc<str> as String: |text| text.to_string(), Into::into;
    Box<[u64]> as Vec<u64>: |list| list.to_vec(), Into::into;
}

impl<L, F: Frozen<L>> Frozen<Option<L>> for Option<F> {
    fn freeze(live: &Option<L>) -> Self {
        live.as_ref().map(F::freeze)
    }

    fn thaw(self) -> Option<L> {
        self.map(F::thaw)
    }
}

impl<L, F: Frozen<L>> Frozen<Vec<L>> for Vec<F> {
    fn freeze(live: &Vec<L>) -> Self {
        live.iter().map(F::freeze).collect()
    }

    fn thaw(self) -> Vec<L> {
        self.into_iter().map(F::thaw).collect()
    }
}

impl<L, F: Frozen<L>, const N: usize> Frozen<[L; N]> for [F; N] {
    fn freeze(live: &[L; N]) -> Self {
        live.each_ref().map(F::freeze)
    }

    fn thaw(self) -> [L; N] {
        self.map(F::thaw)
    }
}

impl<L, M, F: Frozen<L>, G: Frozen<M>> Frozen<(L, M)> for (F, G) {
    fn freeze((first, second): &(L, M)) -> Self {
        (F::freeze(first), G::freeze(second))
    }

    fn thaw(self) -> (L, M) {
        (self.0.thaw(), self.1.thaw())
    }
}

impl<L: Ord, F: Frozen<L>> Frozen<BTreeSet<L>> for Vec<F> {
    fn freeze(live: &BTreeSet<L>) -> Self {
        live.iter().map(F::freeze).collect()
    }

    fn thaw(self) -> BTreeSet<L> {
        self.into_iter().map(F::thaw).collect()
    }
}

/// Postcard writes a map as it does a list of pairs.
impl<K: Ord, V, F: Frozen<K>, G: Frozen<V>> Frozen<BTreeMap<K, V>> for Vec<(F, G)> {
    fn freeze(live: &BTreeMap<K, V>) -> Self {
        live.iter().map(|(key, value)| (F::freeze(key), G::freeze(value))).collect()
    }

    fn thaw(self) -> BTreeMap<K, V> {
        self.into_iter().map(<(F, G)>::thaw).collect()
    }
}

impl<L, F: Frozen<L>> Frozen<Arc<L>> for Box<F> {
    fn freeze(live: &Arc<L>) -> Self {
        Self::new(F::freeze(live))
    }

    fn thaw(self) -> Arc<L> {
        Arc::new(F::thaw(*self))
    }
}

impl<L, F: Frozen<L>> Frozen<Box<L>> for Box<F> {
    fn freeze(live: &Box<L>) -> Self {
        Self::new(F::freeze(live))
    }

    fn thaw(self) -> Box<L> {
        Box::new(F::thaw(*self))
    }
}
