//! A file that is being read, with helpers that build its errors.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use crate::ImportError;
use crate::error::Fault;

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) path: &'a Path,
    pub(crate) memory_limit_bytes: u64,
}

impl Input<'_> {
    pub(crate) fn open(&self) -> Result<BufReader<File>, ImportError> {
        // Opening a pipe would wait for ever.
        if !self.path.metadata().map_err(ImportError::io(self.path))?.is_file() {
            return Err(self.unsupported("it is not a regular file"));
        }
        File::open(self.path).map(BufReader::new).map_err(ImportError::io(self.path))
    }

    pub(crate) fn unsupported(&self, cause: impl Into<String>) -> ImportError {
        ImportError::Unsupported { path: self.path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn damaged(&self, cause: impl Into<String>) -> ImportError {
        ImportError::Damaged { path: self.path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn too_large(&self, cause: impl Into<String>) -> ImportError {
        ImportError::TooLarge { path: self.path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn refuse(&self, fault: Fault) -> ImportError {
        match fault {
            Fault::Damaged(cause) => self.damaged(cause),
            Fault::OverLimit(cause) => self.too_large(cause),
        }
    }

    /// Converts an error from reading through a decoder. Anything but an OS error means a damaged
    /// file.
    pub(crate) fn unreadable(&self, error: io::Error) -> ImportError {
        match error.kind() {
            ErrorKind::UnexpectedEof => self.damaged("it is cut short"),
            ErrorKind::InvalidInput => self.damaged(error.to_string()),
            _ if error.raw_os_error().is_none() => self.damaged(error.to_string()),
            _ => ImportError::io(self.path)(error),
        }
    }

    /// Fails with `advice` if `bytes` exceeds the world's memory limit.
    pub(crate) fn check_memory(&self, bytes: u64, advice: &str) -> Result<(), ImportError> {
        if bytes <= self.memory_limit_bytes {
            return Ok(());
        }
        let limit_mib = self.memory_limit_bytes >> 20;
        Err(self.too_large(format!(
            "it needs more than {limit_mib} MiB, which is its share of the free memory; {advice}"
        )))
    }
}
