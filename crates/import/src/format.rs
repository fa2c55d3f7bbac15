//! Telling what a path holds: a format that is read, or another that can be named.

use std::fmt;
use std::io::Read;

use crate::archive::Archive;
use crate::folder::{has_extension, plain_name};
use crate::input::Input;
use crate::{ImportError, ImportOptions, anvil, elevation};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Vox,
    Anvil,
    ZippedWorld,
    Png,
    Tiff,
    /// An SRTM tile, a zip of elevation models, or a folder of them.
    Tiles,
}

const TO_HEIGHTS: &str = "convert it to a GeoTIFF or a 16-bit grey PNG";
const TO_VOX: &str = "convert it to a .vox scene";
const UNPACK: &str = "unpack it first";

/// Forms that are not read: their extensions, their signature if they have one, name and advice.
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
    (&["r32", "bil", "flt"], b"", "a raw grid of heights", TO_HEIGHTS),
    (
        &["jpg", "jpeg"],
        b"\xff\xd8\xff",
        "a JPEG picture",
        "give heights as a PNG or a GeoTIFF, and a photograph as --colour-map",
    ),
    (&["webp"], b"", "a WebP picture", "convert it to a PNG"),
    (&["gif"], b"GIF8", "a GIF picture", TO_HEIGHTS),
    (&["bmp", "tga", "pgm"], b"", "a picture in a format other than PNG", TO_HEIGHTS),
    (&["exr"], b"v/1\x01", "an OpenEXR picture", TO_HEIGHTS),
    (&["jp2"], b"\0\0\0\x0cjP", "a JPEG 2000 picture", TO_HEIGHTS),
    (&["asc"], b"ncols", "an ASCII grid", TO_HEIGHTS),
    (&["dt0", "dt1", "dt2"], b"UHL1", "a DTED tile", TO_HEIGHTS),
    (&["nc", "h5"], b"\x89HDF", "a NetCDF or HDF file", TO_HEIGHTS),
    (&["vrt"], b"<VRT", "a GDAL mosaic", "give the folder of its tiles"),
    (&["las", "laz"], b"LASF", "a point cloud", TO_HEIGHTS),
    (&["qb", "qbcl", "vxm", "vxl", "gox", "kv6", "kvx"], b"", "another editor's model", TO_VOX),
    (&["glb", "gltf", "obj", "stl", "ply", "fbx"], b"", "a polygon mesh", TO_VOX),
    (&["7z"], b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (&["rar"], b"Rar!", "a RAR archive", UNPACK),
    (&["tar", "tgz", "gz"], b"", "a tar or gzip archive", UNPACK),
];

impl Format {
    /// Goes by the signature, and by the name for regions and SRTM tiles, which have none.
    pub(crate) fn of(input: Input<'_>, options: &ImportOptions) -> Result<Self, ImportError> {
        let path = input.path;
        let metadata = path.metadata().map_err(ImportError::io(path))?;
        if metadata.is_dir() {
            let has_tiles = !anvil::is_world(path)? && !elevation::files(path, options)?.is_empty();
            return Ok(if has_tiles { Self::Tiles } else { Self::Anvil });
        } else if !metadata.is_file() {
            return Err(input.unsupported("it is a pipe or a device; give a file or a folder"));
        }
        let mut start = Vec::new();
        input.open()?.take(8).read_to_end(&mut start).map_err(ImportError::io(path))?;
        let name = plain_name(path);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let signed = match &start[..] {
            [b'P', b'K', 3, 4, ..] if extension != "mcworld" => return Self::of_archive(input),
            [b'V', b'O', b'X', b' ', ..] => Some(Self::Vox),
            b"\x89PNG\r\n\x1a\n" => Some(Self::Png),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            _ => None,
        };
        let named = match extension {
            "vox" => Some(Self::Vox),
            "png" => Some(Self::Png),
            "tif" | "tiff" | "geotiff" => Some(Self::Tiff),
            "mca" => Some(Self::Anvil),
            "hgt" => Some(Self::Tiles),
            "gz" if name.ends_with(".hgt.gz") => Some(Self::Tiles),
            "zip" => Some(Self::ZippedWorld),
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
            (Some(Self::Tiles), ..) => return Ok(Self::Tiles),
            (None, ..) if name.contains(".mca.") && extension != "gz" => return Ok(Self::Anvil),
            (.., Some((_, _, form, advice))) => format!("it is {form}; {advice}"),
            (Some(named), ..) => {
                format!("it does not start as a {named} does; check what kind of file it is")
            }
            _ if name == "level.dat" => "give the world folder that it is in".into(),
            _ if extension == "mcr" => anvil::MCREGION_REFUSAL.into(),
            _ => "its format is unknown; give a .vox scene, a .png heightmap, an .hgt or GeoTIFF \
                elevation model, or a Minecraft .mca file or world"
                .into(),
        };
        Err(input.unsupported(cause))
    }

    fn of_archive(input: Input<'_>) -> Result<Self, ImportError> {
        let members = Archive::open(input)?.members()?;
        let has = |extensions| members.iter().any(|member| has_extension(&member.name, extensions));
        if has(&["mca", "mcr", "ldb"]) {
            Ok(Self::ZippedWorld)
        } else if has(&elevation::EXTENSIONS) {
            Ok(Self::Tiles)
        } else {
            Err(input.unsupported(
                "it is a zip archive with no Minecraft regions and no elevation models; unzip it",
            ))
        }
    }

    /// Whether it is read as a landscape, with a sea and a cover by true height.
    pub(crate) fn is_landscape(self, options: &ImportOptions) -> bool {
        let ImportOptions { sea_level, encoding, colour_map, .. } = options;
        let is_asked = sea_level.is_some() || encoding.is_some() || colour_map.is_some();
        matches!(self, Self::Tiff | Self::Tiles) || (self == Self::Png && is_asked)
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
        })
    }
}
