/* Lays a graph out for running, and finds cycles. Nothing here recurses. */
#include "parallel/graph.h"

static uint32_t waiting_of(const graph_vertex *vertex)
{
    return atomic_load_explicit(&vertex->waiting, memory_order_relaxed);
}

void graph_rewind(filch_graph *graph)
{
    graph_plan *plan = &graph->plan;
    for (size_t i = 0; i < graph->node_count; i++) {
        graph_vertex *vertex = &plan->vertices[i];
        atomic_store_explicit(&vertex->waiting, vertex->predecessors, memory_order_relaxed);
        vertex->ran_in = 0;
        graph->nodes[i].error = 0;
    }
    plan->run = 0;
    plan->unfinished = false;
}

/* A counting sort of the edges, which keeps each node's in the order they were added. */
static void link_vertices(filch_graph *graph)
{
    graph_vertex *vertices = graph->plan.vertices;
    for (size_t i = 0; i < graph->node_count; i++)
        vertices[i] =
            (graph_vertex){.fn = graph->nodes[i].fn, .arg = graph->nodes[i].arg, .graph = graph};
    /* An odd stride, since a graph's shape often repeats with a power of two. */
    for (size_t i = STEPS_PER_TIMING; i < graph->node_count; i += STEPS_PER_TIMING - 1)
        vertices[i].is_timed = true;
    vertices[graph->node_count] = (graph_vertex){};

    for (size_t i = 0; i < graph->edge_count; i++) {
        vertices[graph->edges[i].before].successors++;
        vertices[graph->edges[i].after].predecessors++;
    }
    for (size_t i = 0; i < graph->node_count; i++)
        vertices[i + 1].successors += vertices[i].successors;
    for (size_t i = graph->edge_count; i-- > 0;)
        graph->plan.successors[--vertices[graph->edges[i].before].successors] =
            graph->edges[i].after;
}

/* Runs the graph on paper, and returns how many nodes that reaches. They queue up
 * behind the roots. */
static size_t rehearse(filch_graph *graph)
{
    graph_plan *plan = &graph->plan;
    uint32_t *queue = plan->roots;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (plan->vertices[i].predecessors == 0)
            queue[plan->root_count++] = i;

    size_t reached = plan->root_count;
    for (size_t done = 0; done < reached; done++) {
        const graph_vertex *vertex = &plan->vertices[queue[done]];
        for (uint32_t i = vertex[0].successors; i < vertex[1].successors; i++) {
            graph_vertex *next = &plan->vertices[plan->successors[i]];
            uint32_t left = waiting_of(next) - 1;
            atomic_store_explicit(&next->waiting, left, memory_order_relaxed);
            if (left == 0)
                queue[reached++] = plan->successors[i];
        }
    }
    return reached;
}

/* Each node that the rehearsal missed has a predecessor that it missed too. Going back from one to
 * the next for as many steps as there are nodes must end on a cycle, not merely behind one. */
static filch_node find_cycle(filch_graph *graph)
{
    uint32_t *blocker = graph->plan.roots, node = 0;
    for (size_t i = 0; i < graph->edge_count; i++) {
        graph_edge edge = graph->edges[i];
        if (waiting_of(&graph->plan.vertices[edge.before]) > 0) {
            blocker[edge.after] = edge.before;
            node = edge.after;
        }
    }
    for (size_t i = 0; i < graph->node_count; i++)
        node = blocker[node];
    return node;
}

int graph_make_plan(filch_graph *graph, filch_node *on_cycle)
{
    graph_plan *plan = &graph->plan;
    if (plan->vertices)
        return 0;
    size_t nodes = graph->node_count;
    uint64_t bytes = ((uint64_t)nodes + 1) * sizeof(graph_vertex) +
                     ((uint64_t)nodes + graph->edge_count) * sizeof(uint32_t);
    graph_vertex *vertices = bytes > PTRDIFF_MAX
                                 ? nullptr
                                 : pool_allocate_block(graph->hold.pool, (size_t)bytes, CACHE_LINE);
    if (!vertices)
        return -ENOMEM;
    uint32_t *lists = (uint32_t *)(void *)(vertices + nodes + 1);
    *plan = (graph_plan){.vertices = vertices,
                         .successors = lists,
                         .roots = lists + graph->edge_count,
                         .bytes = (size_t)bytes};

    link_vertices(graph);
    graph_rewind(graph);
    if (rehearse(graph) < nodes) {
        if (on_cycle)
            *on_cycle = find_cycle(graph);
        graph_drop_plan(graph);
        return -ELOOP;
    }
    graph_rewind(graph);
    return 0;
}

void graph_drop_plan(filch_graph *graph)
{
    pool_release_block(graph->hold.pool, graph->plan.vertices, graph->plan.bytes);
    graph->plan.vertices = nullptr;
}

int filch_graph_check(filch_graph *graph, filch_node *on_cycle)
{
    return !graph ? -EINVAL : graph_is_running(graph) ? -EBUSY : graph_make_plan(graph, on_cycle);
}
