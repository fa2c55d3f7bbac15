//! The files that an experiment's runs read. All runs must have read the same contents.

use std::collections::{BTreeMap, HashMap};

use farfield_content::Fingerprints;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::experiment::Case;
use crate::options::Parsed;

/// The fingerprint of each file or folder that a case reads, by path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inputs(BTreeMap<String, String>);

impl Inputs {
    /// Fingerprints the files of one case.
    pub(crate) fn of(case: &Case) -> Result<Self, Error> {
        Ok(Self::read(&case.scenario.options.parse().map_err(Error::Usage)?))
    }

    /// Fingerprints the files of each case. Cases with the same files share the work.
    pub(crate) fn of_each(cases: &[Case]) -> Result<Vec<Self>, Error> {
        let mut known = HashMap::new();
        let of = |case: &Case| {
            let options = case.scenario.options.parse().map_err(Error::Usage)?;
            let (world, files) = (&options.world, options.view.files().chain([&options.run.world]));
            let files = files.chain(&world.colour_map).chain(&options.shaders.shaders).cloned();
            let key = (Vec::from_iter(files.chain(world.params.files())), world.encoding);
            Ok(known.entry(key).or_insert_with(|| Self::read(&options)).clone())
        };
        cases.iter().map(of).collect()
    }

    fn read(options: &Parsed) -> Self {
        let mut found = Fingerprints::default();
        found.add_world(&options.run.world, &options.world);
        options.view.files().for_each(|file| found.add_file(file));
        if let (Some(path), Ok(Some(folder))) = (&options.shaders.shaders, options.shaders.folder())
        {
            let mut each = Fingerprints::default();
            folder.files().iter().for_each(|file| each.add_file(file));
            let hash =
                xxhash_rust::xxh3::xxh3_64(String::from_iter(each.0.into_values()).as_bytes());
            found.0.insert(path.to_string_lossy().into(), format!("{hash:016x}"));
        }
        Self(found.0)
    }

    /// The first of these files that is missing from `later`, or has a different fingerprint there.
    pub(crate) fn first_changed(&self, later: &Self) -> Option<&str> {
        let changed = self.0.iter().find(|(path, own)| later.0.get(*path) != Some(own));
        changed.map(|(path, _)| path.as_str())
    }
}
