//! `farfield bench suite`

use farfield_engine::{ViewOptions, World, WorldOptions};
use farfield_lab::Experiment;
use farfield_verify::Verdict;

use crate::Error;
use crate::args::Shared;
use crate::terminal::say;

pub(crate) const NAME: &str = "suite";
pub(crate) const DESCRIPTION: &str =
    "verify, and then the fixed set of cases by which machines are compared";

/// The view that `verify` checks on a software driver.
const SMALL_SIZE: [u32; 2] = [128, 72];
const SMALL_DISTANCE_BLOCKS: f64 = 4096.0;

/// Runs `verify`, and returns the suite for this device, and whether `verify` passed.
pub(crate) fn open(shared: &Shared) -> Result<(Experiment, bool), Error> {
    say("verifying");
    let (gpu, pool, mut view) =
        (shared.open_gpu()?, shared.workers.pool()?, ViewOptions::default());
    if gpu.adapter().is_software() {
        (view.size, view.distance_blocks) = (Some(SMALL_SIZE), Some(SMALL_DISTANCE_BLOCKS));
    }
    let world = World::open("terrain".as_ref(), &WorldOptions::default(), &pool, &mut |_, _| {})?;
    // A driver that cannot finish the checks is worth a report too.
    let failure = match crate::verify::run_checks(&gpu, &pool, world, &view) {
        Ok(findings) => {
            findings.iter().filter(|finding| !finding.passed()).for_each(say);
            Some(Verdict::of(&findings))
                .filter(|verdict| *verdict != Verdict::Passed)
                .map(|it| it.to_string())
        }
        Err(error) => Some(error.to_string()),
    };
    Ok((Experiment::suite(gpu.adapter(), failure.clone())?, failure.is_none()))
}
