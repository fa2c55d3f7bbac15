//! `farfield info`

use std::fmt::Write;

use farfield_mesher::CpuPath;
use farfield_profile::TRACY_RELEASE;
use serde_json::json;

use crate::terminal::{Report, warn};

pub(crate) fn run() -> Report {
    // Without a driver the rest still holds, and `inspect` still works.
    let found = farfield_gpu::adapters().inspect_err(|error| warn(error));
    let adapters = found.as_deref().unwrap_or_default();
    let default = farfield_gpu::Adapter::choose(adapters, None).ok();
    let (version, cpu_path) = (env!("CARGO_PKG_VERSION"), CpuPath::fastest().to_string());

    let mut text = format!("farfield {version}\nCPU path: {cpu_path}\nTracy: {TRACY_RELEASE}");
    let mut devices = Vec::new();
    for (index, adapter) in adapters.iter().enumerate() {
        let kind = format!("{:?}", adapter.kind).to_lowercase();
        let is_default = default.is_some_and(|default| std::ptr::eq(default, adapter));
        let verdict = match &adapter.missing[..] {
            [] if is_default => "used by default".into(),
            [] => "usable".into(),
            missing => format!("lacks {}", missing.join(", ")),
        };
        let (name, driver, vulkan, mib) =
            (&adapter.name, &adapter.driver, &adapter.vulkan, adapter.memory_bytes >> 20);
        let _ = write!(
            text,
            "\nGPU {index}: {name}\n  {kind}, {mib} MiB, Vulkan {vulkan}, {driver}\n  {verdict}"
        );
        devices.push(json!({
            "index": index,
            "name": name,
            "kind": kind,
            "software": adapter.is_software(),
            "driver": driver,
            "vulkan": vulkan,
            "memory_bytes": adapter.memory_bytes,
            "missing": adapter.missing,
            "default": is_default,
        }));
    }
    let json = json!({
        "version": version,
        "cpu_path": cpu_path,
        "tracy": TRACY_RELEASE,
        "devices": devices,
        "vulkan_error": found.as_ref().err().map(ToString::to_string),
    });
    Report { json, text }
}
