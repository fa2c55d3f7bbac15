//! Order, cancellation, scratch and panics.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use farfield_jobs::{Affinity, JobPanic, Pool, Priority, Queue};

fn pool(threads: usize) -> Pool {
    Pool::new(NonZeroUsize::new(threads).unwrap()).unwrap()
}

/// Occupies the only worker until the returned sender is dropped.
fn hold(queue: &mut Queue<i32>) -> (farfield_jobs::Ticket, mpsc::Sender<()>) {
    let ((release, released), (start, started)) = (mpsc::channel(), mpsc::channel());
    let ticket = queue.submit(Priority(0.0), Affinity::Any, move |_| {
        start.send(()).unwrap();
        released.recv().unwrap_err();
        -1
    });
    started.recv().unwrap();
    (ticket, release)
}

fn drain<T: Send + 'static>(queue: &mut Queue<T>) -> Vec<T> {
    std::iter::from_fn(|| queue.wait().unwrap()).collect()
}

#[test]
fn urgent_jobs_run_first_and_equals_in_order() {
    let mut queue = pool(1).queue();
    let (_, release) = hold(&mut queue);
    for (value, priority) in [(0, 1.0), (1, 5.0), (2, 1.0), (3, f32::INFINITY)] {
        queue.submit(Priority(priority), Affinity::Any, move |_| value);
    }
    drop(release);
    assert_eq!(drain(&mut queue), [-1, 3, 1, 0, 2]);
}

#[test]
fn one_worker_takes_a_job_with_those_that_follow_it() {
    let mut queue = pool(2).queue();
    let [(_, first), (_, second)] = [hold(&mut queue), hold(&mut queue)];
    let ((release, released), (start, started)) = (mpsc::channel::<()>(), mpsc::channel());
    queue.submit(Priority(1.0), Affinity::Any, move |_| {
        start.send(()).unwrap();
        released.recv().unwrap_err();
        0
    });
    queue.submit(Priority(1.0), Affinity::Previous, |_| 1);
    queue.submit(Priority(1.0), Affinity::Any, |_| 2);
    drop(first);
    started.recv().unwrap();
    // The other worker finds only the job that follows none.
    drop(second);
    queue.wait_for(3);
    let ended = Vec::from_iter(std::iter::from_fn(|| queue.poll().unwrap()));
    assert_eq!(ended, [-1, -1, 2]);
    drop(release);
    queue.wait_for(usize::MAX);
    assert_eq!([queue.poll().unwrap(), queue.poll().unwrap()], [Some(0), Some(1)]);
    queue.wait_for(1);
}

#[test]
fn cancelled_jobs_neither_start_nor_deliver() {
    let mut queue = pool(1).queue();
    let (running, release) = hold(&mut queue);
    let waiting = queue.submit(Priority(0.0), Affinity::Any, |_| panic!("a cancelled job ran"));
    queue.submit(Priority(0.0), Affinity::Any, |_| 7);
    running.cancel();
    waiting.cancel();
    drop(release);
    assert_eq!(drain(&mut queue), [7]);
    assert_eq!(queue.outstanding(), 0);
}

#[test]
fn workers_are_named_and_keep_their_scratch() {
    let mut queue = pool(1).queue();
    for _ in 0..2 {
        queue.submit(Priority(0.0), Affinity::Any, |scratch| {
            *scratch.get::<u32>() += 1;
            (std::thread::current().name().unwrap().to_owned(), *scratch.get::<u32>())
        });
    }
    assert_eq!(drain(&mut queue), [("worker-0".to_owned(), 1), ("worker-0".to_owned(), 2)]);
}

#[test]
fn a_panic_fails_the_run_and_spares_the_pool() {
    let pool = pool(2);
    let failed =
        pool.for_each(0..100, |n, _| assert_ne!(n, 40, "boom"), |()| Ok::<(), JobPanic>(()));
    assert!(failed.unwrap_err().to_string().contains("boom"));

    let mut sum = 0;
    let add = |n| {
        sum += n;
        Ok::<(), JobPanic>(())
    };
    pool.for_each(1..=1000, |n, _| n, add).unwrap();
    assert_eq!(sum, 500_500);
}

#[test]
fn dropping_a_queue_cancels_its_waiting_jobs() {
    let pool = pool(1);
    let (mut other, mut queue) = (pool.queue(), pool.queue());
    let (_, release) = hold(&mut other);
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&runs);
    queue.submit(Priority(1.0), Affinity::Any, move |_| counter.fetch_add(1, Ordering::Relaxed));
    drop((queue, release));
    other.submit(Priority(0.0), Affinity::Any, |_| 0);
    assert_eq!(drain(&mut other), [-1, 0]);
    assert_eq!(runs.load(Ordering::Relaxed), 0);
}
