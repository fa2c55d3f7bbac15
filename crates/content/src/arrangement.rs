//! The order in which `--region` and `--tile` apply. Opening and importing both follow it.

use std::sync::Arc;

use farfield_storage::{BlockBox, Cropped, Tiled, VoxelSource, largest_whole_part};

use crate::{Error, World, WorldOptions};

/// How a bounded world is repeated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tiling {
    /// `--tile`: the whole world, padded with air.
    Padded,
    /// `--seamless`: a part, mirrored. `None` stands for the largest without gaps, until it is found.
    Mirrored(Option<BlockBox>),
}

impl Tiling {
    /// The tiling that the options ask for, if any.
    pub(crate) fn of(options: &WorldOptions) -> Result<Option<Self>, Error> {
        match (options.tile, options.seamless) {
            (false, false) => Ok(None),
            (true, false) => Ok(Some(Self::Padded)),
            (true, true) => Ok(Some(Self::Mirrored(None))),
            (false, true) => {
                Err(Error::Usage("--seamless is a way to tile: give --tile too".into()))
            }
        }
    }
}

/// A world before tiling, and the tiling and cropping that remain to be applied.
///
/// Opening a world applies them at once. An import stores `unit` and records the other two fields,
/// which are applied when the save is opened.
pub(crate) struct Arrangement {
    /// The whole world if it is not tiled, and otherwise the one copy that is repeated.
    pub(crate) unit: World,
    pub(crate) tiling: Option<Tiling>,
    /// The box that is cut out of the tiled world.
    pub(crate) window: Option<BlockBox>,
}

impl Arrangement {
    /// A bounded world is tiled before it is cropped. An endless one has to be cropped first.
    pub(crate) fn new(
        mut unit: World,
        mut tiling: Option<Tiling>,
        region: Option<BlockBox>,
    ) -> Result<Self, Error> {
        let tile = tiling.is_some();
        let is_tiled_first = tile && unit.source.bounds().is_some();
        let (part, window) = if is_tiled_first { (None, region) } else { (region, None) };
        unit.source = crop(unit.source, part);
        match unit.source.bounds() {
            None if tile => Err(Error::Usage(
                "--tile repeats a bounded world: choose a part of this one with --region".into(),
            )),
            Some(bounds) if tile && bounds.is_empty() => Err(Error::EmptyWorld),
            _ => {
                if let Some(Tiling::Mirrored(part @ None)) = &mut tiling {
                    let found = largest_whole_part(&*unit.source);
                    unit.source.check()?;
                    *part = Some(found.ok_or(Error::EmptyWorld)?);
                }
                Ok(Self { unit, tiling, window })
            }
        }
    }

    /// Applies the tiling and then the crop, if they were asked for.
    pub(crate) fn finish(self) -> World {
        let World { mut source, warnings, placement } = self.unit;
        if let Some(tiling) = self.tiling {
            let tiled = match tiling {
                Tiling::Padded => Tiled::new(source),
                Tiling::Mirrored(part) => part.and_then(|part| Tiled::mirrored(source, part)),
            };
            source = Arc::new(tiled.expect("the unit is bounded and not empty, and any part fits"));
        }
        World { source: crop(source, self.window), warnings, placement }
    }
}

fn crop(source: Arc<dyn VoxelSource>, region: Option<BlockBox>) -> Arc<dyn VoxelSource> {
    match region {
        Some(region) => Arc::new(Cropped::new(source, region)),
        None => source,
    }
}
