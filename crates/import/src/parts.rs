//! Reading a world of chunks a part at a time, so that it need not fit in memory.

use std::path::PathBuf;

use farfield_storage::{Chunk, MaterialTable, MemoryWorld, NodeKey};
use serde::{Deserialize, Serialize};

use crate::ImportError;
use crate::request::{Request, USE_REGION};

/// A batch of full-detail chunks. No key appears in two parts.
type Part = Vec<(NodeKey, Chunk)>;

/// A format whose world divides into tiles, in an order that depends only on its files and options.
pub(crate) trait Reader {
    /// The number of tiles.
    fn tiles(&self) -> u64;

    /// Reads one or more tiles after the first `done`. Returns their number and their chunks.
    fn read(&mut self, request: &Request, done: u64) -> Result<(u64, Part), ImportError>;

    /// The materials of the tiles so far.
    fn materials(&self) -> &MaterialTable;

    /// Every file that blocks may come from.
    fn files(&self, request: &Request) -> Result<Vec<PathBuf>, ImportError> {
        Ok(vec![request.path.to_owned()])
    }

    /// The state that a resumed import needs of the tiles read so far.
    fn notes(&self) -> Notes {
        Notes::default()
    }

    /// Restores the state from an earlier reader of the same world.
    fn recall(&mut self, _request: &Request, _notes: Notes) -> Result<(), ImportError> {
        Ok(())
    }

    /// What was left out of the tiles so far, or guessed.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A reader's state that could be rebuilt only by reading its tiles again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Notes {
    /// Each kind of block in the order in which it was met: name, waterlogging and count.
    pub(crate) kinds: Vec<(String, bool, u64)>,
    /// The variant of each of `kinds`, or `None` if the world is read without variants.
    #[serde(default)]
    pub(crate) variants: Option<Vec<Variant>>,
    /// The file and the error of each damaged Minecraft chunk.
    pub(crate) skipped: Vec<(String, String)>,
    pub(crate) unfinished: u64,
}

/// What a Minecraft block's surroundings make of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Variant {
    Plain,
    /// A thin block that holds something up, and so is kept.
    Support,
    /// A block that takes the tint of the biome with this name.
    InBiome(String),
}

/// A point from which [`Parts`] can resume. It is valid only for the same files, options and
/// release.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    tiles: u64,
    notes: Notes,
}

/// A world that is being read. It holds the cells of one part at a time.
pub struct Parts<'a> {
    request: Request<'a>,
    reader: Box<dyn Reader>,
    done: u64,
}

impl<'a> Parts<'a> {
    pub(crate) fn new(request: Request<'a>, reader: impl Reader + 'static) -> Self {
        Self { request, reader: Box::new(reader), done: 0 }
    }

    /// The next few full-detail chunks, or `None` at the end. No key comes twice.
    pub fn read(&mut self) -> Result<Option<Part>, ImportError> {
        let total = self.reader.tiles();
        (self.request.progress)(self.done.min(total), total);
        if self.done >= total {
            return Ok(None);
        }
        let (tiles, part) = self.reader.read(&self.request, self.done)?;
        self.done += tiles;
        Ok(Some(part))
    }

    /// The materials of the parts so far. Later parts only add to them.
    pub fn materials(&self) -> &MaterialTable {
        self.reader.materials()
    }

    /// Every file that blocks may come from.
    pub fn files(&self) -> Result<Vec<PathBuf>, ImportError> {
        self.reader.files(&self.request)
    }

    /// The point to resume from, after the parts read so far.
    pub fn bookmark(&self) -> Bookmark {
        Bookmark { tiles: self.done, notes: self.reader.notes() }
    }

    /// Resumes from a bookmark, with any number of workers. Panics if a part has been read.
    pub fn resume(&mut self, bookmark: Bookmark) -> Result<(), ImportError> {
        assert_eq!(self.done, 0, "only a reader at its start can resume");
        self.done = bookmark.tiles;
        self.reader.recall(&self.request, bookmark.notes)
    }

    /// What was left out, skipped or guessed so far, in words for the user.
    pub fn warnings(&self) -> Vec<String> {
        [self.request.warnings.clone(), self.reader.warnings()].concat()
    }

    /// Reads the whole world into memory, with its warnings. Fails if it would not fit.
    pub(crate) fn into_memory(mut self) -> Result<(MemoryWorld, Vec<String>), ImportError> {
        let advice = format!(
            "convert it once with `farfield import {} -o FILE.farfield` and open that, \
            or {USE_REGION}",
            self.request.path.display()
        );
        let (mut chunks, mut held_bytes) = (Vec::new(), 0);
        while let Some(part) = self.read()? {
            for (key, chunk) in part {
                // Count the chunk's entries in this list and in the world's table, each with spare
                // capacity.
                held_bytes += (chunk.bytes() + 4 * size_of_val(&(key, &chunk))) as u64;
                chunks.push((key, chunk));
            }
            self.request.check_memory(self.expected_bytes(held_bytes), &advice)?;
        }
        let rule = self.request.options.downsample;
        Ok((MemoryWorld::new(self.materials().clone(), chunks, rule), self.warnings()))
    }

    /// A lower estimate of the whole world's memory, so that a hopeless world is refused early.
    /// Once enough has been read, it is an eighth of the extrapolated size.
    fn expected_bytes(&self, held_bytes: u64) -> u64 {
        let is_fair = held_bytes > self.request.memory_limit_bytes / 16;
        let predicted = (held_bytes / self.done).saturating_mul(self.reader.tiles());
        held_bytes.max(if is_fair { predicted / 8 } else { 0 })
    }
}
