//! Sets of named values, such as the techniques that `--off` takes.

use std::marker::PhantomData;

use crate::{Named, Value};

/// A set of the built-in values of `T`, which may have at most 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameSet<T>(u32, PhantomData<T>);

impl<T: Named> NameSet<T> {
    /// The set as a mask, with a bit for each value in the order of their declaration.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// The members, in the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = T> {
        (0..).zip(T::ALL).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, one)| one.1)
    }

    /// Whether `value` is in the set.
    pub fn contains(self, value: T) -> bool {
        self.iter().any(|member| member == value)
    }

    /// Reads names that are joined by commas or by `+`, or `none`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_blank = |name: &str| name.is_empty() || name.eq_ignore_ascii_case("none");
        text.split([',', '+']).filter(|name| !is_blank(name.trim())).map(T::parse).collect()
    }
}

impl<T> Default for NameSet<T> {
    fn default() -> Self {
        Self(0, PhantomData)
    }
}

impl<T: Named> FromIterator<T> for NameSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let bits = values.into_iter().filter_map(|it| T::ALL.iter().position(|one| one.1 == it));
        Self(bits.fold(0, |set, bit| set | 1 << bit), PhantomData)
    }
}

impl<T: Named> Value for NameSet<T> {
    fn text(&self) -> Option<String> {
        let names = Vec::from_iter(self.iter().map(T::name)).join(",");
        Some(if names.is_empty() { "none".into() } else { names })
    }
}
