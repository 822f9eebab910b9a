//! The jobs of contestants/native.h. Each mirrors the C in the workload of the same name.

use rayon::prelude::*;

#[repr(C)]
struct SizedJob {
    size: u64,
    answer: u64,
}

fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (a, b) = rayon::join(|| fib(n - 2), || fib(n - 1));
    a + b
}

#[no_mangle]
extern "C" fn bench_rayon_fib(job: &mut SizedJob) {
    job.answer = fib(job.size);
}

/// Skynet asks for a task per child, which `with_max_len` keeps the iterator from merging.
fn skynet(first: u64, leaves: u64) -> u64 {
    if leaves == 1 {
        return first;
    }
    let share = leaves / 10;
    (0..10u32)
        .into_par_iter()
        .with_max_len(1)
        .map(|i| skynet(first + u64::from(i) * share, share))
        .sum()
}

#[no_mangle]
extern "C" fn bench_rayon_skynet(job: &mut SizedJob) {
    job.answer = skynet(0, job.size);
}

#[no_mangle]
extern "C" fn bench_rayon_chain(job: &mut SizedJob) {
    job.answer = (0..job.size).map(|i| rayon::join(|| (), || i).1).sum();
}

#[repr(C)]
struct HalvingJob {
    first: usize,
    last: usize,
    task: crate::Task,
}

fn halve(first: usize, last: usize, task: crate::Task) {
    if first == last {
        return task(first);
    }
    let middle = first + (last - first) / 2;
    rayon::join(
        || halve(first, middle, task),
        || halve(middle + 1, last, task),
    );
}

#[no_mangle]
extern "C" fn bench_rayon_halve(job: &HalvingJob) {
    halve(job.first, job.last, job.task);
}

#[repr(C)]
struct TreeNode<'a> {
    left: Option<&'a TreeNode<'a>>,
    right: Option<&'a TreeNode<'a>>,
    value: u64,
}

#[repr(C)]
struct TreeJob<'a> {
    root: &'a TreeNode<'a>,
    sum: u64,
}

fn tree_sum(node: &TreeNode) -> u64 {
    match (node.left, node.right) {
        (Some(left), Some(right)) => {
            let (a, b) = rayon::join(|| tree_sum(left), || tree_sum(right));
            node.value + a + b
        }
        (Some(left), None) => node.value + tree_sum(left),
        _ => node.value,
    }
}

#[no_mangle]
extern "C" fn bench_rayon_tree_sum(job: &mut TreeJob) {
    job.sum = tree_sum(job.root);
}

#[repr(C)]
struct AreaJob {
    left: f64,
    left_height: f64,
    right: f64,
    right_height: f64,
    tolerance: f64,
    area: f64,
    splits: u64,
}

fn integrate(a: f64, fa: f64, b: f64, fb: f64, tolerance: f64) -> (f64, u64) {
    let m = (a + b) / 2.0;
    let fm = (m * m + 1.0) * m;
    let coarse = (fa + fb) * (b - a) / 2.0;
    let fine = (fa + 2.0 * fm + fb) * (b - a) / 4.0;
    if (fine - coarse).abs() <= tolerance {
        return (fine, 0);
    }
    let (left, right) = rayon::join(
        || integrate(a, fa, m, fm, tolerance),
        || integrate(m, fm, b, fb, tolerance),
    );
    (left.0 + right.0, left.1 + right.1 + 1)
}

#[no_mangle]
extern "C" fn bench_rayon_integrate(job: &mut AreaJob) {
    (job.area, job.splits) = integrate(
        job.left,
        job.left_height,
        job.right,
        job.right_height,
        job.tolerance,
    );
}
