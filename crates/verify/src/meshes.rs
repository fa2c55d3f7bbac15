//! Compares the CPU meshers with the reference mesher, and the compute mesher with the CPU's, on
//! nodes of several levels.

use std::sync::Arc;

use farfield_engine::{Error, MesherChoice, Techniques};
use farfield_jobs::Scratch;
use farfield_mesher::{Layer, Mesh, MeshOptions, Occlusion};
use farfield_mesher_compute::{BlockingMesher, PackedNode};
use farfield_options::Named;
use farfield_storage::{CellPos, Chunk, Facing, Fill, MaterialId, Node, NodeKey};

use crate::{Check, Finding, Verifier};

/// How many nodes are sampled at each level, from level 0 up.
const NODES_BY_LEVEL: [usize; 12] = [48, 16, 8, 4, 4, 4, 2, 2, 2, 2, 2, 2];
/// The beam width of the search for nodes: the most that it keeps at one level.
const BEAM: usize = 256;

/// One cell's face: its layer, facing and cell, and the attributes of the quad that covers it.
type Face = (Layer, Facing, CellPos, (Facing, bool, MaterialId, Occlusion));

/// The nodes nearest to the eye that have a surface, at each level.
fn sample(verifier: &Verifier) -> Vec<(NodeKey, Node)> {
    let (source, eye) = (&*verifier.source, verifier.camera.eye);
    let (mut keys, mut sample) = (NodeKey::roots().to_vec(), Vec::new());
    for level in (0..NodeKey::ROOT_LEVEL).rev() {
        keys = keys.into_iter().flat_map(NodeKey::children).collect();
        keys.retain(|&key| {
            source.bounds().is_none_or(|all| !all.intersection(key.blocks()).is_empty())
                && (level > NodeKey::MAX_LEVEL || source.fill(key) == Fill::Mixed)
        });
        keys.sort_by_key(|key| key.blocks().distance_from(eye) as u64);
        keys.truncate(BEAM);
        let nodes = keys.iter().map(|&key| (key, source.node(key)));
        let wanted = NODES_BY_LEVEL.get(usize::from(level)).copied().unwrap_or(0);
        sample.extend(nodes.filter(|(_, node)| has_surface(node)).take(wanted));
    }
    sample
}

fn has_surface(node: &Node) -> bool {
    let options = MesherChoice::Culled.options(Techniques::default());
    node.chunk != Chunk::AIR && !options.mesh(node, &mut Scratch::default()).quads().is_empty()
}

/// The two sets of options that are checked: with AO and caps, and with neither.
fn variants(mesher: MesherChoice) -> [MeshOptions; 2] {
    [true, false].map(|on| {
        let mut options = mesher.options(Techniques::default());
        (options.ao, options.caps) = (on && mesher != MesherChoice::Naive, on);
        options
    })
}

pub(crate) fn against_reference(verifier: &Verifier) -> Result<Finding, Error> {
    let mut meshers = vec![MesherChoice::Greedy, MesherChoice::Naive];
    meshers.extend(Some(verifier.settings.mesher).filter(|m| matches!(m, MesherChoice::Custom(_))));
    let meshers = Arc::new(meshers);
    let job = move |(key, node): (NodeKey, Node), scratch: &mut Scratch| {
        let mut faces_of = |options: MeshOptions| faces(options.mesh(&node, scratch));
        let reference = variants(MesherChoice::Culled).map(&mut faces_of);
        let mut mismatches = Vec::new();
        for &mesher in meshers.iter() {
            for (options, expected) in variants(mesher).into_iter().zip(&reference) {
                let mut got = match mesher {
                    MesherChoice::Naive if options.caps => continue,
                    _ => faces_of(options),
                };
                // The naive mesher has the hidden faces too.
                if mesher == MesherChoice::Naive {
                    got.retain(|(layer, facing, cell, _)| {
                        !layer.class().is_hidden_by(node.class(cell.to_ivec3() + facing.normal()))
                    });
                }
                let place = |why| format!("{} in {key}: {why}", mesher.name());
                mismatches.push(difference(&got, expected).map(place));
            }
        }
        mismatches
    };
    let mut finding = Finding::new(Check::Meshers);
    verifier.pool.for_each(sample(verifier), job, |mismatches| {
        mismatches.into_iter().for_each(|mismatch| finding.count(mismatch));
        Ok::<(), Error>(())
    })?;
    Ok(finding)
}

fn faces(mesh: &Mesh) -> Vec<Face> {
    let _zone = farfield_profile::zone!("list faces");
    let mut faces = Vec::new();
    for (layer, facing) in Layer::ALL.into_iter().flat_map(|one| Facing::ALL.map(|to| (one, to))) {
        for quad in mesh.group(layer, facing) {
            let look = (quad.facing(), quad.is_cap(), quad.material(), quad.occlusion());
            faces.extend(quad.cells().map(|cell| (layer, facing, cell, look)));
        }
    }
    faces.sort_unstable();
    faces
}

fn difference(got: &[Face], expected: &[Face]) -> Option<String> {
    let _zone = farfield_profile::zone!("compare faces");
    let at = (0..got.len().max(expected.len())).find(|&n| got.get(n) != expected.get(n))?;
    let name = |(layer, facing, cell, _): &Face| {
        format!("the {facing:?} face of cell {:?} in the {layer:?} layer", cell.xyz())
    };
    Some(match (got.get(at), expected.get(at)) {
        (Some(got), Some(right)) if name(got) == name(right) => {
            format!("{} has {:?} instead of {:?}", name(got), got.3, right.3)
        }
        (got, Some(right)) if got.is_none_or(|got| got > right) => {
            format!("{} is missing", name(right))
        }
        _ => format!("{} is one too many", name(&got[at])),
    })
}

pub(crate) fn compute_against_cpu(verifier: &Verifier) -> Result<Finding, Error> {
    let mut mesher = BlockingMesher::new(&verifier.gpu)?;
    against_cpu(&sample(verifier), |packed| Ok(mesher.mesh(packed)?))
}

fn against_cpu(
    nodes: &[(NodeKey, Node)],
    mut compute: impl FnMut(&[PackedNode]) -> Result<Vec<Mesh>, Error>,
) -> Result<Finding, Error> {
    let (mut finding, mut scratch) = (Finding::new(Check::Compute), Scratch::default());
    for options in variants(MesherChoice::Greedy) {
        let packed = Vec::from_iter(nodes.iter().map(|(_, node)| PackedNode::new(node, options)));
        for ((key, node), got) in nodes.iter().zip(compute(&packed)?) {
            let expected = options.mesh(node, &mut scratch);
            finding.count((got != *expected).then(|| {
                let same = got.quads().iter().zip(expected.quads()).take_while(|(a, b)| a == b);
                format!("{key}, from quad {} of {}", same.count(), expected.quads().len())
            }));
        }
    }
    Ok(finding)
}

#[cfg(test)]
mod tests {
    use farfield_engine::{Gpu, GpuOptions};
    use glam::IVec3;

    use super::*;

    #[test]
    fn two_quads_out_of_order_fail_the_compute_check() {
        let key = NodeKey::new(0, IVec3::ZERO);
        let nodes = [(key, farfield_terrain::builtin("sphere", 0, false).unwrap().node(key))];
        let mut options = GpuOptions::default();
        options.validate = true;
        let gpu = Gpu::new(&options).unwrap();
        let mut mesher = BlockingMesher::new(&gpu).unwrap();
        assert!(against_cpu(&nodes, |packed| Ok(mesher.mesh(packed)?)).unwrap().passed());
        let finding = against_cpu(&nodes, |packed| {
            let mesh = mesher.mesh(packed)?.remove(0);
            let mut quads = mesh.quads().to_vec();
            quads.swap(7, 8);
            Ok(vec![Mesh::from_groups(quads, *mesh.counts())])
        });
        let finding = finding.unwrap();
        assert!(!finding.passed() && finding.to_string().contains("from quad 7 of"), "{finding}");
        gpu.check_validation().unwrap();
    }
}
