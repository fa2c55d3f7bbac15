//! Starting and stopping the Tracy client.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::ops::Range;
use std::time::Duration;

use tracy_client::Client;

use crate::relay;

const RELEASE: (&str, Option<u32>) = include!(concat!(env!("OUT_DIR"), "/release.rs"));
/// The Tracy release whose viewer and capture tool can connect to this build.
pub const TRACY_RELEASE: &str = RELEASE.0;
/// The Tracy protocol number, if the build script knows the release.
pub const TRACY_PROTOCOL: Option<u32> = RELEASE.1;

// This fails to compile if tracy-client does not use the pinned version of tracy-client-sys.
const _: fn(
    tracy_client_sys::___tracy_source_location_data,
) -> tracy_client::sys::___tracy_source_location_data = |same| same;

/// The ports that viewers try, unless `TRACY_PORT` names one.
const PORTS: Range<u16> = 8086..8106;

/// The running Tracy client, listening on loopback. A process has at most one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Session {
    /// The port to which viewers connect.
    pub port: u16,
}

impl Session {
    /// Starts the client. Call this before starting any thread, because it sets an environment
    /// variable.
    pub fn start() -> io::Result<Self> {
        let wanted = std::env::var("TRACY_PORT").ok().map(|port| port.trim().parse::<u16>());
        let wanted =
            wanted.transpose().map_err(|_| io::Error::other("TRACY_PORT is not a port"))?;
        let ports = wanted.map_or(Vec::from_iter(PORTS), |port| vec![port]);
        let on_loopback = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let viewers = TcpListener::bind(&*Vec::from_iter(ports.into_iter().map(on_loopback)))?;
        let client = TcpListener::bind(on_loopback(0))?.local_addr()?;
        // SAFETY: the caller has started no other thread.
        unsafe { std::env::set_var("TRACY_PORT", client.port().to_string()) };
        Client::start().set_thread_name("main");
        let port = viewers.local_addr()?.port();
        let thread = std::thread::Builder::new().name("tracy relay".into());
        thread.spawn(move || relay::serve(&viewers, client))?;
        Ok(Self { port })
    }

    /// Blocks until a viewer connects. A short run would otherwise end before anything was captured.
    pub fn wait_for_viewer(&self) {
        while !Client::is_connected() {
            std::thread::sleep(Duration::from_millis(10));
        }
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

/// Adds a line to what Tracy shows about the program, unless it is there already.
pub fn app_info(text: &str) {
    static SENT: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());
    let Some(mut sent) = SENT.lock().ok().filter(|_| is_running()) else { return };
    if !sent.iter().any(|line| line == text) {
        sent.push(text.into());
        let text = crate::zone::fitted(text);
        // SAFETY: the profiler is running, and it copies the text.
        unsafe {
            tracy_client_sys::___tracy_emit_message_appinfo(text.as_ptr().cast(), text.len())
        };
    }
}
