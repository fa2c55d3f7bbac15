//! One call of `open`: what every reader is given, and what it reports back.

use std::path::Path;

use farfield_jobs::Pool;

use crate::{ImportError, ImportOptions};

pub(crate) struct Request<'a> {
    pub(crate) path: &'a Path,
    pub(crate) options: &'a ImportOptions,
    pub(crate) pool: &'a Pool,
    pub(crate) progress: &'a mut dyn FnMut(u64, u64),
    pub(crate) memory_limit_bytes: u64,
    pub(crate) warnings: Vec<String>,
}

impl Request<'_> {
    pub(crate) fn unsupported(&self, cause: impl Into<String>) -> ImportError {
        ImportError::Unsupported { path: self.path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn damaged(&self, cause: impl Into<String>) -> ImportError {
        ImportError::Damaged { path: self.path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn too_large(&self, cause: impl Into<String>) -> ImportError {
        ImportError::TooLarge { path: self.path.to_owned(), cause: cause.into() }
    }

    /// Fails, giving `advice`, if the world may not take this much memory.
    pub(crate) fn check_memory(&self, bytes: u64, advice: &str) -> Result<(), ImportError> {
        if bytes <= self.memory_limit_bytes {
            return Ok(());
        }
        let limit_mib = self.memory_limit_bytes >> 20;
        Err(self.too_large(format!(
            "it needs more than {limit_mib} MiB, which is half of the free memory; {advice}"
        )))
    }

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
