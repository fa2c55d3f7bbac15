//! `farfield info`

use std::fmt::Write;

use clap::Args;
use farfield_engine::{Adapter, DeviceOptions, DrawMode, Feature, GpuOptions};
use farfield_mesher::CpuPath;
use farfield_options::Named;
use farfield_profile::TRACY_RELEASE;
use serde_json::{Value, json};

use crate::Error;
use crate::args::Flags;
use crate::terminal::{Report, warn};

#[derive(Args)]
pub(crate) struct Info {
    /// Compile every shader, and list the driver's statistics for it, such as register counts
    #[arg(long)]
    shaders: bool,
    #[command(flatten)]
    device: Flags<DeviceOptions>,
}

impl Info {
    pub(crate) fn run(self) -> Result<Report, Error> {
        let options = GpuOptions::from(&*self.device);
        if self.shaders { crate::shader_table::run(options) } else { Ok(list(&options)) }
    }
}

/// The draw paths and optional features that a device will use, as text and as JSON.
fn paths(adapter: &Adapter) -> (String, Value) {
    let ways = DrawMode::ALL.iter().filter(|(_, mode)| mode.check(adapter).is_ok());
    let ways = Vec::from_iter(ways.map(|(name, _)| *name));
    let [counts, times] = [Feature::DrawCount, Feature::Timestamps].map(|it| adapter.has(it));
    let (most, mib) = (adapter.most_draws(), adapter.usable_bytes >> 20);
    let heap = if adapter.uses_shared_heap() { "shared" } else { "device" };
    let text = format!(
        "\n  --draw {}\n  multi-draws of up to {most} commands, {}\n  {}\n  {mib} MiB of {heap} memory for the world",
        ways.join(", "),
        if counts { "with draw-count" } else { "without draw-count: spare slots are drawn empty" },
        if times { "GPU times, from timestamps" } else { "no GPU times, without timestamps" },
    );
    let json = json!({
        "draw": ways,
        "draw_count": counts,
        "max_draws": most,
        "timestamps": times,
        "heap": heap,
        "usable_bytes": adapter.usable_bytes,
    });
    (text, json)
}

fn list(options: &GpuOptions) -> Report {
    // A missing driver is only a warning: the rest of the report is still useful.
    let found = farfield_gpu::adapters().inspect_err(|error| warn(error));
    let adapters =
        Vec::from_iter(found.iter().flatten().map(|one| one.clone().without(&options.without)));
    let default = Adapter::choose(&adapters, options.device.as_deref()).ok();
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
        let (words, paths) =
            if adapter.missing.is_empty() { paths(adapter) } else { Default::default() };
        text += &words;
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
            "paths": paths,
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
