//! Submitting jobs, cancelling them and collecting their results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crossbeam::channel::{Receiver, Sender, unbounded};
use farfield_profile::{plot, zone};

use crate::{Pool, Priority, Scratch};

/// A job panicked. Its worker survives, with fresh scratch memory.
#[derive(Clone, Debug, thiserror::Error)]
#[error("a job on a worker thread panicked, which is a bug in farfield: {0}")]
pub struct JobPanic(String);

/// Which worker should run a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Affinity {
    /// The first worker that is free.
    Any,
    /// The worker that takes the previously submitted job, if this job is next in priority order.
    /// That worker has the two jobs' shared data in its caches.
    Previous,
}

/// A handle for cancelling one job. Dropping it does not cancel the job.
#[derive(Clone, Debug, Default)]
pub struct Ticket(Arc<AtomicBool>);

impl Ticket {
    /// Cancels the job. If it has already started, its result is discarded.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Every job reports exactly once, even if it was cancelled or panicked, so no wait can hang.
struct Report<T> {
    ticket: Ticket,
    outcome: Option<Result<T, JobPanic>>,
}

/// Wakes a waiting thread once the number of reports that it wants have arrived.
#[derive(Default)]
struct Wakeup {
    wanted: Mutex<Option<usize>>,
    condvar: Condvar,
}

impl Wakeup {
    fn wanted(&self) -> MutexGuard<'_, Option<usize>> {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Jobs that return `T`, and their results. Dropping the queue cancels those not yet started.
pub struct Queue<T> {
    pool: Pool,
    sender: Sender<Report<T>>,
    reports: Receiver<Report<T>>,
    outstanding: usize,
    all: Ticket,
    wakeup: Arc<Wakeup>,
}

impl Pool {
    /// A queue for jobs that return `T`.
    pub fn queue<T: Send + 'static>(&self) -> Queue<T> {
        let (sender, reports) = unbounded();
        let (all, wakeup) = Default::default();
        Queue { pool: self.clone(), sender, reports, outstanding: 0, all, wakeup }
    }

    /// Runs `job` on every item, and gives each result to `collect` on the calling thread, in
    /// the order in which they finish. Only a few items for each worker are in flight at once.
    /// The first error from `collect` cancels the rest.
    pub fn for_each<I: Send + 'static, T: Send + 'static, E: From<JobPanic>>(
        &self,
        items: impl IntoIterator<Item = I>,
        job: impl Fn(I, &mut Scratch) -> T + Send + Sync + 'static,
        mut collect: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let (job, mut items, mut queue) = (Arc::new(job), items.into_iter().fuse(), self.queue());
        loop {
            for item in items.by_ref().take(8 * self.threads() - queue.outstanding()) {
                let job = Arc::clone(&job);
                queue.submit(Priority::default(), Affinity::Any, move |scratch| job(item, scratch));
            }
            match queue.wait()? {
                Some(result) => collect(result)?,
                None => return Ok(()),
            }
        }
    }

    /// Runs `job` on every item, and returns the results in the order of the items.
    pub fn map<I: Send + 'static, T: Send + 'static>(
        &self,
        items: impl IntoIterator<Item = I>,
        job: impl Fn(I, &mut Scratch) -> T + Send + Sync + 'static,
    ) -> Result<Vec<T>, JobPanic> {
        let mut results = Vec::new();
        let numbered = move |(n, item): (usize, I), scratch: &mut _| (n, job(item, scratch));
        self.for_each(items.into_iter().enumerate(), numbered, |result| {
            results.push(result);
            Ok::<_, JobPanic>(())
        })?;
        results.sort_unstable_by_key(|(n, _)| *n);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

impl<T: Send + 'static> Queue<T> {
    /// Hands a job to the workers.
    pub fn submit(
        &mut self,
        priority: Priority,
        affinity: Affinity,
        job: impl FnOnce(&mut Scratch) -> T + Send + 'static,
    ) -> Ticket {
        let own = Ticket::default();
        let (ticket, all, sender) = (own.clone(), self.all.clone(), self.sender.clone());
        let wakeup = Arc::clone(&self.wakeup);
        let queued = farfield_profile::is_running().then(Instant::now);
        let work = move |scratch: &mut Scratch| {
            let wanted = !ticket.is_cancelled() && !all.is_cancelled();
            let outcome = wanted.then(|| run(job, scratch, queued));
            // The queue may have been dropped, and then the result is not needed.
            let _ = sender.send(Report { ticket, outcome });
            if wakeup.wanted().take_if(|wanted| sender.len() >= *wanted).is_some() {
                wakeup.condvar.notify_one();
            }
        };
        self.outstanding += 1;
        self.pool.push(priority, affinity == Affinity::Previous, Box::new(work));
        own
    }

    /// The number of jobs whose results have not been taken yet, including cancelled ones.
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }

    /// A finished job's result, if one is ready.
    pub fn poll(&mut self) -> Result<Option<T>, JobPanic> {
        self.take(|reports| reports.try_recv().ok())
    }

    /// Waits for the next result. `None` once no job is outstanding.
    pub fn wait(&mut self) -> Result<Option<T>, JobPanic> {
        let _zone = zone!("wait for workers");
        self.take(|reports| reports.recv().ok())
    }

    /// Blocks until `count` results are ready to take, or until all outstanding jobs have ended.
    pub fn wait_for(&mut self, count: usize) {
        let _zone = zone!("wait for workers");
        let mut wanted = self.wakeup.wanted();
        *wanted = Some(count.min(self.outstanding)).filter(|count| self.reports.len() < *count);
        drop(self.wakeup.condvar.wait_while(wanted, |wanted| wanted.is_some()));
    }

    fn take(
        &mut self,
        receive: impl Fn(&Receiver<Report<T>>) -> Option<Report<T>>,
    ) -> Result<Option<T>, JobPanic> {
        while self.outstanding > 0 {
            let Some(report) = receive(&self.reports) else { break };
            self.outstanding -= 1;
            let result = report.outcome.transpose()?;
            if result.is_some() && !report.ticket.is_cancelled() {
                return Ok(result);
            }
        }
        Ok(None)
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        self.all.cancel();
    }
}

/// `queued` is when the job was submitted, if Tracy is running.
fn run<T>(
    job: impl FnOnce(&mut Scratch) -> T,
    scratch: &mut Scratch,
    queued: Option<Instant>,
) -> Result<T, JobPanic> {
    let zone = zone!("job");
    if let Some(wait_ms) = queued.map(|queued| queued.elapsed().as_secs_f64() * 1e3) {
        zone.tag(format_args!("queued for {wait_ms:.3} ms"));
        plot("job_wait_ms", wait_ms);
    }
    catch_unwind(AssertUnwindSafe(|| job(scratch))).map_err(|payload| {
        // The job may have left its scratch half written.
        *scratch = Scratch::default();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        JobPanic(text.unwrap_or("no message").to_owned())
    })
}
