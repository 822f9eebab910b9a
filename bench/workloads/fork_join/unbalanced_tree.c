/* Unbalanced tree search (UTS), the field's test of load balance. The root has 2,000 children;
 * every other node has 8 or none, as a hash of its path decides, so no subtree's size can be known.
 */
#include "support/forking.h"
#include "support/work.h"

#include <filch.h>

#include <stdlib.h>

enum { ROOT_CHILDREN = 2000, CHILDREN = 8, SEED = 1 };
enum { FEWEST_ROOT_CHILDREN = 32 }; /* so that even --smoke meets nodes that branch */

/* The original hashes with SHA-1; this many rounds of ours take about as long. */
enum { HASH_ROUNDS = 24 };

#define BRANCHING_ODDS 0.124875

typedef struct {
    uint64_t parent;
    uint64_t index;
    uint64_t nodes;
} subtree;

static size_t root_children;
static uint64_t expected_nodes;

__attribute__((noinline, aligned(64))) static uint64_t state_of(uint64_t parent, uint64_t index)
{
    uint64_t state = parent + index;
    for (int round = 0; round < HASH_ROUNDS; round++)
        state = bench_hash(state);
    return state;
}

static bool branches(uint64_t state)
{
    return state < (uint64_t)(BRANCHING_ODDS * 0x1p64);
}

static uint64_t count_serially(uint64_t parent, uint64_t index)
{
    uint64_t state = state_of(parent, index), nodes = 1;
    for (uint64_t i = 0; branches(state) && i < CHILDREN; i++)
        nodes += count_serially(state, i);
    return nodes;
}

static void serial(void *total)
{
    for (size_t i = 0; i < root_children; i++)
        *(uint64_t *)total += count_serially(SEED, i);
}

FILCH_TASK(uint64_t, count, (uint64_t, parent), (uint64_t, index))
{
    uint64_t state = state_of(parent, index), nodes = 1;
    if (!branches(state))
        return nodes;
    for (uint64_t i = 0; i < CHILDREN; i++)
        FILCH_FORK(count, state, i);
    for (uint64_t i = 0; i < CHILDREN; i++)
        nodes += FILCH_JOIN(count);
    return nodes;
}

FILCH_TASK(uint64_t, count_root, (size_t, children))
{
    uint64_t nodes = 0;
    for (size_t i = 0; i < children; i++)
        FILCH_FORK(count, SEED, i);
    for (size_t i = 0; i < children; i++)
        nodes += FILCH_JOIN(count);
    return nodes;
}

static void typed(void *total)
{
    *(uint64_t *)total = FILCH_RUN(nullptr, count_root, root_children);
}

static void count_subtree(void *arg);

static uint64_t count_children(uint64_t state, subtree *children, size_t child_count)
{
    for (size_t i = 0; i < child_count; i++)
        children[i] = (subtree){state, i, 1};
    bench_forks->each(count_subtree, children, sizeof *children, child_count);
    uint64_t nodes = 0;
    for (size_t i = 0; i < child_count; i++)
        nodes += children[i].nodes;
    return nodes;
}

static void count_subtree(void *arg)
{
    subtree *job = arg, children[CHILDREN];
    uint64_t state = state_of(job->parent, job->index);
    if (branches(state))
        job->nodes += count_children(state, children, CHILDREN);
}

static void by_each(void *total)
{
    subtree *children = bench_alloc(root_children, sizeof *children);
    *(uint64_t *)total = count_children(SEED, children, root_children);
    free(children);
}

static void check(void *total)
{
    bench_expect("the number of nodes", *(uint64_t *)total, expected_nodes);
    *(uint64_t *)total = 0;
}

static void run(bench_sample *sample)
{
    root_children = bench_scaled(sample, ROOT_CHILDREN);
    if (root_children < FEWEST_ROOT_CHILDREN)
        root_children = FEWEST_ROOT_CHILDREN;
    serial(&expected_nodes);
    uint64_t total = 0;
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){&total, check, (double)expected_nodes});
}

/* clang-format off */
BENCH_WORKLOAD(unbalanced,
    .name = "unbalanced-tree",
    .family = "fork-join",
    .summary = "count the nodes of a deep random tree (UTS), with a fork per node",
    .metrics = {{"time", "ns/node"}},
    .targets = {{BENCH_RATIO, 1 / 1.05, "serial", .threads = 1},
                {BENCH_RATIO, 1.9, "serial", .threads = 2}},
    .entries = {
        {"filch", run, typed},
        BENCH_FORK_RIVALS(run, by_each, by_each),
        {"serial", run, serial, .reference = true},
    })
/* clang-format on */
