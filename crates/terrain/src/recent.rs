//! A small per-thread LRU cache, for intermediate results that neighbouring nodes share.

use std::cell::RefCell;
use std::rc::Rc;

use crate::window::Window;

/// The last `N` values used, each a pure function of a seed and a window.
pub(crate) struct RecentCache<T, const N: usize>(RefCell<Vec<(u64, Window, Rc<T>)>>);

impl<T, const N: usize> RecentCache<T, N> {
    pub(crate) const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    /// The cached value, or else the result of `make`, which may itself use this cache.
    pub(crate) fn get(&self, seed: u64, window: Window, make: impl FnOnce() -> T) -> Rc<T> {
        let place = self.0.borrow().iter().rposition(|known| (known.0, known.1) == (seed, window));
        let value = match place {
            Some(place) => self.0.borrow_mut().remove(place).2,
            None => Rc::new(make()),
        };
        let mut values = self.0.borrow_mut();
        if values.len() == N {
            values.remove(0);
        }
        values.push((seed, window, value.clone()));
        value
    }
}
