//! Meshes a list of cells, with no GPU: `cargo run --example cells`

use farfield_mesher::{Mesh, MeshOptions, Mesher};
use farfield_storage::*;

fn mesh(cells: &[[usize; 3]]) -> Result<Mesh, TooManyMaterials> {
    let mut materials = MaterialTable::default();
    let stone = materials.add(Material::new("stone", Class::Opaque, Srgb::hex(0x808080)))?;
    let mut grid = Cells::filled(MaterialId::AIR);
    cells.iter().for_each(|&[x, y, z]| grid.row_mut(y, z)[x] = stone);
    let node = Node { chunk: Chunk::pack(&grid, &materials, 0), apron: Apron::AIR };
    let mut mesh = Mesh::default();
    Mesher::default().mesh(&node, MeshOptions::default(), &mut mesh);
    Ok(mesh)
}

fn main() -> Result<(), TooManyMaterials> {
    for quad in mesh(&[[0, 0, 0], [1, 0, 0], [2, 0, 0], [2, 1, 0]])?.quads() {
        let cells = Vec::from_iter(quad.cells().map(CellPos::xyz));
        println!("{:?} faces of {cells:?}", quad.facing());
    }
    Ok(())
}

#[test]
fn a_row_of_cells_is_one_box() {
    let mesh = mesh(&[[0, 0, 0], [1, 0, 0], [2, 0, 0]]).unwrap();
    assert_eq!(Vec::from_iter(mesh.quads().iter().map(|quad| quad.area())), [1, 1, 3, 3, 3, 3]);
}
