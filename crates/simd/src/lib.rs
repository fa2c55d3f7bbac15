//! Run-time SIMD dispatch: plain loops are compiled once for each instruction set, and
//! auto-vectorised.
//!
//! Rust never fuses or reorders floating-point operations, so every path gives the same bits.

use std::cell::Cell;
use std::fmt;
use std::io::Write;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuPath(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    Avx2(Avx2),
    Avx512(Avx512),
}

thread_local!(static CURRENT: Cell<CpuPath> = Cell::new(CpuPath::fastest()));

impl CpuPath {
    /// The path that runs on every CPU.
    pub const PORTABLE: Self = Self(Set::Portable);

    /// The fastest path that this CPU can run.
    pub fn fastest() -> Self {
        Self::all().last().unwrap_or(Self::PORTABLE)
    }

    /// Every path that this CPU can run, from the slowest.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let sets =
            [Some(Set::Portable), Avx2::detect().map(Set::Avx2), Avx512::detect().map(Set::Avx512)];
        sets.into_iter().flatten().map(Self)
    }

    /// For tests: [`Self::all`], after saying on standard error which paths this CPU cannot run.
    pub fn all_to_test() -> impl Iterator<Item = Self> + Clone {
        for name in ["avx2", "avx512"].into_iter().skip(Self::all().count() - 1) {
            // Not `eprintln`, which the test harness would hide.
            let _ = writeln!(std::io::stderr(), "not tested: this CPU lacks the path {name}");
        }
        Self::all()
    }

    /// The path of this thread: the fastest, unless it is within a [`Self::scope`].
    #[inline]
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Runs `work` with this path forced on the current thread, for tests and benchmarks.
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

    /// The token that permits AVX2 intrinsics, if this is the AVX2 path.
    #[inline]
    pub fn avx2(self) -> Option<Avx2> {
        if let Set::Avx2(proof) = self.0 { Some(proof) } else { None }
    }

    /// The token that permits AVX-512 intrinsics, if this is the AVX-512 path.
    #[inline]
    pub fn avx512(self) -> Option<Avx512> {
        if let Set::Avx512(proof) = self.0 { Some(proof) } else { None }
    }

    /// Calls `kernel` in a function that is compiled for this path. See [`vectorised`].
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn portable<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        match self.0 {
            Set::Avx512(proof) => proof.run(kernel),
            Set::Avx2(proof) => proof.run(kernel),
            Set::Portable => portable(kernel),
        }
    }
}

impl fmt::Display for CpuPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Set::Portable => "portable",
            Set::Avx2(_) => "avx2",
            Set::Avx512(_) => "avx512",
        })
    }
}

macro_rules! proof {
    ($(#[$doc:meta])* $name:ident: $($feature:tt)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(());

        impl $name {
            fn detect() -> Option<Self> {
                let is_there = cfg_select! {
                    target_arch = "x86_64" => { $(is_x86_feature_detected!($feature))&&* }
                    _ => false,
                };
                is_there.then_some(Self(()))
            }

            /// Calls `kernel` in a function that is compiled for those instructions.
            #[inline(always)]
            pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
                #[inline(never)]
                $(#[cfg_attr(target_arch = "x86_64", target_feature(enable = $feature))])*
                unsafe fn with_features<T>(kernel: impl FnOnce() -> T) -> T {
                    kernel()
                }
                // SAFETY: `self` proves that the CPU has these features.
                unsafe { with_features(kernel) }
            }
        }
    };
}

proof! {
    /// Proof that the CPU has AVX2, BMI1, BMI2, LZCNT and POPCNT.
    Avx2: "avx2" "bmi1" "bmi2" "lzcnt" "popcnt"
}

proof! {
    /// Proof that the CPU also has the AVX-512 subsets of Ice Lake and Zen 4. Earlier CPUs with
    /// AVX-512 are left out, because it lowers their clocks.
    Avx512: "avx2" "bmi1" "bmi2" "lzcnt" "popcnt" "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"
        "avx512vbmi" "avx512vbmi2" "gfni"
}

/// Stops the compiler from vectorising the enclosing loop, so that it vectorises the inner one.
/// With AVX-512 it would otherwise process sixteen slices at a time, with slow gathers and
/// scatters.
#[inline(always)]
pub fn one_at_a_time() {
    std::hint::black_box(());
}

/// Prefetches `data` into the L2 cache on x86-64, and does nothing elsewhere.
#[inline(always)]
pub fn prefetch<T: ?Sized>(data: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(data)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let line = std::ptr::from_ref(data).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 has this instruction, and it faults on no address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line) }
    }
    let _ = data;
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
