//! Requests at the workers, and the parcels that have come back.
//!
//! The size of a parcel is known only once it is made. So that a burst of large ones cannot take
//! the budget, a worker hands a request back untouched while too many bytes wait to be placed.

use std::collections::VecDeque;

use farfield_gpu::{Account, Budget};
use farfield_jobs::{JobPanic, Pool, Priority, Queue, Scratch, Ticket};
use farfield_stream::Request;
use rustc_hash::FxHashMap;

use crate::parcel::Parcel;

/// A request, and the way to its parcel.
struct Order {
    request: Request,
    priority: Priority,
    make: Box<dyn FnOnce(&mut Scratch) -> Parcel + Send>,
}

pub(crate) struct Workshop {
    jobs: Queue<Result<Parcel, Order>>,
    tickets: FxHashMap<Request, Ticket>,
    postponed: VecDeque<Order>,
    pub(crate) arrived: VecDeque<Parcel>,
    /// Counts the parcels that have been made and not yet placed.
    backlog: Budget,
    most_backlog_bytes: u64,
}

impl Workshop {
    pub(crate) fn new(pool: &Pool, most_backlog_bytes: u64) -> Self {
        Self {
            jobs: pool.queue(),
            tickets: FxHashMap::default(),
            postponed: VecDeque::new(),
            arrived: VecDeque::new(),
            backlog: Budget::new(u64::MAX),
            most_backlog_bytes,
        }
    }

    pub(crate) fn order(
        &mut self,
        request: Request,
        priority: Priority,
        make: impl FnOnce(&mut Scratch) -> Parcel + Send + 'static,
    ) {
        self.submit(Order { request, priority, make: Box::new(make) });
    }

    fn submit(&mut self, order: Order) {
        let (backlog, most_bytes) = (self.backlog.clone(), self.most_backlog_bytes);
        let (request, priority) = (order.request, order.priority);
        let job = move |scratch: &mut _| {
            if backlog.used_bytes(Account::Cpu) > most_bytes {
                return Err(order);
            }
            Ok((order.make)(scratch).counted_in(&backlog))
        };
        self.tickets.insert(request, self.jobs.submit(priority, job));
    }

    /// Submits postponed requests again, until the workers have `most_jobs`.
    pub(crate) fn resume(&mut self, most_jobs: usize) {
        while self.jobs.outstanding() < most_jobs
            && let Some(order) = self.postponed.pop_front()
        {
            self.submit(order);
        }
    }

    /// Forgets a request, and gives its parcel if that has arrived.
    pub(crate) fn withdraw(&mut self, request: Request) -> Option<Parcel> {
        self.tickets.remove(&request).inspect(Ticket::cancel);
        self.postponed.retain(|order| order.request != request);
        self.arrived.remove(self.arrived.iter().position(|parcel| parcel.request == request)?)
    }

    /// Takes in whatever the workers have finished.
    pub(crate) fn collect(&mut self) -> Result<(), JobPanic> {
        while let Some(report) = self.jobs.poll()? {
            self.file(report);
        }
        Ok(())
    }

    /// Blocks until a fair part of the requests has come back, if any is on its way.
    pub(crate) fn wait(&mut self) -> Result<(), JobPanic> {
        while 2 * self.arrived.len() < self.jobs.outstanding()
            && let Some(report) = self.jobs.wait()?
        {
            self.file(report);
        }
        Ok(())
    }

    fn file(&mut self, report: Result<Parcel, Order>) {
        match report {
            Ok(parcel) => {
                self.tickets.remove(&parcel.request);
                self.arrived.push_back(parcel);
            }
            Err(order) => self.postponed.push_back(order),
        }
    }

    /// The requests that the workers have not handed back.
    pub(crate) fn outstanding(&self) -> usize {
        self.jobs.outstanding()
    }
}
