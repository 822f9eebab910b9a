//! rayon behind the tables of contestants/library.h. Pointers cross threads as `usize`.

mod algorithms;
mod jobs;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

type Task = extern "C" fn(usize);

/// A waiting join runs unrelated jobs on top of itself, so deep trees need room.
const STACK_SIZE: usize = 256 << 20;

#[repr(C)]
struct PoolConfig {
    task: Task,
    threads: u32,
    max_threads: u32,
}

#[repr(C)]
struct PoolOps {
    create: extern "C" fn(&PoolConfig) -> Box<TaskPool>,
    submit: extern "C" fn(&TaskPool, usize),
    destroy: extern "C" fn(Box<TaskPool>),
    optional: [usize; 4],
}

#[repr(C)]
struct ForkOps {
    create: extern "C" fn(u32) -> Box<ThreadPool>,
    run: extern "C" fn(&ThreadPool, Task, usize),
    join: extern "C" fn(Task, usize, Task, usize),
    destroy: extern "C" fn(Box<ThreadPool>),
    each: extern "C" fn(Task, usize, usize, usize),
}

struct TaskPool {
    pool: Box<ThreadPool>,
    task: Task,
}

extern "C" fn create(threads: u32) -> Box<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads as usize);
    Box::new(
        builder
            .stack_size(STACK_SIZE)
            .build()
            .expect("a rayon pool"),
    )
}

extern "C" fn create_task_pool(config: &PoolConfig) -> Box<TaskPool> {
    Box::new(TaskPool {
        pool: create(config.threads),
        task: config.task,
    })
}

extern "C" fn submit(pool: &TaskPool, arg: usize) {
    let task = pool.task;
    pool.pool.spawn(move || task(arg));
}

extern "C" fn destroy<Pool>(_: Box<Pool>) {}

extern "C" fn run(pool: &ThreadPool, task: Task, arg: usize) {
    pool.install(|| task(arg));
}

extern "C" fn join(a: Task, a_arg: usize, b: Task, b_arg: usize) {
    rayon::join(move || a(a_arg), move || b(b_arg));
}

extern "C" fn each(task: Task, items: usize, item_size: usize, count: usize) {
    (0..count)
        .into_par_iter()
        .for_each(|i| task(items + i * item_size));
}

#[export_name = "bench_rayon_pool"]
static POOL: PoolOps = PoolOps {
    create: create_task_pool,
    submit,
    destroy,
    optional: [0; 4],
};

#[export_name = "bench_rayon_forks"]
static FORKS: ForkOps = ForkOps {
    create,
    run,
    join,
    destroy,
    each,
};
