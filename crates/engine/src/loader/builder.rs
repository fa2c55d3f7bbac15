//! Hands requests to the workers, and takes their builds back.
//!
//! While frames are drawn, builds are taken as they finish. While a view settles, they are taken
//! in lockstep: in the order of their requests, and a fixed number in each step. The arena and the
//! streamer then go through the same states whatever the number and the timing of the workers, so
//! a view that does not fit its budget always gives up the same detail.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Account, Budget};
use farfield_jobs::{Affinity, JobPanic, Pool, Priority, Queue, Scratch, Ticket};
use farfield_stream::Request;

use super::build::Build;
use super::memory::Overflow;

/// The most builds that one step takes in lockstep.
const BUILDS_PER_STEP: usize = 32;

/// How streaming keeps time with the workers and the GPU.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pacing {
    /// A step takes whatever is finished, and waits for nothing.
    Free,
    /// A step waits for the GPU and for the oldest requests, so its outcome is reproducible.
    Lockstep,
    /// A frame takes only what [`Builder::make_next`] made before it, which was up to this many
    /// nodes. The workers rest while the frame is drawn.
    Paced(usize),
}

type Make = dyn Fn(Overflow, &mut Scratch) -> Build + Send + Sync;

enum Progress {
    Unsubmitted,
    Submitted(Ticket),
    /// A worker handed the job back, because other builds held the memory that it needed.
    CrowdedOut,
    Built(Box<Build>),
}

/// A request, and the function that builds it.
struct Job {
    request: Request,
    priority: Priority,
    make: Arc<Make>,
    progress: Progress,
}

pub(crate) struct Builder {
    pub(crate) pacing: Pacing,
    /// A job reports its request, and its build unless it was crowded out.
    workers: Queue<(Request, Option<Build>)>,
    /// The requests whose builds have not been taken yet, oldest first.
    jobs: VecDeque<Job>,
    last_submitted: Option<Request>,
    /// The nodes that pacing has allowed, but that were too few for the oldest request.
    credit_nodes: usize,
    /// The builds that have been taken, and wait to be placed.
    pub(crate) arrived: VecDeque<Build>,
    /// Counts the builds that have been made and not yet placed.
    backlog: Budget,
    most_backlog_bytes: u64,
}

impl Builder {
    pub(crate) fn new(pool: &Pool, most_backlog_bytes: u64) -> Self {
        Self {
            pacing: Pacing::Free,
            workers: pool.queue(),
            jobs: VecDeque::new(),
            last_submitted: None,
            credit_nodes: 0,
            arrived: VecDeque::new(),
            backlog: Budget::new(u64::MAX),
            most_backlog_bytes,
        }
    }

    /// Queues a request. The workers get it once it is among the oldest `lookahead`.
    pub(crate) fn schedule(
        &mut self,
        request: Request,
        priority: Priority,
        lookahead: usize,
        make: impl Fn(Overflow, &mut Scratch) -> Build + Send + Sync + 'static,
    ) {
        let (make, progress) = (Arc::new(make), Progress::Unsubmitted);
        self.jobs.push_back(Job { request, priority, make, progress });
        if self.jobs.len() <= lookahead {
            self.submit(self.jobs.len() - 1, self.usual_overflow());
        }
    }

    /// In lockstep, a build that runs beside others must not take memory that the mesh store could use.
    fn usual_overflow(&self) -> Overflow {
        if self.pacing == Pacing::Free { Overflow::Allowed } else { Overflow::Refused }
    }

    fn submit(&mut self, index: usize, overflow: Overflow) {
        let job = &mut self.jobs[index];
        let (request, make, backlog) = (job.request, Arc::clone(&job.make), self.backlog.clone());
        let (priority, most_backlog_bytes) = match self.pacing {
            Pacing::Free => (job.priority, self.most_backlog_bytes),
            // Jobs of equal priority run oldest first, which is the order in which they are due.
            _ => (Priority::default(), u64::MAX),
        };
        let run = move |scratch: &mut _| {
            // The size of a build is known only once it is made. This keeps a burst of large
            // builds from taking the budget.
            if backlog.used_bytes(Account::Cpu) > most_backlog_bytes {
                return (request, None);
            }
            let build = make(overflow, scratch).counted_in(&backlog);
            (request, (build.has_fitted() || overflow == Overflow::Allowed).then_some(build))
        };
        let follows =
            self.last_submitted.replace(request).is_some_and(|it| request.is_stacked_on(it));
        let affinity = if follows { Affinity::Previous } else { Affinity::Any };
        job.progress = Progress::Submitted(self.workers.submit(priority, affinity, run));
    }

    /// Hands the workers whichever of the oldest `lookahead` requests they do not have.
    pub(crate) fn resume(&mut self, lookahead: usize) {
        for index in 0..lookahead.min(self.jobs.len()) {
            if let (Progress::Unsubmitted, _) | (Progress::CrowdedOut, Pacing::Free) =
                (&self.jobs[index].progress, self.pacing)
            {
                self.submit(index, self.usual_overflow());
            }
        }
    }

    /// Forgets a request, and gives its build if that has arrived.
    pub(crate) fn withdraw(&mut self, request: Request) -> Option<Build> {
        let index = self.jobs.iter().position(|job| job.request == request);
        index.and_then(|index| self.jobs.remove(index)).iter_mut().for_each(Job::reset);
        self.arrived.remove(self.arrived.iter().position(|build| build.request == request)?)
    }

    /// Moves this step's builds to [`Self::arrived`].
    pub(crate) fn collect(&mut self, lookahead: usize) -> Result<(), JobPanic> {
        self.take_reports()?;
        match self.pacing {
            Pacing::Free => {
                let mut take =
                    |job: &mut Job| job.take_build().map(|it| self.arrived.push_back(it));
                self.jobs.retain_mut(|job| take(job).is_none());
            }
            Pacing::Lockstep => {
                // The other two thirds keep the workers busy during the step. The compute mesher
                // holds a build for two steps.
                let room = (2 * BUILDS_PER_STEP).saturating_sub(self.arrived.len());
                let due = self.jobs.len().div_ceil(3).min(BUILDS_PER_STEP).min(room);
                self.take_in_order(due, |_| lookahead)?;
            }
            Pacing::Paced(_) => {}
        }
        Ok(())
    }

    /// Has the workers build the oldest requests, up to `nodes` nodes in all, and waits for them.
    pub(crate) fn make_next(&mut self, nodes: usize) -> Result<(), JobPanic> {
        self.pacing = Pacing::Paced(nodes);
        let mut left = self.credit_nodes + nodes;
        let is_paid =
            |job: &&Job| left.checked_sub(job.request.nodes()).map(|rest| left = rest).is_some();
        let due = self.jobs.iter().take_while(is_paid).count();
        self.credit_nodes = if due < self.jobs.len() { left } else { 0 };
        self.take_in_order(due, |due| due)
    }

    /// Takes the builds of the oldest `due` requests. `lookahead` says how many requests the workers
    /// may have, given how many are still due.
    fn take_in_order(
        &mut self,
        mut due: usize,
        lookahead: impl Fn(usize) -> usize,
    ) -> Result<(), JobPanic> {
        while due > 0 && !self.arrived.iter().any(Build::has_overflowed) {
            if let Some(build) = self.jobs[0].take_build() {
                self.jobs.pop_front();
                self.arrived.push_back(build);
                due -= 1;
            } else if let Progress::CrowdedOut = self.jobs[0].progress {
                self.build_oldest_alone()?;
            } else {
                self.resume(lookahead(due));
                let is_running = |job: &&Job| matches!(job.progress, Progress::Submitted(_));
                self.workers.wait_for(self.jobs.iter().take(due).filter(is_running).count());
                self.take_reports()?;
            }
        }
        Ok(())
    }

    /// Drops all later builds and makes the oldest again, so that the memory which it finds does
    /// not depend on how far ahead the workers had got.
    fn build_oldest_alone(&mut self) -> Result<(), JobPanic> {
        self.jobs.iter_mut().for_each(Job::reset);
        self.wait_for_all()?;
        self.submit(0, Overflow::Allowed);
        self.wait_for_all()
    }

    fn wait_for_all(&mut self) -> Result<(), JobPanic> {
        self.workers.wait_for(self.workers.outstanding());
        self.take_reports()
    }

    /// Blocks until a fair part of the requests has come back, if any is on its way.
    pub(crate) fn wait(&mut self) {
        let all = self.arrived.len() + self.workers.outstanding();
        self.workers.wait_for(all.div_ceil(3).saturating_sub(self.arrived.len()));
    }

    fn take_reports(&mut self) -> Result<(), JobPanic> {
        while let Some((request, build)) = self.workers.poll()? {
            let job = self.jobs.iter_mut().find(|job| job.request == request);
            job.expect("a withdrawn job does not report").progress =
                build.map_or(Progress::CrowdedOut, |build| Progress::Built(build.into()));
        }
        Ok(())
    }

    /// The requests that the workers have not handed back.
    pub(crate) fn outstanding(&self) -> usize {
        self.workers.outstanding()
    }
}

impl Job {
    /// Cancels the job, or drops its build.
    fn reset(&mut self) {
        if let Progress::Submitted(ticket) = &self.progress {
            ticket.cancel();
        }
        self.progress = Progress::Unsubmitted;
    }

    fn take_build(&mut self) -> Option<Build> {
        match std::mem::replace(&mut self.progress, Progress::Unsubmitted) {
            Progress::Built(build) => return Some(*build),
            unfinished => self.progress = unfinished,
        }
        None
    }
}
