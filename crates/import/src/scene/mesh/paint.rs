//! The colour of a triangle at a point, filtered for cells of one size.

use glam::{DVec3, U16Vec4, Vec2, Vec3, Vec4};

use super::soup::{Surface, Vertex};
use super::texture::{Mip, Texture};

/// A triangle of more cells than this may use a coarser mipmap. For a smaller triangle, that would
/// mix in its neighbours on an atlas.
const LARGE_CELLS: f64 = 4.0;

pub(super) struct Paint<'a> {
    surface: &'a Surface,
    origin: DVec3,
    /// The gradients of the barycentric weights of the second corner and of the third.
    gradients: [DVec3; 2],
    uvs: [Vec2; 3],
    colours: [Vec4; 3],
    texture: Option<&'a Mip>,
    /// The mask at full detail, which decides where the holes are, and at the cells' size.
    mask: Option<[&'a Mip; 2]>,
    is_uniform: bool,
}

/// What a triangle is like around a point.
pub(super) struct Sample {
    pub(super) light: Vec3,
    pub(super) is_hole: bool,
    /// About what share of a cell around the point is not a hole.
    pub(super) coverage: f32,
}

impl<'a> Paint<'a> {
    /// `corners` and `area` are in cells.
    pub(super) fn new(
        [a, b, c]: [DVec3; 3],
        area: f64,
        vertices: [&Vertex; 3],
        surface: &'a Surface,
        textures: &'a [Option<Texture>],
    ) -> Self {
        let colour =
            |n: usize| surface.colour * U16Vec4::from(vertices[n].colour).as_vec4() / 65_535.0;
        let (uvs, colours) =
            ([vertices[0].uv, vertices[1].uv, vertices[2].uv], [colour(0), colour(1), colour(2)]);
        let is_uniform =
            surface.texture.is_none() && surface.mask.is_none() && colours == [colours[0]; 3];
        let gradients = [DVec3::ZERO; 2];
        let mut paint = Self {
            surface,
            origin: a,
            gradients,
            uvs,
            colours,
            texture: None,
            mask: None,
            is_uniform,
        };
        if !is_uniform {
            let normal = (b - a).cross(c - a);
            let scaled = normal / normal.length_squared().max(f64::MIN_POSITIVE);
            paint.gradients = [(c - a).cross(scaled), scaled.cross(b - a)];
            let image_share = (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs() / 2.0;
            let share =
                image_share / if area > LARGE_CELLS { area / 2.0 } else { area.max(1.0) } as f32;
            let decoded = |image: Option<usize>| textures[image?].as_ref();
            paint.texture = decoded(surface.texture).map(|texture| texture.mip_for(share));
            paint.mask = decoded(surface.mask).map(|mask| [mask.finest(), mask.mip_for(share)]);
        }
        paint
    }

    pub(super) fn at(&self, point: DVec3) -> Sample {
        let Surface { wrap, cutoff, .. } = *self.surface;
        let (mut colour, mut coverage) = (self.colours[0], 1.0);
        if !self.is_uniform {
            let weight =
                |n: usize| ((point - self.origin).dot(self.gradients[n]) as f32).clamp(0.0, 1.0);
            let (s, t) = (weight(0), weight(1));
            let uv =
                self.uvs[0] + (self.uvs[1] - self.uvs[0]) * s + (self.uvs[2] - self.uvs[0]) * t;
            colour += (self.colours[1] - colour) * s + (self.colours[2] - colour) * t;
            if let Some(texture) = self.texture {
                colour *= texture.sample(uv, wrap).with_w(1.0);
            }
            if let Some([fine, filtered]) = self.mask {
                (colour.w, coverage) =
                    (colour.w * fine.sample(uv, wrap).w, filtered.sample(uv, wrap).w);
            }
        }
        Sample { light: colour.truncate(), is_hole: cutoff > 0.0 && colour.w < cutoff, coverage }
    }
}
