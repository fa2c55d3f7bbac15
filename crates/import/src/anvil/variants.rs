//! Splits a Minecraft chunk's kinds of block by their surroundings: the thin blocks that hold
//! something up, and the blocks that a biome tints.

use farfield_profile::zone;
use farfield_storage::Class;

use super::biomes::Tint;
use super::blocks::{Appearance, Shape};
use super::column::{Column, SIDE, is_air};
use super::nbt::State;
use crate::parts::Variant;

const LAYER: usize = SIDE * SIDE;

/// Gives each block of the column its [`Variant`].
pub(super) fn find(column: &mut Column) {
    let _zone = zone!("find variants");
    let shape = |(state, _): &(State, u64)| {
        let look = || Appearance::of(&state.name).or_else(|| Appearance::guessed(&state.name));
        (!is_air(&state.name)).then(|| look().map_or(Shape::Cube(Class::Opaque), |look| look.shape))
    };
    let shapes = Vec::from_iter(column.kinds.iter().map(shape));
    keep_supports(column, &shapes);
    tint(column, &shapes);
    // A kind that has lost all its blocks to variants must not become a material, or a warning.
    for (state, _) in column.kinds.iter_mut().filter(|(_, blocks)| *blocks == 0) {
        *state =
            State { name: "minecraft:air".into(), waterlogged: false, variant: Variant::Plain };
    }
}

/// Moves a block from `kind` to its variant. `known` remembers the index of that variant. A column
/// that has no index to spare keeps the block as it is.
fn recast(
    kinds: &mut Vec<(State, u64)>,
    kind: &mut u16,
    known: &mut Option<u16>,
    variant: impl FnOnce() -> Variant,
) {
    if known.is_none() {
        let Ok(next) = u16::try_from(kinds.len()) else { return };
        kinds.push((State { variant: variant(), ..kinds[usize::from(*kind)].0.clone() }, 0));
        *known = Some(next);
    }
    kinds[usize::from(*kind)].1 -= 1;
    *kind = known.unwrap_or(*kind);
    kinds[usize::from(*kind)].1 += 1;
}

/// Marks each stack of posts that has a solid cube on top. A stack that ends in a small block, as a
/// lantern's chain does, hangs and holds nothing up.
fn keep_supports(column: &mut Column, shapes: &[Option<Shape>]) {
    if !shapes.contains(&Some(Shape::Post)) {
        return;
    }
    let shape_at = |y: i32, place: usize| {
        let blocks = column.sections.get(&(y >> 4))?;
        shapes[usize::from(blocks[(y & 15) as usize * LAYER + place])]
    };
    let mut supports = Vec::new();
    for (&section, blocks) in &column.sections {
        let is_post = |n: &usize| shapes[usize::from(blocks[*n])] == Some(Shape::Post);
        for n in (0..blocks.len()).filter(is_post) {
            let (top, place) = (section * SIDE as i32 + (n / LAYER) as i32, n % LAYER);
            if matches!(shape_at(top + 1, place), Some(Shape::Cube(class)) if class != Class::Liquid)
            {
                let stack =
                    (i32::MIN..=top).rev().take_while(|&y| shape_at(y, place) == Some(Shape::Post));
                let bottom = stack.last().unwrap_or(top);
                if shape_at(bottom - 1, place) != Some(Shape::Small) {
                    supports.extend((bottom..=top).map(|y| (y, place)));
                }
            }
        }
    }
    let mut known = vec![None; shapes.len()];
    for (y, place) in supports {
        let blocks = column.sections.get_mut(&(y >> 4)).expect("a post was found there");
        let kind = &mut blocks[(y & 15) as usize * LAYER + place];
        let known = &mut known[usize::from(*kind)];
        recast(&mut column.kinds, kind, known, || Variant::Support);
    }
}

/// Gives grass, leaves and whatever is drawn as water the variant of their biome.
fn tint(column: &mut Column, shapes: &[Option<Shape>]) {
    let Column { kinds, sections, biomes, .. } = column;
    let takes_tint = |((state, _), shape): (&(State, u64), &Option<Shape>)| match shape {
        Some(Shape::Underwater) => true,
        Some(Shape::Small | Shape::Post) => state.waterlogged,
        _ => Tint::of(&state.name).is_some(),
    };
    let mut is_tinted = Vec::from_iter(kinds.iter().zip(shapes).map(takes_tint));
    is_tinted.resize(kinds.len(), false);
    let mut known = vec![None; kinds.len() * biomes.names.len()];
    for (&y, blocks) in sections {
        let Some(biome_at) = biomes.of_section(y) else { continue };
        for (n, kind) in
            blocks.iter_mut().enumerate().filter(|(_, kind)| is_tinted[usize::from(**kind)])
        {
            let biome = usize::from(biome_at(n));
            let known = &mut known[usize::from(*kind) * biomes.names.len() + biome];
            recast(kinds, kind, known, || Variant::InBiome(biomes.names[biome].clone()));
        }
    }
}
