//! Zip archives, on top of `zip`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use zip::ZipArchive;
use zip::result::ZipError;

use crate::ImportError;
use crate::folder::is_metadata;
use crate::input::Input;

pub(crate) struct Archive<'a> {
    input: Input<'a>,
    zip: ZipArchive<BufReader<File>>,
}

/// A file in an archive.
#[derive(Clone)]
pub(crate) struct Member {
    index: usize,
    /// A relative path that cannot escape the folder that it is joined to.
    pub(crate) name: PathBuf,
    pub(crate) bytes: u64,
}

impl<'a> Archive<'a> {
    pub(crate) fn open(input: Input<'a>) -> Result<Self, ImportError> {
        let zip = ZipArchive::new(input.open()?).map_err(|error| refusal(input, error))?;
        Ok(Self { input, zip })
    }

    /// Whether a file starts with the zip signature.
    pub(crate) fn is_signed(input: Input<'_>) -> Result<bool, ImportError> {
        Ok(input
            .open()?
            .fill_buf()
            .map_err(ImportError::io(input.path))?
            .starts_with(b"PK\x03\x04"))
    }

    /// The archive's files, sorted by name.
    pub(crate) fn members(&mut self) -> Result<Vec<Member>, ImportError> {
        let mut members = Vec::new();
        for index in 0..self.zip.len() {
            let file = self.zip.by_index_raw(index).map_err(|error| refusal(self.input, error))?;
            let outside = || self.input.unsupported("a name in it leads out of the archive");
            let name = file.enclosed_name().ok_or_else(outside)?;
            if !file.is_dir() && !is_metadata(&name) {
                members.push(Member { index, name, bytes: file.size() });
            }
        }
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(members)
    }

    /// The first `bytes` of a member, or all of a shorter one.
    pub(crate) fn start_of(&mut self, member: &Member, bytes: u64) -> Result<Vec<u8>, ImportError> {
        let (input, mut start) = (self.input, Vec::new());
        let file = self.zip.by_index(member.index).map_err(|error| refusal(input, error))?;
        file.take(bytes).read_to_end(&mut start).map_err(|error| input.unreadable(error))?;
        Ok(start)
    }

    /// Writes out a member, which must have the size and the checksum that the archive lists.
    pub(crate) fn unpack(
        &mut self,
        member: &Member,
        to: &mut impl Write,
    ) -> Result<(), ImportError> {
        let input = self.input;
        let file = self.zip.by_index(member.index).map_err(|error| refusal(input, error))?;
        let bytes = io::copy(&mut file.take(member.bytes + 1), to);
        match bytes {
            Ok(bytes) if bytes == member.bytes => Ok(()),
            Ok(_) => Err(input.damaged(format!("{} has the wrong size", member.name.display()))),
            Err(cause) if cause.kind() == io::ErrorKind::StorageFull => {
                Err(ImportError::temporary(input.path)(cause))
            }
            Err(cause) => Err(input.unreadable(cause)),
        }
    }
}

fn refusal(input: Input<'_>, error: ZipError) -> ImportError {
    match error {
        ZipError::Io(error) => input.unreadable(error),
        ZipError::InvalidArchive(why) => {
            input.damaged(format!("it is not a whole zip archive ({why})"))
        }
        error => input.unsupported(format!("farfield cannot unzip it ({error}); unzip it first")),
    }
}
