//! The parts that a program adds by name.

use std::sync::{PoisonError, RwLock};

/// Parts of one kind. Options are parsed anywhere in a process, so the names are the process's too.
pub struct Registry<T>(RwLock<Vec<(&'static str, T)>>);

impl<T: Copy> Registry<T> {
    /// One with nothing in it.
    pub const fn empty() -> Self {
        Self(RwLock::new(Vec::new()))
    }

    /// Adds a part, and gives its number. Panics if the name is among those `taken`, or would not
    /// survive a sweep or a file's name.
    pub fn add<'a>(
        &self,
        name: &'static str,
        part: T,
        taken: impl IntoIterator<Item = &'a str>,
    ) -> usize {
        let is_plain = |c: char| !c.is_whitespace() && !",;=/".contains(c);
        assert!(!name.is_empty() && name.chars().all(is_plain), "{name:?} cannot be a part's name");
        let mut parts = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let is_same = |other: &str| other.eq_ignore_ascii_case(name);
        let is_taken = taken.into_iter().any(is_same) || parts.iter().any(|one| is_same(one.0));
        parts.extend((!is_taken).then_some((name, part)));
        let count = parts.len();
        drop(parts);
        assert!(!is_taken, "two parts are called {name}");
        count - 1
    }

    /// The part of that number.
    pub fn get(&self, number: usize) -> T {
        self.0.read().unwrap_or_else(PoisonError::into_inner)[number].1
    }

    /// Every part with its name, by number.
    pub fn all(&self) -> Vec<(&'static str, T)> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
