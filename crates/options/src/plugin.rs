//! Plug-ins: the meshers, worlds, metrics and downsampling rules that a program adds by name.

use std::fmt;
use std::ops::Deref;
use std::sync::{PoisonError, RwLock};

/// A registered plug-in. It points straight at its implementation, so calling it takes no lock.
pub struct Plugin<T: ?Sized + 'static>(&'static (&'static str, &'static T));

impl<T: ?Sized> Clone for Plugin<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Plugin<T> {}

impl<T: ?Sized> PartialEq for Plugin<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T: ?Sized> Eq for Plugin<T> {}

impl<T: ?Sized> fmt::Debug for Plugin<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.0)
    }
}

impl<T: ?Sized> Deref for Plugin<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.1
    }
}

/// The plug-ins of one kind. A registry is a static, because options are parsed anywhere in a process.
pub struct Registry<T: ?Sized + 'static>(RwLock<Vec<Plugin<T>>>);

impl<T: ?Sized> Registry<T> {
    /// An empty registry.
    pub const fn empty() -> Self {
        Self(RwLock::new(Vec::new()))
    }

    /// Adds a plug-in. Panics if its name is among the `built_in` ones or is registered already, or
    /// if the name could not be written in a sweep or a file name.
    pub fn add<'a>(
        &self,
        name: &'static str,
        implementation: &'static T,
        built_in: impl IntoIterator<Item = &'a str>,
    ) -> Plugin<T> {
        let is_plain = |c: char| !c.is_whitespace() && !",;=/".contains(c);
        assert!(!name.is_empty() && name.chars().all(is_plain), "{name:?} cannot name a plug-in");
        let mut plugins = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let mut taken =
            built_in.into_iter().chain(plugins.iter().map(|one| -> &'a str { one.0.0 }));
        assert!(!taken.any(|own| own.eq_ignore_ascii_case(name)), "the name {name} is taken");
        let plugin = Plugin(Box::leak(Box::new((name, implementation))));
        plugins.push(plugin);
        plugin
    }

    /// Every plug-in, in the order of registration.
    pub fn all(&self) -> Vec<Plugin<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
