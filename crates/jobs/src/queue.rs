//! Submitting jobs, cancelling them and collecting their results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crossbeam::channel::{Receiver, Sender, unbounded};
use farfield_profile::zone;

use crate::{Pool, Priority, Scratch};

/// A job panicked. Its worker lives on, with fresh scratch.
#[derive(Clone, Debug, thiserror::Error)]
#[error("a job on a worker thread panicked, which is a bug in farfield: {0}")]
pub struct JobPanic(String);

/// The means to cancel one job. Dropping it lets the job run.
#[derive(Clone, Debug, Default)]
pub struct Ticket(Arc<AtomicBool>);

impl Ticket {
    /// Keeps the job from starting, and its result from being delivered if it already has.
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

/// Wakes a thread once, when as many reports are there as it waits for.
#[derive(Default)]
struct Bell {
    wanted: Mutex<Option<usize>>,
    rung: Condvar,
}

impl Bell {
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
    bell: Arc<Bell>,
}

impl Pool {
    /// A queue for jobs that return `T`.
    pub fn queue<T: Send + 'static>(&self) -> Queue<T> {
        let (sender, reports) = unbounded();
        let (all, bell) = Default::default();
        Queue { pool: self.clone(), sender, reports, outstanding: 0, all, bell }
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
                queue.submit(Priority::default(), move |scratch| job(item, scratch));
            }
            match queue.wait()? {
                Some(result) => collect(result)?,
                None => return Ok(()),
            }
        }
    }
}

impl<T: Send + 'static> Queue<T> {
    /// Hands a job to the workers.
    pub fn submit(
        &mut self,
        priority: Priority,
        job: impl FnOnce(&mut Scratch) -> T + Send + 'static,
    ) -> Ticket {
        self.submit_following(false, priority, job)
    }

    /// The same. With `follows`, the worker that takes the job submitted last takes this one too, if
    /// it is next in turn, and so has in its caches what the two share.
    #[doc(hidden)]
    pub fn submit_following(
        &mut self,
        follows: bool,
        priority: Priority,
        job: impl FnOnce(&mut Scratch) -> T + Send + 'static,
    ) -> Ticket {
        let own = Ticket::default();
        let (ticket, all, sender) = (own.clone(), self.all.clone(), self.sender.clone());
        let bell = Arc::clone(&self.bell);
        let work = move |scratch: &mut Scratch| {
            let wanted = !ticket.is_cancelled() && !all.is_cancelled();
            let outcome = wanted.then(|| run(job, scratch));
            // The queue may be gone, and then nobody wants the result.
            let _ = sender.send(Report { ticket, outcome });
            if bell.wanted().take_if(|wanted| sender.len() >= *wanted).is_some() {
                bell.rung.notify_one();
            }
        };
        self.outstanding += 1;
        self.pool.push(priority, follows, Box::new(work));
        own
    }

    /// Jobs whose reports have not been taken yet, cancelled ones included.
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }

    /// A finished job's result, if one is ready.
    pub fn poll(&mut self) -> Result<Option<T>, JobPanic> {
        self.take(|reports| reports.try_recv().ok())
    }

    /// Waits for the next result. `None` once no job is outstanding.
    pub fn wait(&mut self) -> Result<Option<T>, JobPanic> {
        self.take(|reports| reports.recv().ok())
    }

    /// Sleeps until `count` jobs have ended, or all, whose reports have not been taken.
    #[doc(hidden)]
    pub fn wait_for(&mut self, count: usize) {
        let mut wanted = self.bell.wanted();
        *wanted = Some(count.min(self.outstanding)).filter(|count| self.reports.len() < *count);
        drop(self.bell.rung.wait_while(wanted, |wanted| wanted.is_some()));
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

fn run<T>(job: impl FnOnce(&mut Scratch) -> T, scratch: &mut Scratch) -> Result<T, JobPanic> {
    let _zone = zone!("job");
    catch_unwind(AssertUnwindSafe(|| job(scratch))).map_err(|payload| {
        // The job may have left its scratch half written.
        *scratch = Scratch::default();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        JobPanic(text.unwrap_or("no message").to_owned())
    })
}
