/* Building a graph, and reading it. */
#include "parallel/graph.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

int filch_graph_create(filch_pool *pool, filch_graph **graph)
{
    if (!graph)
        return -EINVAL;
    pool_hold hold;
    int error;
    *graph = pool_hold_allocate(pool, sizeof **graph, &hold, &error);
    if (*graph)
        **graph = (filch_graph){.hold = hold};
    return error;
}

/* Returns the array with room for one more element, or NULL. */
static void *with_room(filch_pool *pool, void *array, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return array;
    size_t grown = larger(FIRST_CAPACITY, 2 * count), bytes;
    if (__builtin_mul_overflow(grown, size, &bytes))
        return nullptr;
    void *moved = pool_allocate_block(pool, bytes, CACHE_LINE);
    if (!moved)
        return nullptr;
    if (array)
        memcpy(moved, array, count * size);
    pool_release_block(pool, array, count * size);
    *capacity = grown;
    return moved;
}

static int may_add(const filch_graph *graph, size_t count)
{
    return graph_is_running(graph) ? -EBUSY : count == FILCH_GRAPH_MAX_SIZE ? -E2BIG : 0;
}

int filch_graph_add_node(filch_graph *graph, int (*fn)(void *arg), void *arg, const char *name,
                         filch_node *node)
{
    int error = graph ? may_add(graph, graph->node_count) : -EINVAL;
    if (error)
        return error;
    graph_node *nodes = with_room(graph->hold.pool, graph->nodes, graph->node_count,
                                  &graph->node_capacity, sizeof *nodes);
    if (!nodes)
        return -ENOMEM;
    graph->nodes = nodes;

    char *copy = nullptr;
    if (name) {
        size_t size = strlen(name) + 1;
        copy = pool_allocate_block(graph->hold.pool, size, alignof(max_align_t));
        if (!copy)
            return -ENOMEM;
        memcpy(copy, name, size);
    }
    graph_drop_plan(graph);
    if (node)
        *node = graph->node_count;
    nodes[graph->node_count++] = (graph_node){fn, arg, copy, 0};
    return 0;
}

int filch_graph_add_edge(filch_graph *graph, filch_node before, filch_node after)
{
    if (!graph || before >= graph->node_count || after >= graph->node_count)
        return -EINVAL;
    int error = may_add(graph, graph->edge_count);
    if (error)
        return error;
    graph_edge *edges = with_room(graph->hold.pool, graph->edges, graph->edge_count,
                                  &graph->edge_capacity, sizeof *edges);
    if (!edges)
        return -ENOMEM;
    graph->edges = edges;
    graph_drop_plan(graph);
    edges[graph->edge_count++] = (graph_edge){(uint32_t)before, (uint32_t)after};
    return 0;
}

const char *filch_graph_node_name(const filch_graph *graph, filch_node node)
{
    return graph && node < graph->node_count ? graph->nodes[node].name : nullptr;
}

void filch_graph_destroy(filch_graph *graph)
{
    if (!graph)
        return;
    filch_pool *pool = graph->hold.pool;
    graph_drop_plan(graph);
    for (size_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].name)
            pool_release_block(pool, graph->nodes[i].name, strlen(graph->nodes[i].name) + 1);
    pool_release_block(pool, graph->nodes, graph->node_capacity * sizeof *graph->nodes);
    pool_release_block(pool, graph->edges, graph->edge_capacity * sizeof *graph->edges);
    pool_hold_free(graph->hold, graph, sizeof *graph);
}
