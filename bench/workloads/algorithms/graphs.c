/* Graphs of tiny nodes, built once and run many times. */
#include "algorithms.h"

#include "support/work.h"

#include <filch.h>

#include <stdlib.h>

/* oneTBB's lightweight nodes recurse, so a much longer chain would overflow its stack. */
enum { SIDE = 128, USUAL_COUNT = SIDE * SIDE };
enum { CHAIN, WAVEFRONT, RANDOM };

__attribute__((noinline)) int cell_evaluate(void *arg)
{
    graph_cell *cell = arg;
    uint64_t value = cell->value + 1;
    for (size_t i = 0; i < 2; i++)
        if (cell->inputs[i])
            value = value * 31 + cell->inputs[i]->value;
    cell->value = value;
    return 0;
}

static graph_cell *make_cells(unsigned shape, size_t count)
{
    graph_cell *cells = bench_alloc(count, sizeof *cells);
    for (size_t i = 1; i < count; i++) {
        const graph_cell **inputs = cells[i].inputs;
        if (shape == RANDOM) {
            inputs[0] = &cells[bench_hash(2 * i) % i];
            inputs[1] = &cells[bench_hash(2 * i + 1) % i];
        } else {
            inputs[0] = shape == CHAIN || i % SIDE > 0 ? &cells[i - 1] : nullptr;
            inputs[1] = shape == WAVEFRONT && i >= SIDE ? &cells[i - SIDE] : nullptr;
        }
    }
    return cells;
}

static void build_filch(graph_job *job)
{
    filch_graph *graph;
    BENCH_CHECK(filch_graph_create(job->members.pool, &graph));
    for (size_t i = 0; i < job->count; i++) {
        BENCH_CHECK(filch_graph_add_node(graph, cell_evaluate, &job->cells[i], nullptr, nullptr));
        for (size_t k = 0; k < 2; k++)
            if (job->cells[i].inputs[k])
                BENCH_CHECK(
                    filch_graph_add_edge(graph, (size_t)(job->cells[i].inputs[k] - job->cells), i));
    }
    job->graph = graph;
}

static void graph_filch(void *arg)
{
    graph_job *job = arg;
    if (!job->graph)
        build_filch(job);
    BENCH_CHECK(filch_graph_run(job->graph));
}

static void graph_serial(void *arg)
{
    const graph_job *job = arg;
    for (size_t i = 0; i < job->count; i++)
        cell_evaluate(&job->cells[i]);
}

static uint64_t digest_of_one_run(bench_fn fn, graph_job *job)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < job->count; i++)
        job->cells[i].value = i;
    team_run(fn, job);
    for (size_t i = 0; i < job->count; i++)
        digest = bench_hash(digest + job->cells[i].value);
    return digest;
}

static void run(bench_sample *sample)
{
    size_t count = bench_scaled(sample, USUAL_COUNT);
    graph_job job = {team_open(sample), count, make_cells(sample->variant, count), nullptr};
    uint64_t expected = digest_of_one_run(graph_serial, &job);
    sample->values[0] = team_time(sample, sample->job, &job) / (double)count;
    bench_expect("the digest of the nodes", digest_of_one_run(sample->job, &job), expected);
    if (sample->job == graph_filch)
        filch_graph_destroy(job.graph);
    team_close(sample, job.members);
    free(job.cells);
}

/* clang-format off */
BENCH_WORKLOAD(graph_row,
    .name = "graph",
    .family = "algorithms",
    .summary = "16,384 tiny nodes with up to two inputs each",
    .variants = {"chain", "wavefront", "random"},
    .threads = {2},
    .metrics = {{"time", "ns/node"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run, graph_filch},
        {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(graph_tbb)},
        {"tbb-lightweight", BENCH_IF_TBB(run), BENCH_IF_TBB(graph_tbb_lightweight)},
        {"serial", run, graph_serial, .reference = true},
    })
/* clang-format on */
