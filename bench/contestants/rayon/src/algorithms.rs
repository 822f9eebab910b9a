//! The jobs of workloads/algorithms/algorithms.h.

use rayon::prelude::*;

const CHUNKS_PER_THREAD: usize = 64;

/// Below this a chunk of a cheap loop costs more than it does.
const MIN_CHUNK: usize = 64;

#[repr(C)]
struct Range {
    pool: usize,
    threads: usize,
    entrance: usize,
    count: usize,
}

#[repr(C)]
struct LoopJob {
    range: Range,
    body: extern "C" fn(usize, usize, usize),
    ctx: usize,
}

#[repr(C)]
struct SumJob {
    range: Range,
    arrays: [usize; 2],
    total: f64,
}

#[repr(C)]
struct SortJob {
    range: Range,
    keys: *mut u64,
}

extern "C" {
    fn sum_range(job: &SumJob, lo: usize, hi: usize) -> f64;
}

/// What `par_chunks` would give, as bounds.
fn chunks(range: &Range) -> impl ParallelIterator<Item = (usize, usize)> {
    let count = range.count;
    let length = (count / (range.threads * CHUNKS_PER_THREAD)).max(MIN_CHUNK);
    (0..(count + length - 1) / length)
        .into_par_iter()
        .map(move |i| (i * length, count.min((i + 1) * length)))
}

fn keys(job: &mut SortJob) -> &mut [u64] {
    unsafe { std::slice::from_raw_parts_mut(job.keys, job.range.count) }
}

#[no_mangle]
extern "C" fn loop_rayon(job: &LoopJob) {
    chunks(&job.range).for_each(|(lo, hi)| (job.body)(job.ctx, lo, hi));
}

#[no_mangle]
extern "C" fn reduce_rayon(job: &mut SumJob) {
    job.total = chunks(&job.range)
        .map(|(lo, hi)| unsafe { sum_range(job, lo, hi) })
        .sum();
}

#[no_mangle]
extern "C" fn sort_rayon(job: &mut SortJob) {
    keys(job).par_sort_unstable();
}

#[no_mangle]
extern "C" fn stable_sort_rayon(job: &mut SortJob) {
    keys(job).par_sort();
}
