//! From jobs to the shaders' tasks, and from their reports back to counts and errors.

use farfield_gpu::Address;
use farfield_mesher::{Layer, PackedFormat, QuadCounts};
use farfield_shaders::shared::{MeshReport, MeshTask};
use farfield_storage::Class;

use crate::ComputeError;
use crate::packed::Classes;

pub(crate) type Task = MeshTask<Address>;
/// The reports of one task, by axis.
pub(crate) type TaskReport = [MeshReport; 3];

/// The layers that hold the faces of a class. They are neighbours in a mesh.
fn layers(class: Class) -> impl Iterator<Item = usize> {
    Layer::ALL.into_iter().filter(move |layer| layer.class() == class).map(|layer| layer as usize)
}

/// The tasks that count the node at the address `node`.
pub(crate) fn count_tasks(node: Address, classes: Classes) -> impl Iterator<Item = Task> {
    classes.iter().map(move |class| Task { node, cell_class: class as u32, ..Task::default() })
}

/// Takes a report for each of `classes` from the front of `reports`. Returns the quads that they
/// found, and how many of those the bounds guard refused.
pub(crate) fn take_reports<'a>(
    classes: Classes,
    reports: &mut impl Iterator<Item = &'a TaskReport>,
) -> (QuadCounts, usize) {
    let (mut counts, mut refused) = (QuadCounts::default(), 0);
    for (class, axes) in classes.iter().zip(reports) {
        for (axis, report) in axes.iter().enumerate() {
            for (layer, found) in layers(class).zip(report.found.chunks(2)) {
                counts.0[layer][2 * axis] = found[0] as u16;
                counts.0[layer][2 * axis + 1] = found[1] as u16;
            }
            refused += report.refused as usize;
        }
    }
    (counts, refused)
}

/// A counted mesh, and the address to write it to.
pub(crate) struct Emit {
    pub(crate) classes: Classes,
    pub(crate) counts: QuadCounts,
    pub(crate) address: Address,
    pub(crate) room_quads: usize,
    /// `None` for plain 8-byte quads.
    pub(crate) format: Option<PackedFormat>,
}

impl Emit {
    /// The tasks that write the mesh of the node at the address `node`.
    pub(crate) fn tasks(&self, node: Address) -> impl Iterator<Item = Task> {
        let mut next = 0;
        count_tasks(node, self.classes).zip(self.classes.iter()).map(move |(task, class)| {
            let mut sizes = layers(class).flat_map(|layer| self.counts.0[layer]);
            let first_layer = layers(class).next().expect("every class has a layer");
            let first_cluster = PackedFormat::clusters_before(&self.counts, 6 * first_layer);
            let starts = std::array::from_fn(|_| {
                let start = next;
                next += u32::from(sizes.next().unwrap_or(0));
                start
            });
            let room_quads = self.room_quads.try_into().unwrap_or(u32::MAX);
            let format = self.format.map_or(0, PackedFormat::bits);
            MeshTask { mesh: self.address, room_quads, starts, format, first_cluster, ..task }
        })
    }

    /// Takes the mesh's reports from the front of `reports`, and fails unless the mesh was written
    /// whole.
    pub(crate) fn check<'a>(
        &self,
        reports: &mut impl Iterator<Item = &'a TaskReport>,
    ) -> Result<(), ComputeError> {
        let (found, refused_quads) = take_reports(self.classes, reports);
        let groups = self.counts.0.as_flattened().iter().zip(found.0.as_flattened());
        match groups.enumerate().find(|(_, (counted, found))| counted != found) {
            Some((group, (&counted, &found))) => Err(ComputeError::CountMismatch {
                group,
                counted_quads: counted.into(),
                found_quads: found.into(),
            }),
            None if refused_quads > 0 => {
                Err(ComputeError::RangeTooSmall { room_quads: self.room_quads, refused_quads })
            }
            None => Ok(()),
        }
    }
}
