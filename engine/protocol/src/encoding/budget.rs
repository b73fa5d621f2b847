//! Decodes untrusted bytes within a memory budget, and refuses numbers that are out of range.
//!
//! A message's length says little about its memory: one byte can stand for an empty value of
//! hundreds of bytes, and zstd can make millions of those out of almost nothing. So every list is
//! charged as it grows. Serde has no hook for that, so each of its traits is wrapped to pass the
//! budget down.

use std::{cell::Cell, fmt};

use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

/// The largest magnitude of a float. A larger one, infinity or NaN is refused, so that sums and
/// squares stay finite.
const MAGNITUDE_MAX: f64 = 1e9;
/// A `BTreeMap`'s first node has room for this many entries, and later nodes may be half empty.
const MAP_NODE_ENTRIES: usize = 11;

/// How much memory the values that are decoded through it may still take.
pub struct Budget {
    left: Cell<usize>,
    /// Why decoding was refused. It is kept here because postcard drops an error's message.
    refusal: Cell<Option<&'static str>>,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self { left: Cell::new(bytes), refusal: Cell::new(None) }
    }

    pub(crate) fn left(&self) -> usize {
        self.left.get()
    }

    /// Decodes the first value in `bytes`. Returns it, and the bytes that follow it.
    pub fn take<'a, T: DeserializeOwned>(&self, bytes: &'a [u8]) -> Result<(T, &'a [u8]), String> {
        let mut source = postcard::Deserializer::from_bytes(bytes);
        let value = T::deserialize(Metered::new(&mut source, self));
        let taken = value.and_then(|value| Ok((value, source.finalize()?)));
        taken.map_err(|cause| self.refusal.take().map_or_else(|| cause.to_string(), str::to_owned))
    }

    fn charge<E: Error>(&self, bytes: usize) -> Result<(), E> {
        let Some(left) = self.left.get().checked_sub(bytes) else {
            return Err(self.refuse("it would take too much memory"));
        };
        self.left.set(left);
        Ok(())
    }

    fn check<E: Error>(&self, number: f64) -> Result<(), E> {
        if number.abs() <= MAGNITUDE_MAX {
            Ok(())
        } else {
            Err(self.refuse("it holds an absurd number"))
        }
    }

    #[cold]
    fn refuse<E: Error>(&self, refusal: &'static str) -> E {
        self.refusal.set(Some(refusal));
        E::custom(refusal)
    }
}

/// Wraps a serde deserializer, visitor, seed or access, and charges what it decodes to the budget.
struct Metered<'a, T> {
    inner: T,
    budget: &'a Budget,
    /// How many times its size the next element is charged. 0 for fields, which need no more room.
    weight: usize,
}

impl<'a, T> Metered<'a, T> {
    fn new(inner: T, budget: &'a Budget) -> Self {
        Self { inner, budget, weight: 0 }
    }
}

macro_rules! pass_requests {
    ($($method:ident($($arg:ident: $type:ty),*) $weight:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($arg: $type,)* inner: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($arg,)* Metered { inner, budget: self.budget, weight: $weight })
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Metered<'_, D> {
    type Error = D::Error;

    pass_requests! {
        deserialize_seq() 1; deserialize_map() MAP_NODE_ENTRIES;
        deserialize_any() 0; deserialize_ignored_any() 0; deserialize_identifier() 0;
        deserialize_bool() 0; deserialize_char() 0; deserialize_f32() 0; deserialize_f64() 0;
        deserialize_i8() 0; deserialize_i16() 0; deserialize_i32() 0; deserialize_i64() 0;
        deserialize_u8() 0; deserialize_u16() 0; deserialize_u32() 0; deserialize_u64() 0;
        deserialize_str() 0; deserialize_string() 0; deserialize_bytes() 0; deserialize_byte_buf() 0;
        deserialize_option() 0; deserialize_unit() 0; deserialize_unit_struct(name: &'static str) 0;
        deserialize_newtype_struct(name: &'static str) 0; deserialize_tuple(length: usize) 0;
        deserialize_tuple_struct(name: &'static str, length: usize) 0;
        deserialize_struct(name: &'static str, fields: &'static [&'static str]) 0;
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) 0;
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! pass_values {
    ($($method:ident($value:ident: $type:ty) $($check:ident($amount:expr))?;)*) => {$(
        fn $method<E: Error>(self, $value: $type) -> Result<V::Value, E> {
            $(self.budget.$check($amount)?;)?
            self.inner.$method($value)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Metered<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    pass_values! {
        visit_f32(it: f32) check(it.into()); visit_f64(it: f64) check(it);
        visit_str(it: &str) charge(it.len()); visit_bytes(it: &[u8]) charge(it.len());
        visit_bool(it: bool); visit_char(it: char);
        visit_i8(it: i8); visit_i16(it: i16); visit_i32(it: i32); visit_i64(it: i64);
        visit_u8(it: u8); visit_u16(it: u16); visit_u32(it: u32); visit_u64(it: u64);
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, source: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Metered::new(source, self.budget))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, source: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(Metered::new(source, self.budget))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Metered { inner, budget: self.budget, weight: self.weight })
    }

    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Metered { inner, budget: self.budget, weight: self.weight })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, choice: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(Metered::new(choice, self.budget))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Metered<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<S::Value, D::Error> {
        self.budget.charge(self.weight * size_of::<S::Value>())?;
        self.inner.deserialize(Metered::new(source, self.budget))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        inner: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(Metered { inner, budget: self.budget, weight: self.weight })
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        inner: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(Metered { inner, budget: self.budget, weight: self.weight })
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<S::Value, A::Error> {
        let weight = std::mem::replace(&mut self.weight, 2);
        self.inner.next_value_seed(Metered { inner, budget: self.budget, weight })
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Metered<'a, A> {
    type Error = A::Error;
    type Variant = Metered<'a, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (tag, variant) = self.inner.variant_seed(seed)?;
        Ok((tag, Metered::new(variant, self.budget)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(Metered::new(seed, self.budget))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.tuple_variant(length, Metered::new(visitor, self.budget))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, Metered::new(visitor, self.budget))
    }
}
