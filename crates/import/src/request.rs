//! One call of `open`: what every reader is given, and what it reports back.

use std::ops::Deref;

use farfield_jobs::Pool;

use crate::input::Input;
use crate::{ImportError, ImportOptions};

pub(crate) struct Request<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) options: &'a ImportOptions,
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
        let mut results = Vec::new();
        let numbered_job = move |(n, item): (usize, I), _: &mut _| (n, job(item));
        self.pool.for_each(items.into_iter().enumerate(), numbered_job, |result| {
            results.push(result);
            Ok::<_, ImportError>(())
        })?;
        results.sort_unstable_by_key(|(n, _)| *n);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

/// The advice for a world of chunks that passes a limit.
pub(crate) const USE_REGION: &str = "open a part of it with --region X0,Y0,Z0,X1,Y1,Z1";

/// A count and its noun: "1 chunk", "2 chunks".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
