//! Starting and stopping the Tracy client.

use std::time::Duration;

use tracy_client::Client;

const RELEASE: (&str, Option<u32>) = include!(concat!(env!("OUT_DIR"), "/release.rs"));
/// The Tracy release whose viewer and capture tool can connect to this build.
pub const TRACY_RELEASE: &str = RELEASE.0;
/// The number of its protocol, if the release is one that the build script knows.
pub const TRACY_PROTOCOL: Option<u32> = RELEASE.1;

/// The running Tracy client, listening on loopback. A process has at most one.
#[derive(Debug)]
pub struct Session(());

impl Session {
    /// Starts the client, and blocks until a viewer connects: a short run would otherwise end
    /// before anything was captured.
    pub fn start_and_wait() -> Self {
        Client::start().set_thread_name("main");
        while !Client::is_connected() {
            std::thread::sleep(Duration::from_millis(10));
        }
        Self(())
    }

    /// Sends what is still queued to the viewer, and ends the process with `code`.
    ///
    /// Call it once every other thread that opens zones has been joined. The client cannot be
    /// marked as stopped, so nothing may run after it.
    pub fn exit(self, code: i32) -> ! {
        // SAFETY: `self` proves that the profiler was started, and is consumed, so this runs
        // once. The process exits before any further call into the profiler.
        unsafe { tracy_client::sys::___tracy_shutdown_profiler() };
        std::process::exit(code)
    }
}

/// Whether a [`Session`] has started.
pub fn is_running() -> bool {
    Client::is_running()
}

/// Whether a viewer is connected now.
pub fn is_connected() -> bool {
    Client::is_connected()
}
