//! Memory that a worker keeps from job to job.

use std::any::Any;

/// One worker's reusable values, one of each type.
#[derive(Default)]
pub struct Scratch(Vec<Box<dyn Any>>);

impl Scratch {
    /// This worker's `T`. It is created on first use, and keeps whatever the last job left in it.
    pub fn get<T: Any + Default>(&mut self) -> &mut T {
        let at = self.0.iter().position(|value| value.is::<T>()).unwrap_or_else(|| {
            self.0.push(Box::new(T::default()));
            self.0.len() - 1
        });
        self.0[at].downcast_mut().expect("the value was found by its type")
    }
}
