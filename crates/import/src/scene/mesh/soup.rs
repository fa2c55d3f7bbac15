//! What every mesh reader gives: triangles in one space, their surfaces, and the images that those name.

use std::io::Read;
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::polygon::triangulate;
use super::texture::{Channels, Image, Origin, Wrap};
use crate::ImportError;
use crate::input::Input;
use crate::scene::colour::{of_shares, to_light};

/// The most triangles of a scene, counting every instance.
const MAX_TRIANGLES: u64 = 1 << 26;
const MAX_VERTICES: u64 = 3 * MAX_TRIANGLES;
/// A triangle's memory at its peak, while the index sorts it.
const TRIANGLE_BYTES: u64 = 48;
pub(super) const SIMPLIFY: &str = "simplify the mesh, or export a part of it";
/// The colour of a mesh that has none, in linear light.
pub(super) const GREY: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) position: DVec3,
    /// Texture coordinates from the image's top left, with any transform applied.
    pub(super) uv: Vec2,
    /// Linear light and alpha, as shares of 65,535.
    pub(super) colour: [u16; 4],
}

impl Vertex {
    pub(super) fn new(position: DVec3) -> Self {
        Self { position, uv: Vec2::ZERO, colour: [u16::MAX; 4] }
    }

    pub(super) fn set_light(&mut self, light: Vec4) {
        self.colour = (light * 65_535.0 + 0.5).to_array().map(|channel| channel as u16);
    }

    /// Sets the colour from sRGB channels from 0 to 1.
    pub(super) fn set_srgb(&mut self, shares: Vec3) {
        self.set_light(to_light(of_shares(shares)).extend(1.0));
    }
}

/// Its corners run anticlockwise, seen from the front.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub(super) corners: [u32; 3],
    pub(super) surface: u32,
}

/// A material of the file.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    /// Linear light and alpha, which multiply the texture and the vertices' colours.
    pub(super) colour: Vec4,
    /// The colour texture, as an index of the soup's images.
    pub(super) texture: Option<usize>,
    /// The image whose alpha multiplies the surface's own. It may be the same as `texture`.
    pub(super) mask: Option<usize>,
    pub(super) wrap: [Wrap; 2],
    /// The surface has a hole wherever its alpha is under this.
    pub(super) cutoff: f32,
    pub(super) is_glass: bool,
}

impl Surface {
    pub(super) fn plain(colour: Vec4) -> Self {
        Self {
            colour,
            texture: None,
            mask: None,
            wrap: [Wrap::Repeat; 2],
            cutoff: 0.0,
            is_glass: false,
        }
    }
}

#[derive(Default)]
pub(super) struct Soup {
    pub(super) vertices: Vec<Vertex>,
    pub(super) triangles: Vec<Triangle>,
    pub(super) surfaces: Vec<Surface>,
    pub(super) images: Vec<Image>,
    pub(super) warnings: Vec<String>,
}

impl Soup {
    /// Makes room for more vertices and triangles, or refuses a mesh that would be too large.
    pub(super) fn reserve(
        &mut self,
        input: Input<'_>,
        vertices: u64,
        triangles: u64,
    ) -> Result<(), ImportError> {
        let all_vertices = vertices.saturating_add(self.vertices.len() as u64);
        let all_triangles = triangles.saturating_add(self.triangles.len() as u64);
        for (count, limit, what) in
            [(all_triangles, MAX_TRIANGLES, "triangles"), (all_vertices, MAX_VERTICES, "vertices")]
        {
            if count > limit {
                return Err(input.too_large(format!(
                    "it has {count} {what}, over the limit of {limit}; {SIMPLIFY}"
                )));
            }
        }
        input.check_memory(bytes(all_vertices, all_triangles), SIMPLIFY)?;
        self.vertices.reserve(vertices as usize);
        self.triangles.reserve(triangles as usize);
        Ok(())
    }

    pub(super) fn bytes(&self) -> u64 {
        bytes(self.vertices.len() as u64, self.triangles.len() as u64)
    }

    /// Adds a polygon, whose corners are vertices of the soup.
    pub(super) fn add_face(
        &mut self,
        input: Input<'_>,
        corners: &[u32],
        surface: u32,
    ) -> Result<(), ImportError> {
        if let [a, b, c] = *corners {
            self.triangles.push(Triangle { corners: [a, b, c], surface });
            return Ok(());
        }
        let point = |corner: &u32| Some(self.vertices.get(*corner as usize)?.position);
        let points =
            corners.iter().map(point).collect::<Option<Vec<_>>>().filter(|all| all.len() > 3);
        let points = points.ok_or_else(|| {
            input.damaged("a face names a vertex that is not there, or has under 3")
        })?;
        let triangles = triangulate(&points).into_iter();
        self.triangles
            .extend(triangles.map(|it| Triangle { corners: it.map(|n| corners[n]), surface }));
        Ok(())
    }

    /// The index of an image, which is added unless it is there already.
    pub(super) fn image(
        &mut self,
        name: String,
        channels: Channels,
        origin: impl FnOnce() -> Result<Origin, ImportError>,
    ) -> Result<usize, ImportError> {
        let known = self.images.iter().position(|it| it.name == name && it.channels == channels);
        if known.is_none() {
            self.images.push(Image { name, channels, origin: origin()? });
        }
        Ok(known.unwrap_or(self.images.len() - 1))
    }

    /// The index of the image in a file.
    pub(super) fn image_file(
        &mut self,
        path: PathBuf,
        channels: Channels,
    ) -> Result<usize, ImportError> {
        self.image(path.display().to_string(), channels, || Ok(Origin::File(path)))
    }
}

fn bytes(vertices: u64, triangles: u64) -> u64 {
    vertices * size_of::<Vertex>() as u64 + triangles * TRIANGLE_BYTES
}

/// The whole of a file, unless `copies` of it would not fit in memory.
pub(super) fn read_whole(input: Input<'_>, copies: u64) -> Result<Vec<u8>, ImportError> {
    let (mut file, mut bytes) = (input.open()?, Vec::new());
    let length = input.path.metadata().map_err(ImportError::io(input.path))?.len();
    input.check_memory(length.saturating_mul(copies), SIMPLIFY)?;
    file.read_to_end(&mut bytes).map_err(ImportError::io(input.path))?;
    Ok(bytes)
}

/// The path of the file that `input` calls `name`. An address on a network is refused. If the name
/// leads nowhere, as a path of its author's machine does, a file beside `input` will do.
pub(super) fn named_file(input: Input<'_>, name: &str) -> Result<PathBuf, ImportError> {
    let name = name.replace('\\', "/");
    if name.starts_with("//") || name.contains("://") {
        return Err(input.unsupported(format!(
            "it names {name}, and farfield fetches nothing; save that file beside it, and name it there"
        )));
    }
    let folder = input.path.parent().unwrap_or(Path::new(""));
    let (given, beside) =
        (folder.join(&name), folder.join(name.rsplit('/').next().unwrap_or_default()));
    Ok(if !given.exists() && beside.is_file() { beside } else { given })
}
