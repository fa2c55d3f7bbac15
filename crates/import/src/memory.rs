//! How much memory an import may take, so that a large world is refused instead of killed.

use std::fs::read_to_string;

/// Half of the memory that is available to this process. The rest is for coarse levels and meshes.
pub(crate) fn limit_bytes() -> u64 {
    /// The limit where the system does not say.
    const ASSUMED_BYTES: u64 = 4 << 30;
    let read = |path, label| number_after(&read_to_string(path).ok()?, label);
    let caps = [
        #[cfg(not(target_os = "linux"))]
        available_bytes(),
        read("/proc/meminfo", "MemAvailable:").map(|kib| kib << 10),
        read("/proc/self/limits", "Max address space"),
        read("/proc/self/limits", "Max data size"),
        read("/sys/fs/cgroup/memory.max", ""),
        read("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""),
    ];
    caps.into_iter().flatten().min().map_or(ASSUMED_BYTES, |bytes| bytes / 2)
}

#[cfg(not(target_os = "linux"))]
fn available_bytes() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory()).filter(|bytes| *bytes > 0)
}

/// The number after `label` at the start of a line. `None` for a word such as `unlimited`.
fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[test]
fn limits_are_read_from_the_kernels_tables() {
    let limits = "Max data size  unlimited  unlimited  bytes\nMax address space  2048  4096  bytes";
    assert_eq!(number_after(limits, "Max address space"), Some(2048));
    assert_eq!(number_after(limits, "Max data size"), None);
    assert_eq!(number_after("max\n", ""), None);
    assert_eq!(number_after("512\n", ""), Some(512));
}
