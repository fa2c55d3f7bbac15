//! The Tracy client, from the viewer's side of its own loopback port.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use farfield_profile::TRACY_PROTOCOL;
use tempfile::tempdir;

use crate::{TINY, farfield};

const WELCOME: u8 = 1;

/// A benchmark that goes on until it is dropped.
struct Endless(Child);

impl Endless {
    fn start(folder: &Path, more: &str, port: u16) -> Self {
        let args = format!("bench orbit {TINY} --world flat --frames 1000000 -o out {more}");
        let mut command = farfield(folder, &args);
        Self(command.env("TRACY_PORT", port.to_string()).stderr(Stdio::piped()).spawn().unwrap())
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause = |_: &_| std::thread::sleep(Duration::from_millis(50));
    (0..2400).inspect(pause).find_map(|_| attempt()).expect("it never happened")
}

/// The local address of each network socket that a process has open, as the kernel writes it.
fn sockets(process: u32) -> Vec<String> {
    let files = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
    let files = Vec::from_iter(files.filter_map(|file| fs::read_link(file.path()).ok()));
    let read =
        |table| fs::read_to_string(format!("/proc/{process}/net/{table}")).unwrap_or_default();
    let tables = ["tcp", "tcp6", "udp", "udp6"].map(read).concat();
    let rows = tables.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let own = rows.filter(|row| files.contains(&format!("socket:[{}]", row[9]).into()));
    own.map(|row| row[1].into()).collect()
}

/// Connects as a viewer, and reads until `text` arrives. The stream is LZ4, which stores new text
/// as literals.
fn join_until(port: u16, text: &str) {
    let mut stream = eventually(|| {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()?;
        stream.write_all(&[&b"TracyPrf"[..], &TRACY_PROTOCOL?.to_le_bytes()].concat()).ok()?;
        let mut answer = [0];
        stream.read_exact(&mut answer).ok()?;
        assert_eq!(answer, [WELCOME], "the client speaks another protocol than it says");
        Some(stream)
    });
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let (mut events, mut part) = (Vec::new(), [0; 4096]);
    while !String::from_utf8_lossy(&events).contains(text) {
        let bytes = stream.read(&mut part).unwrap();
        assert!(bytes > 0 && events.len() < 100_000, "{text} never came");
        events.extend(&part[..bytes]);
    }
}

#[test]
fn a_viewer_joins_on_loopback_receives_a_runs_events_leaves_and_rejoins() {
    let (folder, port) = (tempdir().unwrap(), free_port());
    let bench = Endless::start(folder.path(), "--tracy", port);
    // One port is the relay's, for viewers, and the other is the Tracy client's.
    let listening = eventually(|| Some(sockets(bench.0.id())).filter(|all| all.len() == 2));
    assert!(listening.contains(&format!("0100007F:{port:04X}")), "{listening:?}");
    assert!(listening.iter().all(|address| address.starts_with("0100007F:")), "{listening:?}");
    assert!(!folder.path().join("out").exists(), "it did not wait for a viewer");
    // The tags of the run and of its frames name its CSV.
    for _ in 0..2 {
        join_until(port, "orbit-run0");
    }
}

#[test]
fn without_tracy_no_port_is_open() {
    let folder = tempdir().unwrap();
    let mut bench = Endless::start(folder.path(), "", free_port());
    let mut log = BufReader::new(bench.0.stderr.take().unwrap()).lines();
    log.find(|line| line.as_ref().unwrap().starts_with("run 1 of 1")).unwrap().unwrap();
    let parent = bench.0.id();
    // Find the run's child process, once its workers have started and named their threads.
    let run = eventually(|| {
        fs::read_dir("/proc").unwrap().flatten().find_map(|process| {
            let status = fs::read_to_string(process.path().join("status")).ok()?;
            status.contains(&format!("\nPPid:\t{parent}\n")).then_some(())?;
            let mut threads = fs::read_dir(process.path().join("task")).ok()?.flatten();
            let name = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("comm"));
            threads
                .any(|thread| name(thread).is_ok_and(|name| name.contains("worker")))
                .then_some(())?;
            process.file_name().to_str()?.parse().ok()
        })
    });
    assert_eq!([parent, run].map(sockets).concat(), [""; 0]);
}
