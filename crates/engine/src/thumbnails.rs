//! Small copies of each frame, which Tracy shows on its timeline.

use std::sync::Arc;

use farfield_gpu::{
    Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Image, ImageSpec, Memory, Recorder, vk,
};
use farfield_profile::MarkedFrame;

/// The longer side of a thumbnail. Tracy needs both sides to be multiples of 4.
const LONGER_SIDE_PIXELS: u32 = 320;

struct Thumbnail {
    image: Image,
    readback: Buffer,
    /// Set while a frame in flight is filling `readback`.
    frame: Option<MarkedFrame>,
}

#[derive(Default)]
pub(crate) struct Thumbnails([Option<Thumbnail>; FRAMES_IN_FLIGHT]);

impl Thumbnails {
    /// Records a scaled copy of `picture` if a Tracy viewer is connected.
    pub(crate) fn record(
        &mut self,
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        picture: &Image,
    ) -> Result<(), GpuError> {
        let place = &mut self.0[recorder.frame_index()];
        if !(farfield_profile::is_running() && farfield_profile::is_connected()) {
            *place = None;
            return Ok(());
        }
        let longer = picture.size().into_iter().fold(LONGER_SIDE_PIXELS, u32::max);
        let size = picture
            .size()
            .map(|side| (side * LONGER_SIDE_PIXELS / longer).max(1).next_multiple_of(4));
        let Thumbnail { image, readback, .. } =
            match place.take().filter(|old| old.image.size() == size) {
                Some(old) => place.insert(old),
                None => {
                    let spec = ImageSpec::target("thumbnail", vk::Format::R8G8B8A8_UNORM, size);
                    let bytes = u64::from(4 * size[0] * size[1]);
                    place.insert(Thumbnail {
                        image: Image::new(gpu, ImageSpec { layers: Some(1), ..spec })?,
                        readback: Buffer::new(gpu, "thumbnail", bytes, Memory::Readback)?,
                        frame: None,
                    })
                }
            };
        recorder.transfer_images(c"thumbnail", [&[picture], &[image]], |pass| {
            pass.blit(picture, image)
        });
        recorder.transfer_images(c"thumbnail", [&[image], &[]], |pass| {
            pass.read_image(image, readback)
        });
        Ok(())
    }

    /// Notes which of Tracy's frames the submission with `frame_index` is.
    pub(crate) fn note_submitted(&mut self, frame_index: usize, frame: MarkedFrame) {
        self.0[frame_index].iter_mut().for_each(|thumbnail| thumbnail.frame = Some(frame));
    }

    /// Sends the thumbnail of a finished submission, if it made one.
    pub(crate) fn send(&mut self, frame_index: usize) {
        if let Some(Thumbnail { image, readback, frame }) = &mut self.0[frame_index]
            && let Some(frame) = frame.take()
        {
            frame.attach_image(readback.read(), image.size().map(|side| side as u16));
        }
    }
}
