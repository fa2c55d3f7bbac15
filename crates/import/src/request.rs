//! One call of `open`: what every reader is given, and what it reports back.

use std::ops::Deref;
use std::path::Path;

use farfield_jobs::Pool;

use crate::input::Input;
use crate::{ImportError, WorldOptions};

pub(crate) struct Request<'a> {
    pub(crate) input: Input<'a>,
    /// See [`Location::original_path`](crate::Location::original_path).
    pub(crate) original_path: &'a Path,
    pub(crate) options: &'a WorldOptions,
    pub(crate) pool: &'a Pool,
    pub(crate) progress: &'a mut dyn FnMut(u64, u64),
    pub(crate) warnings: Vec<String>,
}

impl<'a> Deref for Request<'a> {
    type Target = Input<'a>;

    fn deref(&self) -> &Input<'a> {
        &self.input
    }
}

impl Request<'_> {
    /// Runs `job` on the workers, and returns the results in the order of the items.
    pub(crate) fn map<I: Send + 'static, T: Send + 'static>(
        &self,
        items: impl IntoIterator<Item = I>,
        job: impl Fn(I) -> T + Send + Sync + 'static,
    ) -> Result<Vec<T>, ImportError> {
        Ok(self.pool.map(items, move |item, _| job(item))?)
    }
}

/// The advice for a scene or a Minecraft world that exceeds a limit.
pub(crate) const USE_REGION: &str = "open a part of it with --region X0,Y0,Z0,X1,Y1,Z1";

/// A count and its noun: "1 chunk", "2 chunks".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
