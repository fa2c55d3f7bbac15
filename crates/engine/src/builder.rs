//! Requests at the workers, and the builds that have come back.
//!
//! The size of a build is known only once it is made. So that a burst of large ones cannot take
//! the budget, a worker hands a request back untouched while too many bytes wait to be placed.

use std::collections::VecDeque;

use farfield_gpu::{Account, Budget};
use farfield_jobs::{JobPanic, Pool, Priority, Queue, Scratch, Ticket};
use farfield_stream::Request;
use rustc_hash::FxHashMap;

use crate::build::Build;

/// A request, and the function that builds it.
struct Job {
    request: Request,
    priority: Priority,
    make: Box<dyn FnOnce(&mut Scratch) -> Build + Send>,
}

pub(crate) struct Builder {
    jobs: Queue<Result<Build, Job>>,
    tickets: FxHashMap<Request, Ticket>,
    postponed: VecDeque<Job>,
    last_submitted: Option<Request>,
    pub(crate) arrived: VecDeque<Build>,
    /// Counts the builds that have been made and not yet placed.
    backlog: Budget,
    most_backlog_bytes: u64,
}

impl Builder {
    pub(crate) fn new(pool: &Pool, most_backlog_bytes: u64) -> Self {
        Self {
            jobs: pool.queue(),
            tickets: FxHashMap::default(),
            postponed: VecDeque::new(),
            last_submitted: None,
            arrived: VecDeque::new(),
            backlog: Budget::new(u64::MAX),
            most_backlog_bytes,
        }
    }

    pub(crate) fn schedule(
        &mut self,
        request: Request,
        priority: Priority,
        make: impl FnOnce(&mut Scratch) -> Build + Send + 'static,
    ) {
        self.submit(Job { request, priority, make: Box::new(make) });
    }

    fn submit(&mut self, job: Job) {
        let (backlog, most_bytes) = (self.backlog.clone(), self.most_backlog_bytes);
        let (request, priority) = (job.request, job.priority);
        let run = move |scratch: &mut _| {
            if backlog.used_bytes(Account::Cpu) > most_bytes {
                return Err(job);
            }
            Ok((job.make)(scratch).counted_in(&backlog))
        };
        let follows =
            self.last_submitted.replace(request).is_some_and(|it| request.is_stacked_on(it));
        self.tickets.insert(request, self.jobs.submit_following(follows, priority, run));
    }

    /// Submits postponed requests again, until the workers have `most_jobs`.
    pub(crate) fn resume(&mut self, most_jobs: usize) {
        while self.jobs.outstanding() < most_jobs
            && let Some(job) = self.postponed.pop_front()
        {
            self.submit(job);
        }
    }

    /// Forgets a request, and gives its build if that has arrived.
    pub(crate) fn withdraw(&mut self, request: Request) -> Option<Build> {
        self.tickets.remove(&request).inspect(Ticket::cancel);
        self.postponed.retain(|job| job.request != request);
        self.arrived.remove(self.arrived.iter().position(|build| build.request == request)?)
    }

    /// Takes in whatever the workers have finished.
    pub(crate) fn collect(&mut self) -> Result<(), JobPanic> {
        while let Some(report) = self.jobs.poll()? {
            self.accept(report);
        }
        Ok(())
    }

    /// Blocks until a fair part of the requests has come back, if any is on its way.
    pub(crate) fn wait(&mut self) -> Result<(), JobPanic> {
        let all = self.arrived.len() + self.jobs.outstanding();
        self.jobs.wait_for(all.div_ceil(3).saturating_sub(self.arrived.len()));
        self.collect()
    }

    fn accept(&mut self, report: Result<Build, Job>) {
        match report {
            Ok(build) => {
                self.tickets.remove(&build.request);
                self.arrived.push_back(build);
            }
            Err(job) => self.postponed.push_back(job),
        }
    }

    /// The requests that the workers have not handed back.
    pub(crate) fn outstanding(&self) -> usize {
        self.jobs.outstanding()
    }
}
