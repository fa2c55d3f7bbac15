//! The worker threads and the order in which they take jobs.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use crossbeam::channel::{Receiver, Sender, unbounded};

use crate::Scratch;

/// How urgent a job is. Larger runs first; equals run in the order of submission.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Priority(pub f32);

pub(crate) type Work = Box<dyn FnOnce(&mut Scratch) + Send>;

/// A set of threads named `worker-0`, `worker-1` and so on. Clones share them.
///
/// When the last clone and its queues are dropped, waiting jobs are discarded and the threads
/// are joined.
#[derive(Clone)]
pub struct Pool(Arc<Workers>);

struct Workers {
    backlog: Arc<Backlog>,
    /// One message for each job in the backlog. Closing it ends the workers.
    wake: Option<Sender<()>>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
    /// Starts `threads` workers.
    pub fn new(threads: NonZeroUsize) -> std::io::Result<Self> {
        let (wake, woken) = unbounded();
        let mut workers = Workers { backlog: Arc::default(), wake: Some(wake), threads: vec![] };
        for index in 0..threads.get() {
            let (backlog, woken) = (Arc::clone(&workers.backlog), woken.clone());
            let name = format!("worker-{index}");
            let thread = std::thread::Builder::new().name(name.clone());
            workers.threads.push(thread.spawn(move || work(&name, &backlog, &woken))?);
        }
        Ok(Self(Arc::new(workers)))
    }

    /// One worker for each core.
    pub fn default_threads() -> NonZeroUsize {
        std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
    }

    /// The number of workers.
    pub fn threads(&self) -> usize {
        self.0.threads.len()
    }

    /// Queues a job. With `follows`, the worker that takes the previously pushed job also takes
    /// this one, provided that they are adjacent in priority order.
    pub(crate) fn push(&self, priority: Priority, follows: bool, work: Work) {
        let mut waiting = self.0.backlog.lock();
        waiting.submitted += 1;
        let order = Reverse(waiting.submitted);
        waiting.jobs.push(Job { priority, order, follows, work });
        drop(waiting);
        let wake = self.0.wake.as_ref().expect("the channel is open until the pool drops");
        wake.send(()).expect("workers outlive the pool's handles");
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.backlog.lock().jobs.clear();
        self.wake = None;
        for thread in self.threads.drain(..) {
            // Jobs catch their own panics, so there is nothing to report.
            let _ = thread.join();
        }
    }
}

fn work(name: &str, backlog: &Backlog, woken: &Receiver<()>) {
    farfield_profile::name_thread(name);
    #[cfg(target_os = "linux")]
    wake_without_preempting();
    let (mut scratch, mut taken) = (Scratch::default(), Vec::new());
    for () in woken {
        backlog.lock().take(&mut taken);
        taken.drain(..).for_each(|job| (job.work)(&mut scratch));
    }
}

/// Sets `SCHED_BATCH`, so that a worker which the main thread wakes does not preempt it for a whole
/// job. The worker's share of the CPU is unchanged, and a failure is harmless.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no scheduling policies")]
fn wake_without_preempting() {
    // SAFETY: both calls concern this thread alone, and zeros are a valid `sched_param`.
    unsafe {
        if libc::sched_getscheduler(0) == libc::SCHED_OTHER {
            let (thread, priority) = (libc::pthread_self(), std::mem::zeroed());
            libc::pthread_setschedparam(thread, libc::SCHED_BATCH, &priority);
        }
    }
}

#[derive(Default)]
struct Backlog(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    jobs: BinaryHeap<Job>,
    submitted: u64,
}

impl Waiting {
    /// Takes the most urgent job, and any jobs that have affinity with it.
    fn take(&mut self, taken: &mut Vec<Job>) {
        while let Some(job) = self.jobs.pop() {
            let next = Reverse(job.order.0 + 1);
            taken.push(job);
            if !self.jobs.peek().is_some_and(|job| job.follows && job.order == next) {
                return;
            }
        }
    }
}

impl Backlog {
    fn lock(&self) -> MutexGuard<'_, Waiting> {
        // No job runs under the lock, so a panic cannot leave the heap half changed.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Job {
    priority: Priority,
    order: Reverse<u64>,
    follows: bool,
    work: Work,
}

impl Ord for Job {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.0.total_cmp(&other.priority.0).then(self.order.cmp(&other.order))
    }
}

impl PartialOrd for Job {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl Eq for Job {}
