/* Runs a graph. Whoever finishes a node's last predecessor goes on with that node, in a loop; more
 * nodes that became ready at the same time are left as tasks. So no graph needs a deep stack.
 *
 * A node that fails or is cancelled releases nobody, which is all it takes to skip its dependants.
 */
#include "parallel/graph.h"

#include "parallel/split.h"
#include "parallel/task_set.h"

struct graph_run {
    task_set tasks;
    _Atomic(bool) failed;
};

/* True for the last predecessor, which also rewinds the count for the next run. */
static inline bool release(graph_vertex *vertex)
{
    if (vertex->predecessors == 1)
        return true;
    /* Each publishes its node's work to the last, which sees a count of 1 one way or the other. */
    if (atomic_load_explicit(&vertex->waiting, memory_order_acquire) != 1 &&
        atomic_fetch_sub_explicit(&vertex->waiting, 1, memory_order_acq_rel) != 1)
        return false;
    atomic_store_explicit(&vertex->waiting, vertex->predecessors, memory_order_relaxed);
    return true;
}

static void run_from(void *start)
{
    graph_vertex *vertex = start;
    filch_graph *graph = vertex->graph;
    const graph_plan plan = graph->plan;
    struct graph_run *run = graph->current;

    while (vertex && !task_set_stopped(&run->tasks)) {
        int error = vertex->fn ? vertex->fn(vertex->arg) : 0;
        vertex->ran_in = plan.run;
        if (error) {
            graph->nodes[vertex - plan.vertices].error = error;
            atomic_store_explicit(&run->failed, true, memory_order_relaxed);
            return;
        }
        uint32_t first = vertex[0].successors, last = vertex[1].successors;
        vertex = NULL;
        for (uint32_t i = first; i < last; i++) {
            graph_vertex *next = &plan.vertices[plan.successors[i]];
            if (!release(next))
                continue;
            if (vertex)
                task_set_submit(&run->tasks, run_from, next);
            else
                vertex = next;
        }
    }
}

static void run_roots(void *ctx, size_t lo, size_t hi)
{
    const graph_plan *plan = ctx;
    for (size_t i = lo; i < hi; i++)
        run_from(&plan->vertices[plan->roots[i]]);
}

static void start_roots(void *arg)
{
    filch_graph *graph = arg;
    scope inside = {.pool = graph->hold.pool};
    split_range(&inside, 0, graph->plan.root_count, run_roots, &graph->plan);
}

static int first_failure(const filch_graph *graph)
{
    size_t node = 0;
    while (graph->nodes[node].error == 0)
        node++;
    return graph->nodes[node].error;
}

static int run_plan(filch_graph *graph, scope *owner)
{
    graph_plan *plan = &graph->plan;
    if (plan->unfinished || plan->run == UINT32_MAX)
        graph_rewind(graph);
    plan->run++;

    struct graph_run run = {.failed = false};
    graph->current = &run;
    int error = task_set_run(&run.tasks, owner, start_roots, graph);
    if (atomic_load_explicit(&run.failed, memory_order_relaxed))
        error = first_failure(graph);
    plan->unfinished = error != 0;
    return error;
}

int filch_graph_run_with_sized(filch_graph *graph, const filch_graph_options *options, size_t size)
{
    filch_graph_options chosen;
    scope owner;
    int error = graph ? read_options(&chosen, sizeof chosen, options, size) : -EINVAL;
    if (!error)
        error = scope_open(&owner, graph->hold.pool, chosen.group);
    if (error)
        return error;
    /* Sees the last run, whichever thread made it; pairs with the release below. */
    if (atomic_exchange_explicit(&graph->running, true, memory_order_acquire))
        return -EBUSY;
    error = graph_make_plan(graph, NULL);
    if (!error)
        error = run_plan(graph, &owner);
    atomic_store_explicit(&graph->running, false, memory_order_release);
    return error;
}

int(filch_graph_run_with)(filch_graph *graph, const filch_graph_options *options)
{
    return filch_graph_run_with_sized(graph, options, SIZE_THROUGH(filch_graph_options, group));
}

int filch_graph_run(filch_graph *graph)
{
    return filch_graph_run_with(graph, NULL);
}

int filch_graph_node_status(const filch_graph *graph, filch_node node)
{
    if (!graph || node >= graph->node_count)
        return -EINVAL;
    if (graph_is_running(graph))
        return -EBUSY;
    const graph_plan *plan = &graph->plan;
    bool ran = plan->vertices && plan->run > 0 && plan->vertices[node].ran_in == plan->run;
    return ran ? graph->nodes[node].error : -ECANCELED;
}
