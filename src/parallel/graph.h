/* A task graph, as it is built and as it is laid out for running. */
#ifndef FILCH_PARALLEL_GRAPH_H
#define FILCH_PARALLEL_GRAPH_H

#include "parallel/pool_memory.h"
#include "parallel/ready_list.h"

#include <filch/graph.h>

typedef struct {
    int (*fn)(void *arg);
    void *arg;
    char *name;
    int error; /* what `fn` returned in the last run, if it failed */
} graph_node;

typedef struct {
    uint32_t before, after;
} graph_edge;

/* All that a run touches of one node. */
typedef struct {
    step link;
    int (*fn)(void *arg);
    void *arg;
    filch_graph *graph;
    uint32_t successors; /* where they start in the plan; they end where the next vertex's start */
    uint32_t predecessors : 31;
    uint32_t is_timed : 1;
    _Atomic(uint32_t) waiting; /* for this many of them */
    uint32_t ran_in;           /* the number of the last run that called `fn` */
} graph_vertex;

/* One block of memory, made by the check and dropped by any change. */
typedef struct {
    graph_vertex *vertices; /* and one more, to end the last one's successors; NULL for no plan */
    uint32_t *successors;   /* the roots follow, so one past the end is a node too */
    uint32_t *roots;        /* nodes without predecessors */
    size_t root_count;
    size_t bytes;
    uint32_t run;    /* the number of the last run */
    bool unfinished; /* it left some vertices waiting for fewer than all predecessors */
} graph_plan;

struct filch_graph {
    pool_hold hold;
    graph_node *nodes;
    graph_edge *edges;
    size_t node_count, node_capacity;
    size_t edge_count, edge_capacity;
    graph_plan plan;
    int quickness; /* when the last run ended */
    _Atomic(bool) running;
    struct graph_run *current;
};

static inline bool graph_is_running(const filch_graph *graph)
{
    return atomic_load_explicit(&graph->running, memory_order_relaxed);
}

/* Makes a plan if there is none. */
int graph_make_plan(filch_graph *graph, filch_node *on_cycle);
void graph_drop_plan(filch_graph *graph);

/* Makes every vertex wait for all its predecessors. */
void graph_rewind(filch_graph *graph);

#endif
