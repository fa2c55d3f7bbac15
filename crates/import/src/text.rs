//! Reading the formats that are text, in bounded memory.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use crate::ImportError;
use crate::input::Input;

const MAX_SIDE_FILE_BYTES: u64 = 4 << 20;
const MAX_PIECE_BYTES: usize = 4096;

/// Opens a text after its byte order mark.
pub(crate) fn open(input: Input<'_>) -> Result<BufReader<File>, ImportError> {
    let mut file = input.open()?;
    match file.fill_buf().map_err(ImportError::io(input.path))? {
        [0xef, 0xbb, 0xbf, ..] => file.consume(3),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, 0, ..] => {
            return Err(input.unsupported("it is UTF-16 text; save it as UTF-8"));
        }
        _ => {}
    }
    Ok(file)
}

/// The whole of a small text.
pub(crate) fn read(input: Input<'_>) -> Result<String, ImportError> {
    let mut bytes = Vec::new();
    open(input)?
        .take(MAX_SIDE_FILE_BYTES)
        .read_to_end(&mut bytes)
        .map_err(ImportError::io(input.path))?;
    match (bytes.len() as u64) < MAX_SIDE_FILE_BYTES {
        true => Ok(String::from_utf8_lossy(&bytes).into()),
        false => Err(input.too_large("a side file may have up to 4 MiB; move it away")),
    }
}

/// A number, whose decimal mark may be a comma.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| text.replacen(',', ".", 1).parse().ok())
}

/// A text as its words, or as its lines. None is empty.
pub(crate) struct Pieces<'a> {
    input: Input<'a>,
    file: BufReader<File>,
    are_lines: bool,
    piece: Vec<u8>,
    /// The line of the last piece, from 1.
    pub(crate) line: u64,
}

impl<'a> Pieces<'a> {
    pub(crate) fn new(input: Input<'a>, are_lines: bool) -> Result<Self, ImportError> {
        Ok(Self { input, file: open(input)?, are_lines, piece: Vec::new(), line: 1 })
    }

    /// The next piece, with `?` for each byte that is not ASCII.
    pub(crate) fn next(&mut self) -> Result<Option<&str>, ImportError> {
        let are_lines = self.are_lines;
        let is_gap = |byte: &u8| {
            matches!(byte, b'\n' | b'\r' | 0x1a) || (!are_lines && byte.is_ascii_whitespace())
        };
        self.piece.clear();
        loop {
            let buffer = self.file.fill_buf().map_err(ImportError::io(self.input.path))?;
            let gap =
                buffer.iter().take_while(|byte| self.piece.is_empty() && is_gap(byte)).count();
            let end = gap + buffer[gap..].iter().take_while(|byte| !is_gap(byte)).count();
            self.line += buffer[..gap].iter().filter(|byte| **byte == b'\n').count() as u64;
            self.piece.extend(&buffer[gap..end]);
            let is_whole = end < buffer.len() || buffer.is_empty();
            self.file.consume(end);
            if self.piece.len() > MAX_PIECE_BYTES {
                return Err(self
                    .input
                    .damaged(format!("line {} is not a list of numbers", self.line)));
            } else if is_whole {
                break;
            }
        }
        self.piece.iter_mut().filter(|byte| !byte.is_ascii()).for_each(|byte| *byte = b'?');
        Ok(str::from_utf8(&self.piece).ok().filter(|piece| !piece.is_empty()))
    }
}
