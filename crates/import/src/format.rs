//! Detects the format of a path. Common unsupported formats are recognised too, for a better error.

use std::fmt;
use std::io::Read;
use std::path::Path;

use farfield_options::{OptionSet, tags};

use crate::archive::Archive;
use crate::folder::{has_extension, plain_name};
use crate::input::Input;
use crate::point_rows::for_each_point;
use crate::scene::{array, ply::Ply};
use crate::{ImportError, Reading, WorldOptions, anvil, heights};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Vox,
    Anvil,
    ZippedWorld,
    Png,
    Tiff,
    /// Any other file of heights, or an archive or a folder of them.
    Tiles,
    Gltf,
    Obj,
    Stl,
    /// A PLY with faces. [`Self::of_file`] gives this for any PLY.
    Ply,
    PlyPoints,
    Las,
    TextPoints,
    /// An array of blocks. [`Self::of_file`] gives this for any array.
    Array,
    HeightArray,
}

const TO_HEIGHTS: &str = "convert it to a GeoTIFF or a 16-bit grey PNG";
/// Stands for [`to_geotiff`], which needs the file's name.
const BY_GDAL: &str = "";
const TO_VOX: &str = "convert it to a .vox scene";
const UNPACK: &str = "unpack it first";

/// Unsupported formats, each with its extensions, its signature if it has one, its name and advice.
const FOREIGN: &[(&[&str], &[u8], &str, &str)] = &[
    (
        &["schem", "schematic", "litematic", "nbt", "mcstructure"],
        b"",
        "a Minecraft schematic",
        "paste it into a world, or convert it to a .vox scene",
    ),
    (&["mcworld"], b"", "a Bedrock Edition world", "convert it to Java Edition first"),
    (&["linear"], b"", "a region in the Linear format", "convert it back to .mca"),
    (&["r16", "raw", "raw16"], b"", "a RAW16 heightmap, which does not hold its size", TO_HEIGHTS),
    (&["r32"], b"", "a raw grid of heights", TO_HEIGHTS),
    (
        &["bil", "bip", "bsq", "flt", "hdr"],
        b"",
        "a raw grid of heights with a header file",
        BY_GDAL,
    ),
    (&["img"], b"EHFA", "an Erdas Imagine or planetary raster", BY_GDAL),
    (&["dem"], b"", "a USGS or GTOPO30 elevation model", BY_GDAL),
    (&["adf"], b"", "an ArcInfo grid", BY_GDAL),
    (&["gpkg"], b"", "a GeoPackage", BY_GDAL),
    (
        &["bag", "bt", "cub", "ecw", "grd", "hf2", "lbl", "rst", "sdat", "sid", "ter"],
        b"",
        "a raster in another format",
        BY_GDAL,
    ),
    (
        &["jpg", "jpeg"],
        b"\xff\xd8\xff",
        "a JPEG picture",
        "give heights as a PNG or a GeoTIFF, and a photograph as --colour-map",
    ),
    (&["webp"], b"", "a WebP picture", BY_GDAL),
    (&["gif"], b"GIF8", "a GIF picture", BY_GDAL),
    (&["bmp", "tga", "pgm"], b"", "a picture in a format other than PNG", BY_GDAL),
    (&["exr"], b"v/1\x01", "an OpenEXR picture", BY_GDAL),
    (&["jp2"], b"\0\0\0\x0cjP", "a JPEG 2000 picture", BY_GDAL),
    (&["dt0", "dt1", "dt2"], b"UHL1", "a DTED tile", BY_GDAL),
    (&["nc", "h5", "hdf"], b"\x89HDF", "a NetCDF or HDF file", BY_GDAL),
    (&["vrt"], b"<VRT", "a GDAL mosaic", BY_GDAL),
    (
        &["e57", "pcd", "ptx"],
        b"ASTM-E57",
        "a point cloud in another format",
        "convert it to LAS or PLY",
    ),
    (&["qb", "qbcl", "vxm", "vxl", "gox", "kv6", "kvx"], b"", "another editor's model", TO_VOX),
    (
        &["fbx", "dae", "3ds", "3mf", "blend", "off", "usd", "usdc", "usdz"],
        b"",
        "a mesh in another format",
        "export it as glTF",
    ),
    (&["7z"], b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (&["rar"], b"Rar!", "a RAR archive", UNPACK),
    (&["tar", "tgz", "gz"], b"", "a tar or gzip archive", UNPACK),
];

/// The advice for a raster that GDAL reads and farfield does not.
pub(crate) fn to_geotiff(path: &Path) -> String {
    let is_tiff = has_extension(path, &["tif", "tiff"]);
    let copy = path.with_extension(if is_tiff { "deflate.tif" } else { "tif" });
    let [from, to] = [path, &copy].map(|path| {
        let text = path.display().to_string();
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        match () {
            () if is_plain => text,
            () if cfg!(windows) => format!("\"{text}\""),
            () => format!("'{}'", text.replace('\'', r"'\''")),
        }
    });
    format!("convert it with `gdal_translate -co COMPRESS=DEFLATE {from} {to}`")
}

/// Whether a text starts with points, or is in an encoding that hides them.
fn may_be_points(input: Input<'_>) -> bool {
    matches!(
        for_each_point(input, |_, _| Ok(false)),
        Ok(false) | Err(ImportError::Unsupported { .. })
    )
}

impl Format {
    /// Detects a format by its signature. Regions and SRTM tiles have none, and are detected by
    /// name.
    pub(crate) fn of(input: Input<'_>, options: &WorldOptions) -> Result<Self, ImportError> {
        let path = input.path;
        let metadata = path.metadata().map_err(ImportError::io(path))?;
        if metadata.is_dir() {
            return Self::of_folder(input, options);
        } else if !metadata.is_file() {
            return Err(input.unsupported("it is a pipe or a device; give a file or a folder"));
        } else if Archive::is_signed(input)? && !has_extension(path, &["mcworld", "npz"]) {
            return Self::of_archive(input, options);
        }
        let is_packed_heights =
            has_extension(path, &["gz"]) && heights::has_heights_by_name(path, options);
        match is_packed_heights && metadata.len() > 0 {
            true => Ok(Self::Tiles),
            false => Self::of_file(input)?.by_contents(input),
        }
    }

    /// Tells apart the formats that share an extension.
    fn by_contents(self, input: Input<'_>) -> Result<Self, ImportError> {
        let is_xyz = has_extension(input.path, &["xyz"]);
        Ok(match self {
            Self::Ply if Ply::open(input)?.count("face") == 0 => Self::PlyPoints,
            Self::Array if array::Header::read(input)?.shape.len() == 2 => Self::HeightArray,
            Self::Tiles if is_xyz && heights::is_point_cloud(input)? => Self::TextPoints,
            format => format,
        })
    }

    fn of_folder(input: Input<'_>, options: &WorldOptions) -> Result<Self, ImportError> {
        if anvil::is_world(input.path)? {
            return Ok(Self::Anvil);
        } else if !heights::files(input.path, options, Reading::Fresh.scope())?.is_empty() {
            return Ok(Self::Tiles);
        }
        let is_raster =
            |path: &&_| FOREIGN.iter().any(|form| form.3 == BY_GDAL && has_extension(path, form.0));
        // Of a header and its data, the data is the larger.
        let files = heights::walk(input.path)?;
        let rasters = files.iter().map(|path| path.as_path()).filter(is_raster);
        match rasters.max_by_key(|path| path.metadata().map_or(0, |it| it.len())) {
            Some(path) => Self::of_file(Input { path, ..input }).and(Ok(Self::Anvil)),
            None => Ok(Self::Anvil),
        }
    }

    /// The format of a file that is not an archive.
    pub(crate) fn of_file(input: Input<'_>) -> Result<Self, ImportError> {
        let (path, mut start) = (input.path, Vec::new());
        input.open()?.take(8).read_to_end(&mut start).map_err(ImportError::io(path))?;
        let name = plain_name(path);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let signed = match &start[..] {
            [b'V', b'O', b'X', b' ', ..] => Some(Self::Vox),
            b"\x89PNG\r\n\x1a\n" => Some(Self::Png),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            [b'g', b'l', b'T', b'F', ..] => Some(Self::Gltf),
            [b'L', b'A', b'S', b'F', ..] => Some(Self::Las),
            [b'p', b'l', b'y', b'\n' | b'\r', ..] => Some(Self::Ply),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Self::Array),
            _ if start.to_ascii_lowercase().starts_with(b"ncols") => Some(Self::Tiles),
            _ => None,
        };
        let named = match extension {
            "vox" => Some(Self::Vox),
            "png" => Some(Self::Png),
            "tif" | "tiff" | "geotiff" => Some(Self::Tiff),
            "mca" => Some(Self::Anvil),
            "hgt" | "asc" | "xyz" => Some(Self::Tiles),
            "zip" => Some(Self::ZippedWorld),
            "gltf" | "glb" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "las" | "laz" => Some(Self::Las),
            "csv" | "tsv" | "pts" if signed.is_none() => Some(Self::TextPoints),
            "txt" if signed.is_none() && may_be_points(input) => Some(Self::TextPoints),
            "npy" | "npz" => Some(Self::Array),
            _ => None,
        };
        let by_signature =
            FOREIGN.iter().find(|form| !form.1.is_empty() && start.starts_with(form.1));
        let foreign =
            by_signature.or_else(|| FOREIGN.iter().find(|form| form.0.contains(&extension)));
        let cause = match (named, signed, foreign) {
            (Some(named), Some(signed), _) if named != signed => {
                format!("it is named as a {named} but holds a {signed}; correct its extension")
            }
            (_, Some(format), _) | (Some(format @ Self::Anvil), ..) => return Ok(format),
            (Some(named), ..) if start.is_empty() => {
                format!("it is an empty file, not a {named}; copy or export it again")
            }
            (Some(format), ..) if format.may_lack_signature() => return Ok(format),
            (None, ..) if name.contains(".mca.") && extension != "gz" => return Ok(Self::Anvil),
            (.., Some((_, _, form, BY_GDAL))) => format!("it is {form}; {}", to_geotiff(path)),
            (.., Some((_, _, form, advice))) => format!("it is {form}; {advice}"),
            (Some(named), ..) => {
                format!("it does not start as a {named} does; check what kind of file it is")
            }
            _ if name == "level.dat" => "give the world folder that it is in".into(),
            _ if extension == "mcr" => anvil::MCREGION_REFUSAL.into(),
            _ => format!(
                "its format is unknown; give a .vox scene, a .png heightmap, an elevation model, a \
                 mesh, a point cloud, a NumPy array, or a Minecraft .mca file or world. If it is another kind of raster, {}",
                to_geotiff(path)
            ),
        };
        Err(input.unsupported(cause))
    }

    fn of_archive(input: Input<'_>, options: &WorldOptions) -> Result<Self, ImportError> {
        let members = Archive::open(input)?.members()?;
        let has = |extensions| members.iter().any(|member| has_extension(&member.name, extensions));
        if has(&["mca", "mcr", "ldb"]) {
            Ok(Self::ZippedWorld)
        } else if members.iter().any(|member| heights::has_heights_by_name(&member.name, options)) {
            Ok(Self::Tiles)
        } else {
            Err(input.unsupported(
                "it is a zip archive with no Minecraft regions and no elevation models that \
                 farfield reads; unzip it, and convert any raster in it with `gdal_translate RASTER out.tif`",
            ))
        }
    }

    fn may_lack_signature(self) -> bool {
        self.is_mesh() || matches!(self, Self::Tiles | Self::TextPoints | Self::Array)
    }

    pub(crate) fn is_mesh(self) -> bool {
        matches!(self, Self::Gltf | Self::Obj | Self::Stl | Self::Ply)
    }

    pub(crate) fn is_points(self) -> bool {
        matches!(self, Self::PlyPoints | Self::Las | Self::TextPoints)
    }

    pub(crate) fn has_heights(self) -> bool {
        matches!(self, Self::Png | Self::Tiff | Self::Tiles | Self::HeightArray)
    }

    /// Whether the format is read as a landscape, with a sea and with ground cover chosen by true
    /// height.
    pub(crate) fn is_landscape(self, options: &WorldOptions) -> bool {
        let is_asked = !options.given(tags::LANDSCAPE).is_empty();
        matches!(self, Self::Tiff | Self::Tiles) || (self.has_heights() && is_asked)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vox => "MagicaVoxel scene",
            Self::Anvil => "Minecraft region",
            Self::ZippedWorld => "zipped world",
            Self::Png => "PNG heightmap",
            Self::Tiff => "GeoTIFF",
            Self::Tiles => "tile of heights",
            Self::Gltf => "glTF scene",
            Self::Obj => "Wavefront OBJ mesh",
            Self::Stl => "mesh in STL",
            Self::Ply => "PLY mesh",
            Self::PlyPoints => "PLY point cloud",
            Self::Las => "LAS point cloud",
            Self::TextPoints => "text of points",
            Self::Array => "NumPy array",
            Self::HeightArray => "NumPy heightmap",
        })
    }
}
