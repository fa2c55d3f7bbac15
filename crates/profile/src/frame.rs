//! Frame marks, named sets of frames, and frame images.

use std::sync::atomic::{AtomicU64, Ordering};

use tracy_client::{Client, Frame, FrameName};

use crate::zone::Started;

/// How many frames have ended.
static MARKS: AtomicU64 = AtomicU64::new(0);

/// A frame that has ended, to which an image can still be attached.
#[derive(Clone, Copy)]
pub struct MarkedFrame(u64);

/// Marks the end of a frame.
pub fn frame_mark() -> MarkedFrame {
    let Some(client) = Client::running() else { return MarkedFrame(0) };
    client.frame_mark();
    MarkedFrame(MARKS.fetch_add(1, Ordering::Relaxed))
}

impl MarkedFrame {
    /// Attaches an RGBA image, whose sides must be multiples of 4, to the frame.
    pub fn attach_image(self, pixels: &[u8], [width, height]: [u16; 2]) {
        assert!(pixels.len() == 4 * usize::from(width) * usize::from(height));
        let frames_ago = u8::try_from(MARKS.load(Ordering::Relaxed) - self.0);
        if let (Some(client), Ok(frames_ago)) = (Client::running(), frames_ago) {
            client.frame_image(pixels, width, height, frames_ago, false);
        }
    }
}

/// A named set of frames with gaps between them. Tracy numbers them from 1.
pub struct FrameSet(Option<FrameName>);

/// A frame of a [`FrameSet`], which ends when it is dropped.
pub struct OpenFrame {
    _frame: Started<Frame>,
}

impl FrameSet {
    /// A set called `name`.
    pub fn new(name: &str) -> Self {
        Self(Client::is_running().then(|| FrameName::new_leak(name.to_owned())))
    }

    /// Starts the set's next frame.
    pub fn begin(&self) -> OpenFrame {
        let _frame = match Client::running().zip(self.0) {
            Some((client, name)) => Started::new(|| client.non_continuous_frame(name)),
            None => Started::NONE,
        };
        OpenFrame { _frame }
    }
}
