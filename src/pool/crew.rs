//! What the caller and its workers share, and how a job passes between them.
//!
//! A *crew* is the calling thread and its workers. Each has a *seat*, which is its index, and the caller's is 0. A job's
//! tasks are divided among the seats in contiguous *runs*, so that successive ops find their part of a tensor in the same
//! core's cache. A thread that has finished its own run steals from the far end of the others, so the caller never waits
//! for a task that nobody has begun.
//!
//! A task that has begun cannot be taken back: a silent worker may be dead, or may wake and go on writing. So when the wait
//! times out, the caller leaves by throwing a JavaScript exception. That runs no destructor and does not restore the stack
//! pointer, so the frames, inputs, scratch and output that the task can reach are never used again.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

use super::{TASK_STACK, host};
use crate::error::Result;
use crate::tensor::Scratch;

/// A worker's thread-locals, with its stack above them.
const WORKER_BYTES: usize = TASK_STACK + (64 << 10);

/// How often a thread polls before it sleeps. That takes some hundreds of microseconds, which is enough to stay awake
/// through the JavaScript between two ops of a model.
const SPINS: usize = 1 << 19;
/// With more threads than cores, a spinning thread keeps a working one off its core.
const CROWDED_SPINS: usize = 1 << 9;

/// The caller waits this long for a task, plus `TIMEOUT_FACTOR` times as long as it worked on the job itself.
const TIMEOUT_MS: f64 = 2000.0;
const TIMEOUT_FACTOR: f64 = 8.0;
const NAP_MS: u32 = 10;

/// What decides between spinning and sleeping when a thread has to wait.
#[derive(Clone, Copy)]
pub struct WaitPolicy {
    /// There are more threads than cores.
    pub crowded: bool,
    /// False on a page's main thread.
    pub caller_may_sleep: bool,
}

struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    memory_pages: usize,
}

/// Gives a value cache lines of its own, so that writing it does not slow the cores that poll its neighbours.
#[derive(Default)]
#[repr(align(128))]
struct CachePadded<T>(T);

/// A number on which threads can sleep until it changes.
#[derive(Default)]
struct Signal {
    value: AtomicU32,
    sleepers: AtomicU32,
}

impl Signal {
    fn spin_until(&self, spins: usize, wanted: impl Fn(u32) -> bool) -> bool {
        (0..spins).any(|_| wanted(self.value.load(SeqCst)))
    }

    fn sleep_while(&self, value: u32, timeout_ms: Option<u32>) {
        self.sleepers.fetch_add(1, SeqCst);
        host::wait(&self.value, value, timeout_ms);
        self.sleepers.fetch_sub(1, SeqCst);
    }

    fn wake(&self, threads: u32) {
        if self.sleepers.load(SeqCst) > 0 {
            host::notify(&self.value, threads);
        }
    }
}

/// The tasks that remain at a seat: the first in the low half, and one past the last in the high half.
#[derive(Default)]
struct Run(AtomicU64);

impl Run {
    fn take(&self, from_front: bool) -> Option<usize> {
        let bounds = |run: u64| (run as u32, (run >> 32) as u32);
        let shorten = |run| (bounds(run).0 < bounds(run).1).then(|| if from_front { run + 1 } else { run - (1 << 32) });
        let (first, end) = bounds(self.0.try_update(SeqCst, SeqCst, shorten).ok()?);
        Some(if from_front { first } else { end - 1 } as usize)
    }
}

pub struct Crew {
    /// Counts the jobs; idle workers watch it.
    posted: CachePadded<Signal>,
    /// The tasks of the current job that are not known to be done; the caller watches it.
    unfinished: CachePadded<Signal>,
    job: AtomicPtr<Job<'static>>,
    runs: Box<[CachePadded<Run>]>,
    dismissed: AtomicBool,
    failed: AtomicBool,
    spins: usize,
    caller_may_sleep: bool,
    worker_memory: Scratch<u8>,
}

impl Crew {
    /// Seats for `threads`, the caller included. The workers' memory is allocated here, as they cannot allocate.
    pub fn new(threads: usize, policy: WaitPolicy) -> Result<Self> {
        Ok(Self {
            worker_memory: Scratch::with_lengths(&[threads - 1, WORKER_BYTES])?,
            posted: CachePadded::default(),
            unfinished: CachePadded::default(),
            job: AtomicPtr::new(null_mut()),
            runs: (0..threads).map(|_| CachePadded::default()).collect(),
            dismissed: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            spins: if policy.crowded { CROWDED_SPINS } else { SPINS },
            caller_may_sleep: policy.caller_may_sleep,
        })
    }

    /// The address from which the stack of the worker at `seat` grows down.
    pub fn stack_top(&self, seat: usize) -> usize {
        self.worker_memory.as_ptr() as usize + seat * WORKER_BYTES
    }

    pub(super) fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        let started = host::now_ms();
        let job = Job { task, memory_pages: host::memory_pages() };
        self.job.store((&raw const job).cast_mut().cast(), SeqCst);
        self.unfinished.0.value.store(tasks as u32, SeqCst);
        let boundary = |seat: usize| (tasks as u64 * seat as u64).div_ceil(self.runs.len() as u64);
        for (seat, run) in self.runs.iter().enumerate() {
            run.0.0.store(boundary(seat) | boundary(seat + 1) << 32, SeqCst);
        }
        self.posted.0.value.fetch_add(1, SeqCst);
        self.posted.0.wake(tasks as u32 - 1);
        self.take_tasks(0);
        if !self.spin_until_finished() {
            self.wait_until_finished(started);
        }
    }

    fn take_tasks(&self, seat: usize) {
        let mut done = 0;
        for other in (seat..self.runs.len()).chain(0..seat) {
            while let Some(index) = self.runs[other].0.take(other == seat) {
                // SAFETY: a task was left, so this is its job, whose frame lasts until the task is counted below, or for ever.
                let job = unsafe { &*self.job.load(SeqCst) };
                host::see_memory(job.memory_pages);
                (job.task)(index);
                done += 1;
            }
        }
        if done > 0 && self.unfinished.0.value.fetch_sub(done, SeqCst) == done {
            self.unfinished.0.wake(1);
        }
    }

    fn spin_until_finished(&self) -> bool {
        self.unfinished.0.spin_until(self.spins, |tasks| tasks == 0)
    }

    #[cold]
    fn wait_until_finished(&self, started: f64) {
        let mut last = host::now_ms();
        let mut time_left = TIMEOUT_MS + TIMEOUT_FACTOR * (last - started).clamp(0.0, f64::MAX);
        while let tasks @ 1.. = self.unfinished.0.value.load(SeqCst) {
            if time_left < 0.0 || self.failed.load(SeqCst) {
                host::abandon_call();
            }
            if self.caller_may_sleep {
                self.unfinished.0.sleep_while(tasks, Some(NAP_MS));
            } else {
                self.spin_until_finished();
            }
            // A leap of the clock means that the whole process was suspended, which is no fault of a worker.
            let now = host::now_ms();
            time_left -= (now - last).clamp(0.0, f64::from(10 * NAP_MS));
            last = now;
        }
    }

    /// A worker's main loop, which returns when the crew is dismissed.
    ///
    /// # Safety
    /// The thread is new, has the only claim to `seat`, which is not the caller's, and runs on that seat's stack.
    pub unsafe fn work(&self, seat: usize) {
        // SAFETY: the bottom of the seat's memory is this thread's, and its stack does not reach so far.
        unsafe { host::start_thread(self.stack_top(seat) - WORKER_BYTES) };
        let posted = &self.posted.0;
        loop {
            let seen = posted.value.load(SeqCst);
            if self.dismissed.load(SeqCst) {
                return;
            }
            self.take_tasks(seat);
            if !posted.spin_until(self.spins, |jobs| jobs != seen) {
                posted.sleep_while(seen, None);
            }
        }
    }

    /// Tells the caller that a worker has trapped, so that it does not wait in vain.
    pub fn report_failure(&self) {
        self.failed.store(true, SeqCst);
    }

    /// Makes every worker return from `work`, now or as soon as it gets there.
    pub fn dismiss(&self) {
        self.dismissed.store(true, SeqCst);
        self.posted.0.value.fetch_add(1, SeqCst);
        self.posted.0.wake(u32::MAX);
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn every_task_runs_once_whichever_workers_turn_up() {
        for (seats, workers) in [(2, 0), (2, 1), (5, 2), (8, 7)] {
            let crew = &Crew::new(seats, WaitPolicy { crowded: true, caller_may_sleep: true }).unwrap();
            let counts: Vec<_> = (0..200).map(|_| AtomicU32::new(0)).collect();
            std::thread::scope(|scope| {
                for seat in 1..=workers {
                    // SAFETY: each new thread has its own seat, and native threads bring their own stacks.
                    scope.spawn(move || unsafe { crew.work(seat) });
                }
                for tasks in 1..=counts.len() {
                    crew.run(tasks, &|index| _ = counts[index].fetch_add(1, SeqCst));
                }
                crew.dismiss();
            });
            assert!(counts.iter().map(|count| count.load(SeqCst)).eq((1..=200).rev()));
        }
    }
}
