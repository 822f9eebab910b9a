/* Pipelines and graphs. */
#include "workload.h"

enum { SERIAL_STAGE_NS = 100, GRAPH_WIDTH = 512, EDGES_PER_NODE = 3 };

static _Atomic(bool) was_out_of_order;
static filch_graph *graph;

/* Each is written by one stage or node at a time. */
static struct mark {
    alignas(CACHE_LINE) size_t count;
} made, received, *node_runs;

static int make_item(void *unused, void **item)
{
    (void)unused;
    machine_work(SERIAL_STAGE_NS);
    *item = (void *)made.count;
    return made.count++ < trial.items ? 0 : FILCH_PIPELINE_END;
}

static int transform_item(void *unused, void **item)
{
    (void)unused;
    do_item(*item);
    return 0;
}

static int receive_item(void *unused, void **item)
{
    (void)unused;
    machine_work(SERIAL_STAGE_NS);
    if (*item != (void *)received.count++)
        was_out_of_order = true;
    return 0;
}

static void run_pipeline(void)
{
    static const filch_stage stages[] = {
        {.fn = make_item}, {.fn = transform_item, .parallel = true}, {.fn = receive_item}};
    made.count = received.count = 0;
    MUST(filch_pipeline(trial.pool, stages, sizeof stages / sizeof *stages, nullptr));
}

static bool order_is_right(void)
{
    return !was_out_of_order;
}

static bool pipeline_is_right(void)
{
    return order_is_right() && received.count == trial.items;
}

/* A random node of the layer before. */
static size_t predecessor(size_t node, size_t edge)
{
    return (node / GRAPH_WIDTH - 1) * GRAPH_WIDTH +
           hash(node * EDGES_PER_NODE + edge) % GRAPH_WIDTH;
}

static int run_node(void *number)
{
    size_t node = (size_t)number, run = node_runs[node].count + 1;
    for (size_t edge = 0; node >= GRAPH_WIDTH && edge < EDGES_PER_NODE; edge++)
        if (node_runs[predecessor(node, edge)].count != run)
            was_out_of_order = true;
    do_item(number);
    node_runs[node].count = run;
    return 0;
}

static void prepare_graph(void)
{
    if (graph)
        return;
    node_runs = machine_allocate(trial.items * sizeof *node_runs);
    MUST(filch_graph_create(trial.pool, &graph));
    for (size_t node = 0; node < trial.items; node++) {
        MUST(filch_graph_add_node(graph, run_node, (void *)node, nullptr, nullptr));
        for (size_t edge = 0; node >= GRAPH_WIDTH && edge < EDGES_PER_NODE; edge++)
            MUST(filch_graph_add_edge(graph, predecessor(node, edge), node));
    }
}

static void run_graph(void)
{
    MUST(filch_graph_run(graph));
}

const struct workload flow_workloads[] = {
    {"pipeline", "10,000 items through a 10 us parallel stage, between serial ones of 100 ns",
     10000, 10000, .run = run_pipeline, .is_right = pipeline_is_right},
    {"graph", "a random graph of 20,000 nodes of 10 us, 512 wide", 20000, 10000,
     .prepare = prepare_graph, .run = run_graph, .is_right = order_is_right},
    {}};
