/* The sum of a balanced tree of pointers, with a fork at every node that has two children. The
 * small tree is over before another thread can help; the large one is bound by memory.
 */
#include "contestants/native.h"
#include "support/forking.h"

#include <filch.h>

#include <math.h>
#include <stdlib.h>

enum { FEWEST_NODES = 100 }; /* so that even --smoke forks */

static uint64_t node_count;

/* Lays the nodes out in the order of a serial walk, numbered from `first`. */
static tree_node *build(tree_node *nodes, uint64_t first, uint64_t count)
{
    if (count == 0)
        return nullptr;
    uint64_t left = count / 2;
    nodes[0] = (tree_node){build(nodes + 1, first + 1, left),
                           build(nodes + 1 + left, first + 1 + left, count - 1 - left), first};
    return nodes;
}

static uint64_t sum_serially(const tree_node *node)
{
    uint64_t left = node->left ? sum_serially(node->left) : 0;
    return node->value + left + (node->right ? sum_serially(node->right) : 0);
}

static void serial(void *arg)
{
    tree_job *job = arg;
    job->sum = sum_serially(job->root);
}

FILCH_TASK(uint64_t, sum, (const tree_node *, node))
{
    if (!node->right)
        return node->value + (node->left ? FILCH_CALL(sum, node->left) : 0);
    FILCH_FORK(sum, node->right);
    uint64_t left = FILCH_CALL(sum, node->left);
    return node->value + left + FILCH_JOIN(sum);
}

static void typed(void *arg)
{
    tree_job *job = arg;
    job->sum = FILCH_RUN(nullptr, sum, job->root);
}

static void by_join(void *arg)
{
    tree_job *job = arg;
    tree_job left = {job->root->left}, right = {job->root->right};
    if (left.root && right.root)
        bench_forks->join(by_join, &left, by_join, &right);
    else if (left.root)
        by_join(&left);
    job->sum = job->root->value + left.sum + right.sum;
}

static void check(void *arg)
{
    tree_job *job = arg;
    bench_expect("the sum", job->sum, node_count * (node_count + 1) / 2);
    job->sum = 0;
}

static void measure(bench_sample *sample, uint64_t count)
{
    node_count = count = count > FEWEST_NODES ? count : FEWEST_NODES;
    tree_node *nodes = bench_alloc(count, sizeof *nodes);
    tree_job job = {build(nodes, 1, count)};
    sample->values[0] = bench_time_forks(sample, (bench_fork_job){&job, check, (double)count});
    free(nodes);
}

static void run_small(bench_sample *sample)
{
    measure(sample, bench_scaled(sample, 1000));
}

/* No more at larger scales: it already takes 2.4 GB. */
static void run_large(bench_sample *sample)
{
    measure(sample, (uint64_t)(1e8 * fmin(sample->scale, 1)));
}

/* clang-format off */
BENCH_WORKLOAD(small,
    .name = "tree-sum-small",
    .family = "programs",
    .summary = "sum a tree of a thousand nodes, called from outside each time",
    .metrics = {{"time", "ns/node"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run_small, typed},
        BENCH_FORK_RIVALS(run_small, by_join, bench_rayon_tree_sum),
        {"serial", run_small, serial, .reference = true},
    })

/* The mutex pool and OpenMP would take many seconds per sample. */
BENCH_WORKLOAD(large,
    .name = "tree-sum-large",
    .family = "programs",
    .summary = "sum a tree of a hundred million nodes (2.4 GB)",
    .max_runs = 3,
    .metrics = {{"time", "ns/node"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run_large, typed},
        {"tbb", BENCH_IF_TBB(run_large), by_join},
        {"rayon", BENCH_IF_RAYON(run_large), BENCH_IF_RAYON(bench_rayon_tree_sum)},
        {"serial", run_large, serial, .reference = true},
    })
/* clang-format on */
