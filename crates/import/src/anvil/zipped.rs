//! A zipped world. Regions are read out of order, so one dimension is unpacked to a temporary folder.

use std::path::{Path, PathBuf};

use farfield_files::TemporaryFolder;
use farfield_profile::zone;

use super::folder;
use crate::ImportError;
use crate::archive::{Archive, Member};
use crate::folder::{has_extension, plain_name};
use crate::request::Request;

/// The largest region file that is unpacked. The format allows 64 GiB, but real ones are tens of
/// MiB.
const MAX_REGION_BYTES: u64 = 1 << 30;

pub(super) struct Unpacked {
    folder: TemporaryFolder,
    archive: PathBuf,
}

impl Unpacked {
    /// Unpacks the requested dimension, and returns the folder and its region files.
    pub(super) fn new(request: &Request) -> Result<(Self, Vec<PathBuf>), ImportError> {
        let _zone = zone!("unzip world");
        let failed = ImportError::temporary(request.path);
        let mut archive = Archive::open(request.input)?;
        let mut members = archive.members()?;
        let is_level = |member: &Member| plain_name(&member.name) == "level.dat";
        members
            .retain(|one| is_level(one) || has_extension(&one.name, &["mca", "mcc", "mcr", "ldb"]));
        let root = world_folder(request, &members)?;

        // Create empty files first. Their names are enough to choose the dimension.
        let folder = TemporaryFolder::new().map_err(&failed)?;
        let place = |member: &Member| folder.path().join(&member.name);
        for member in &members {
            folder.create_file(&member.name).map_err(&failed)?;
        }
        let regions = folder::region_files(request, &folder.path().join(root))?;
        let chosen = regions.first().and_then(|file| file.parent());
        for member in members.iter().filter(|member| place(member).parent() == chosen) {
            if member.bytes > MAX_REGION_BYTES {
                let name = member.name.display();
                return Err(
                    request.too_large(format!("{name} has more than 1 GiB; unzip the world"))
                );
            }
            archive.unpack(member, &mut folder.create_file(&member.name).map_err(&failed)?)?;
        }
        Ok((Self { folder, archive: request.path.into() }, regions))
    }

    /// An unpacked file's path inside the archive, for messages.
    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.folder.path()).map_or(path.into(), |name| self.archive.join(name))
    }
}

/// The world's folder in the archive: the one with `level.dat`, or else the one that holds all
/// regions.
fn world_folder<'a>(request: &Request, members: &'a [Member]) -> Result<&'a Path, ImportError> {
    let folder_of = |member: &'a Member| member.name.parent().unwrap_or(Path::new(""));
    let levels = members.iter().filter(|member| plain_name(&member.name) == "level.dat");
    let mut worlds = Vec::from_iter(levels.map(folder_of));
    let depth = worlds.iter().map(|world| world.iter().count()).min();
    worlds.retain(|world| Some(world.iter().count()) == depth);
    match worlds[..] {
        [world] => Ok(world),
        [] => {
            let holds_all = |folder: &&Path| members.iter().all(|one| one.name.starts_with(folder));
            let mut around = members.first().map(folder_of).into_iter().flat_map(Path::ancestors);
            Ok(around.find(holds_all).unwrap_or(Path::new("")))
        }
        _ => {
            let names = Vec::from_iter(worlds.iter().map(|world| world.display().to_string()));
            let names = names.join(", ");
            Err(request
                .unsupported(format!("it holds several worlds ({names}); unzip it, and give one")))
        }
    }
}
