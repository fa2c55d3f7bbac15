//! Where a compute pass places barriers. No driver that the tests have shows a missing one, so
//! these tests record into a stand-in for the driver, which logs the commands that it is given.

use std::cell::RefCell;
use std::ffi::c_void;

use farfield_shaders::shared::FadePush;

use super::*;
use crate::{Frames, Gpu, GpuOptions, ImageSpec, Load, Memory};

thread_local!(static LOG: RefCell<Vec<&'static str>> = RefCell::default());

extern "system" fn dispatch(_: vk::CommandBuffer, _: u32, _: u32, _: u32) {
    LOG.with_borrow_mut(|log| log.push("dispatch"));
}

extern "system" fn dispatch_indirect(_: vk::CommandBuffer, _: vk::Buffer, _: u64) {
    LOG.with_borrow_mut(|log| log.push("indirect"));
}

extern "system" fn barrier(_: vk::CommandBuffer, info: &vk::DependencyInfo<'_>) {
    // SAFETY: the pass gives one memory barrier, which outlives the call.
    let memory = unsafe { *info.p_memory_barriers };
    let is_full = memory.src_stage_mask.contains(Stages::COMPUTE_SHADER)
        && memory.src_access_mask.contains(vk::AccessFlags2::MEMORY_WRITE)
        && memory.dst_stage_mask.contains(Stages::COMPUTE_SHADER | Stages::DRAW_INDIRECT)
        && memory.dst_access_mask == vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE;
    LOG.with_borrow_mut(|log| log.push(if is_full { "barrier" } else { "weak-barrier" }));
}

extern "system" fn bind_pipeline(_: vk::CommandBuffer, _: i32, _: vk::Pipeline) {}

extern "system" fn push(_: vk::CommandBuffer, _: u64, _: u32, _: u32, _: u32, _: *const c_void) {}

/// The commands that `record` sends to the driver, joined by spaces.
fn logged(record: impl FnOnce(&Compute<'_>)) -> String {
    let load = |name: &CStr| match name.to_bytes() {
        b"vkCmdDispatch" => dispatch as *const c_void,
        b"vkCmdDispatchIndirect" => dispatch_indirect as _,
        b"vkCmdPipelineBarrier2" => barrier as _,
        b"vkCmdBindPipeline" => bind_pipeline as _,
        b"vkCmdPushConstants" => push as _,
        _ => std::ptr::null(),
    };
    // SAFETY: each function above has the ABI of its command, and ash panics on any other command.
    let device = unsafe { ash::Device::load_with(load, vk::Device::null()) };
    let barriers = &Barriers::after(Stages::COMPUTE_SHADER);
    record(&Compute(Commands { device: &device, commands: vk::CommandBuffer::null(), barriers }));
    LOG.take().join(" ")
}

fn gpu() -> std::sync::Arc<Gpu> {
    Gpu::new(&GpuOptions { validate: true, ..GpuOptions::default() }).unwrap()
}

#[test]
fn a_dispatch_cannot_be_recorded_without_the_barrier_that_its_accesses_need() {
    let gpu = gpu();
    let layout = crate::Layout::new(&gpu, 0, 0).unwrap();
    let pipeline = Pipeline::compute(&layout, farfield_shaders::FADE_COMP, &[]).unwrap();
    let [a, b] = [(); 2].map(|()| Buffer::new(&gpu, "test", 64, Memory::Device).unwrap());
    let using = |windows| FadePush { windows, ..FadePush::default() };
    for (accesses, expected) in [
        (vec![a.writes(), a.reads()], "dispatch barrier dispatch"),
        (vec![a.writes(), a.reads().offset(32)], "dispatch barrier dispatch"),
        (vec![a.accumulates(), a.reads()], "dispatch barrier dispatch"),
        (vec![a.reads(), a.writes()], "dispatch barrier dispatch"),
        (vec![a.writes(), a.writes()], "dispatch barrier dispatch"),
        (vec![a.writes(), b.writes(), a.reads()], "dispatch dispatch barrier dispatch"),
        (vec![a.writes(), a.reads(), a.writes()], "dispatch barrier dispatch barrier dispatch"),
        (vec![a.writes(), a.reads(), a.reads()], "dispatch barrier dispatch dispatch"),
        (vec![a.reads(), a.reads(), b.writes()], "dispatch dispatch dispatch"),
    ] {
        let log = logged(|pass| {
            accesses.iter().for_each(|&one| pass.dispatch(&pipeline, None, &using(one), [1, 1]));
        });
        assert_eq!(log, expected);
    }

    // An indirect dispatch reads its own size.
    for (size, expected) in [(&a, "dispatch barrier indirect"), (&b, "dispatch indirect")] {
        let log = logged(|pass| {
            pass.dispatch(&pipeline, None, &using(a.writes()), [1, 1]);
            pass.dispatch_indirect(&pipeline, None, &(), (size, 0));
        });
        assert_eq!(log, expected);
    }
    gpu.check_validation().unwrap();
}

#[test]
fn passes_of_one_kind_share_a_barrier_until_their_accesses_conflict() {
    let gpu = gpu();
    let [a, b] = [(); 2].map(|()| Buffer::new(&gpu, "test", 64, Memory::Device).unwrap());
    let mut frames = Frames::new(&gpu).unwrap();
    // The second submission's first pass must wait for the first submission.
    for _ in 0..2 {
        let mut recorder = frames.begin().unwrap();
        recorder.transfer(c"test", |pass| pass.zero(&a));
        recorder.transfer(c"test", |pass| pass.zero(&b));
        assert_eq!(recorder.barriers(), 2);
        recorder.transfer(c"test", |pass| pass.copy_all(&a, &b));
        assert_eq!(recorder.barriers(), 3);
        recorder.compute(c"test", &[], |_| {});
        recorder.transfer(c"test", |pass| pass.zero(&a));
        assert_eq!(recorder.barriers(), 5);
        recorder.submit().unwrap();
    }
    gpu.wait_idle().unwrap();
    gpu.check_validation().unwrap();
}

#[test]
#[should_panic = "a draw may not write"]
fn a_draw_that_writes_a_buffer_is_refused() {
    let gpu = gpu();
    let layout = crate::Layout::new(&gpu, 1, 0).unwrap();
    let pipeline = Pipeline::compute(&layout, farfield_shaders::FADE_COMP, &[]).unwrap();
    let buffer = Buffer::new(&gpu, "test", 64, Memory::Device).unwrap();
    let set = Bindings::new(&layout, &[crate::Binding::Uniform(&buffer)]).unwrap();
    let spec = ImageSpec::target("test", vk::Format::R8G8B8A8_UNORM, [1, 1]);
    let (image, mut frames) = (Image::new(&gpu, spec).unwrap(), Frames::new(&gpu).unwrap());
    frames.begin().unwrap().draw(c"test", &[image.attached(Load::Discard)], &[], |pass| {
        pass.bind(&pipeline, &set, &FadePush { nodes: buffer.writes(), ..FadePush::default() });
    });
}
