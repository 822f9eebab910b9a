/* Runs a graph. Whoever finishes a node's last predecessor goes on with that node, in a loop; more
 * nodes that became ready at the same time are offered. So no graph needs a deep stack.
 *
 * A node that fails or is cancelled releases nobody, which is all it takes to skip its dependants.
 */
#include "parallel/graph.h"

#include "parallel/split.h"

struct graph_run {
    task_set tasks;
    _Atomic(bool) failed;
};

/* True for the last predecessor, which also rewinds the count for the next run. */
static inline bool release(graph_vertex *vertex)
{
    if (vertex->predecessors == 1)
        return true;
    annotate_release(&vertex->waiting);
    /* Each publishes its node's work to the last, which sees a count of 1 one way or the other. */
    if (atomic_load_explicit(&vertex->waiting, memory_order_acquire) != 1 &&
        atomic_fetch_sub_explicit(&vertex->waiting, 1, memory_order_acq_rel) != 1)
        return false;
    annotate_acquire(&vertex->waiting);
    atomic_store_explicit(&vertex->waiting, vertex->predecessors, memory_order_relaxed);
    return true;
}

static inline int call_node(task_set *tasks, const graph_vertex *vertex)
{
    if (!vertex->fn)
        return 0;
    if (likely(!vertex->is_timed))
        return vertex->fn(vertex->arg);
    uint64_t began = ticks_now();
    int error = vertex->fn(vertex->arg);
    task_set_note_time(tasks, ticks_now() - began);
    return error;
}

FILCH_IMPL_INLINE step *run_node(ready_list *own, step *ready)
{
    graph_vertex *vertex = (graph_vertex *)ready;
    step *chosen = nullptr;
    filch_graph *graph = vertex->graph;
    const graph_plan *plan = &graph->plan;
    uint32_t first = vertex[0].successors, last = vertex[1].successors;
    /* In an irregular graph, waiting for these takes longer than a tiny node does. */
    __builtin_prefetch(&plan->vertices[plan->successors[first]].waiting);
    __builtin_prefetch(&plan->vertices[plan->successors[first + (first < last)]].waiting);
    ready_list_lend(own);
    int error = call_node(own->tasks, vertex);
    ready_list_take_back(own);
    vertex->ran_in = plan->run;
    if (unlikely(error)) {
        graph->nodes[vertex - plan->vertices].error = error;
        atomic_store_explicit(&graph->current->failed, true, memory_order_relaxed);
        return nullptr;
    }
    for (uint32_t i = first; i < last; i++) {
        graph_vertex *next = &plan->vertices[plan->successors[i]];
        if (!release(next))
            continue;
        __builtin_prefetch(next->arg);
        __builtin_prefetch(&plan->successors[next->successors]);
        if (chosen)
            ready_list_offer(own, &next->link);
        else
            chosen = &next->link;
    }
    return chosen;
}

static void run_from(void *start)
{
    ready_list_work(&((graph_vertex *)start)->graph->current->tasks, start, run_node);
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
    split_range(graph->current->tasks.owner, 0, graph->plan.root_count, run_roots, &graph->plan);
}

static int first_failure(const filch_graph *graph)
{
    size_t node = 0;
    while (graph->nodes[node].error == 0)
        node++;
    return graph->nodes[node].error;
}

static int run_plan(filch_graph *graph, struct algorithm *owner)
{
    graph_plan *plan = &graph->plan;
    if (plan->unfinished || plan->run == UINT32_MAX)
        graph_rewind(graph);
    plan->run++;

    struct graph_run run = {
        .tasks = {.task = run_from, .quick_ns = QUICK_NODE, .quickness = graph->quickness}};
    graph->current = &run;
    int error = task_set_run(&run.tasks, owner, start_roots, graph);
    if (atomic_load_explicit(&run.failed, memory_order_relaxed))
        error = first_failure(graph);
    plan->unfinished = error != 0;
    graph->quickness = atomic_load_explicit(&run.tasks.quickness, memory_order_relaxed);
    return error;
}

int filch_graph_run_with_sized(filch_graph *graph, const filch_graph_options *options, size_t size)
{
    filch_graph_options chosen;
    struct algorithm owner;
    int error = graph ? read_options(&chosen, sizeof chosen, options, size) : -EINVAL;
    if (!error)
        error = task_set_open(&owner, graph->hold.pool, chosen.group, chosen.name);
    if (error)
        return error;
    /* Sees the last run, whichever thread made it; pairs with the release below. */
    if (atomic_exchange_explicit(&graph->running, true, memory_order_acquire))
        return -EBUSY;
    annotate_acquire(&graph->running);
    error = graph_make_plan(graph, nullptr);
    if (!error)
        error = run_plan(graph, &owner);
    annotate_release(&graph->running);
    /* Publishes the run; pairs with the acquire above. */
    atomic_store_explicit(&graph->running, false, memory_order_release);
    return error;
}

int(filch_graph_run_with)(filch_graph *graph, const filch_graph_options *options)
{
    return filch_graph_run_with_sized(graph, options, SIZE_THROUGH(filch_graph_options, group));
}

int filch_graph_run(filch_graph *graph)
{
    return filch_graph_run_with(graph, nullptr);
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
