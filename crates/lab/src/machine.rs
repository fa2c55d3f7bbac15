//! A description of the machine and the build that produced a set of results.

use farfield_engine::{Adapter, Error};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub(crate) version: String,
    /// The git commit, with `-dirty` if files had changed. `None` for a build outside a repository.
    pub(crate) commit: Option<String>,
    pub(crate) debug_assertions: bool,
    pub(crate) os: String,
    pub(crate) cpu: String,
    pub(crate) cpu_threads: usize,
    pub(crate) gpu: String,
    pub(crate) driver: String,
    pub(crate) vulkan: String,
    /// Whether `gpu` is a driver that draws on the CPU.
    pub(crate) software: bool,
    pub(crate) validation: bool,
    pub(crate) tracy: bool,
}

impl Machine {
    pub(crate) fn here(gpu: Option<&str>, validation: bool) -> Result<Self, Error> {
        let adapters = farfield_gpu::adapters()?;
        let adapter = Adapter::choose(&adapters, gpu)?;
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: option_env!("FARFIELD_COMMIT").map(str::to_owned),
            debug_assertions: cfg!(debug_assertions),
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            cpu: cpu_name().unwrap_or_else(|| "unknown".into()),
            cpu_threads: std::thread::available_parallelism().map_or(1, usize::from),
            gpu: adapter.name.clone(),
            driver: adapter.driver.clone(),
            vulkan: adapter.vulkan.clone(),
            software: adapter.is_software(),
            validation,
            tracy: farfield_profile::is_running(),
        })
    }

    /// The named conditions that can affect timings, apart from the commit.
    pub(crate) fn conditions(&self) -> [(&'static str, String); 8] {
        let switch = |on: bool| if on { "on" } else { "off" }.to_owned();
        [
            ("device", self.device()),
            ("driver", self.driver.clone()),
            ("CPU", self.cpu.clone()),
            ("CPU threads", self.cpu_threads.to_string()),
            ("system", self.os.clone()),
            ("debug assertions", switch(self.debug_assertions)),
            ("validation", switch(self.validation)),
            ("Tracy", switch(self.tracy)),
        ]
    }

    pub(crate) fn device(&self) -> String {
        if self.software { format!("{}, a software driver", self.gpu) } else { self.gpu.clone() }
    }

    /// Notes on the conditions that make these timings unrepresentative.
    pub(crate) fn caveats(&self) -> impl Iterator<Item = &'static str> {
        let caveats = [
            (
                self.software,
                "A software driver drew these frames on the CPU: these are not a GPU's times.",
            ),
            (self.validation, "Vulkan validation was on, which slows every frame."),
            (self.tracy, "Tracy was recording, which adds a little to every frame."),
            (
                self.debug_assertions,
                "This build has debug assertions, and is slower than a release build.",
            ),
        ];
        caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat))
    }
}

fn cpu_name() -> Option<String> {
    if cfg!(target_os = "macos") {
        let mut sysctl = std::process::Command::new("sysctl");
        let output = sysctl.args(["-n", "machdep.cpu.brand_string"]).output().ok()?;
        return Some(String::from_utf8(output.stdout).ok()?.trim().into());
    }
    let linux = std::fs::read_to_string("/proc/cpuinfo").ok().and_then(|text| {
        let line = text.lines().find(|line| line.starts_with("model name"))?;
        Some(line.split_once(':')?.1.trim().into())
    });
    linux.or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok())
}
