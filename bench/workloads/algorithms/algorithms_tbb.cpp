// The parallel algorithms' jobs on oneTBB. They are called inside its arena.
#include "algorithms.h"

#include <tbb/flow_graph.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include <deque>
#include <functional>
#include <vector>

namespace {

using range = tbb::blocked_range<size_t>;

template <class Partitioner>
void loop_with(void *loop, Partitioner &&partitioner)
{
    const auto &job = *static_cast<loop_job *>(loop);
    tbb::parallel_for(
        range(0, job.count), [&](range part) { job.body(job.ctx, part.begin(), part.end()); },
        partitioner);
}

template <class Partitioner>
void reduce_with(void *sum, const Partitioner &partitioner)
{
    auto &job = *static_cast<sum_job *>(sum);
    job.total = tbb::parallel_reduce(
        range(0, job.count), 0.0,
        [&](range part, double total) { return total + sum_range(&job, part.begin(), part.end()); },
        std::plus<>(), partitioner);
}

template <class Policy>
struct flow {
    using message = tbb::flow::continue_msg;
    using node = tbb::flow::continue_node<message, Policy>;

    explicit flow(const graph_job &job)
    {
        for (graph_cell *cell = job.cells; cell < job.cells + job.count; cell++) {
            node &added = nodes.emplace_back(graph, [cell](const message &) noexcept {
                cell_evaluate(cell);
                return message();
            });
            for (const graph_cell *input : cell->inputs)
                if (input)
                    tbb::flow::make_edge(nodes[static_cast<size_t>(input - job.cells)], added);
            if (!cell->inputs[0] && !cell->inputs[1])
                roots.push_back(&added);
        }
    }

    tbb::flow::graph graph;
    std::deque<node> nodes;
    std::vector<node *> roots;
};

// The graph lasts as long as the sample's process.
template <class Policy>
void run_flow(void *graph)
{
    auto &job = *static_cast<graph_job *>(graph);
    if (!job.graph)
        job.graph = new flow<Policy>(job);
    auto &built = *static_cast<flow<Policy> *>(job.graph);
    for (auto *root : built.roots)
        root->try_put({});
    built.graph.wait_for_all();
}

} // namespace

void loop_tbb(void *loop)
{
    loop_with(loop, tbb::auto_partitioner());
}

void loop_tbb_static(void *loop)
{
    loop_with(loop, tbb::static_partitioner());
}

void loop_tbb_affinity(void *loop)
{
    static tbb::affinity_partitioner remembered;
    loop_with(loop, remembered);
}

void reduce_tbb(void *sum)
{
    reduce_with(sum, tbb::auto_partitioner());
}

void reduce_tbb_static(void *sum)
{
    reduce_with(sum, tbb::static_partitioner());
}

void scan_tbb(void *sum)
{
    auto &job = *static_cast<sum_job *>(sum);
    job.total = tbb::parallel_scan(
        range(0, job.count), 0.0,
        [&](range part, double total, bool is_final) {
            return is_final ? scan_range(&job, part.begin(), part.end(), total)
                            : total + sum_range(&job, part.begin(), part.end());
        },
        std::plus<>());
}

void sort_tbb(void *sort)
{
    const auto &job = *static_cast<sort_job *>(sort);
    tbb::parallel_sort(job.keys, job.keys + job.count);
}

void graph_tbb(void *graph)
{
    run_flow<tbb::flow::queueing>(graph);
}

void graph_tbb_lightweight(void *graph)
{
    run_flow<tbb::flow::lightweight>(graph);
}

void enqueue_tbb(bench_fn fn, void *arg)
{
    tbb::this_task_arena::enqueue([=] { fn(arg); });
}

// Items are integers, which oneTBB passes on without allocating.
void pipeline_tbb(void *pipeline)
{
    auto make = [=](tbb::flow_control &control) {
        void *item = nullptr;
        if (item_make(pipeline, &item))
            control.stop();
        return reinterpret_cast<uintptr_t>(item);
    };
    auto transform = [=](uintptr_t number) {
        void *item = reinterpret_cast<void *>(number);
        item_transform(pipeline, &item);
        return reinterpret_cast<uintptr_t>(item);
    };
    auto consume = [=](uintptr_t number) {
        void *item = reinterpret_cast<void *>(number);
        item_consume(pipeline, &item);
    };
    tbb::parallel_pipeline(
        static_cast<pipeline_job *>(pipeline)->limit,
        tbb::make_filter<void, uintptr_t>(tbb::filter_mode::serial_in_order, make) &
            tbb::make_filter<uintptr_t, uintptr_t>(tbb::filter_mode::parallel, transform) &
            tbb::make_filter<uintptr_t, void>(tbb::filter_mode::serial_in_order, consume));
}
