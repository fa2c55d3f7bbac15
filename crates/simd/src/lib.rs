//! Plain loops, compiled once for each instruction set and chosen at run time.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
//!
//! Rust never fuses or reorders floating-point operations, so every path gives the same bits.

use std::cell::Cell;
use std::fmt;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuPath(Option<Avx2>);

thread_local!(static CURRENT: Cell<CpuPath> = Cell::new(CpuPath::fastest()));

impl CpuPath {
    /// The path that runs on every CPU.
    pub const PORTABLE: Self = Self(None);

    /// The fastest path that this CPU can run.
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            return Self(Some(Avx2(())));
        }
        Self::PORTABLE
    }

    /// The path of this thread: the fastest, unless it is within a [`Self::scope`].
    #[inline]
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Runs `work` with this as the path of this thread, to test or to time it against another.
    pub fn scope<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(CpuPath);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _outer = Restore(CURRENT.replace(self));
        work()
    }

    /// The proof that intrinsics need, if this is the AVX2 path.
    #[inline]
    pub fn avx2(self) -> Option<Avx2> {
        self.0
    }

    /// Calls `kernel` in a function that is compiled for this path. See [`vectorised`].
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn portable<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        match self.0 {
            Some(avx2) => avx2.run(kernel),
            None => portable(kernel),
        }
    }
}

impl fmt::Display for CpuPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "avx2" } else { "portable" })
    }
}

/// Proof that the CPU has AVX2, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

impl Avx2 {
    /// Calls `kernel` in a function that is compiled for those instructions.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
        unsafe fn with_avx2<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { with_avx2(kernel) }
    }
}

/// Evaluates an expression in a function of its own, compiled for the [`CpuPath::current`] path or
/// for a given one. Only what is inlined gains, so what it calls should be `#[inline(always)]`.
///
/// ```
/// use farfield_simd::{CpuPath, vectorised};
///
/// let rows = [0b1011_u32; 64];
/// let count = || vectorised!(rows.iter().map(|row| row.count_ones()).sum::<u32>());
/// assert_eq!([count(), CpuPath::PORTABLE.scope(count)], [192; 2]);
/// assert_eq!(CpuPath::PORTABLE.scope(CpuPath::current), CpuPath::PORTABLE);
/// assert_eq!(CpuPath::current(), CpuPath::fastest());
/// ```
#[macro_export]
macro_rules! vectorised {
    ($kernel:expr) => {
        $crate::vectorised!($crate::CpuPath::current(), $kernel)
    };
    ($path:expr, $kernel:expr) => {
        $path.run(
            #[inline(always)]
            || $kernel,
        )
    };
}
