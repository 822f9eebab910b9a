/** @file
 * Task graphs: built once, run many times. filch/loop.h has the rules common to all algorithms.
 *
 * One thread at a time builds, checks or runs a graph. While it runs, calls that would change or
 * run it return `-EBUSY`.
 */
#ifndef FILCH_GRAPH_H
#define FILCH_GRAPH_H

#include <filch/base.h>

#include <stdio.h>

/** The most nodes, and the most edges, of one graph. */
#define FILCH_GRAPH_MAX_SIZE 2000000000

typedef struct filch_graph filch_graph; /**< Nodes, and the order in which they must run. */
typedef size_t filch_node;              /**< Nodes are numbered from 0, as they are added. */

/** Options of one run. Zero in any field means its default. */
typedef struct {
    filch_group *group; /**< Start no more nodes once this group of the graph's pool stops. */
    const char *name;   /**< Shown in dumps and traces; not copied. */
} filch_graph_options;

/** Makes an empty graph that runs in `pool`. On failure `*graph` is NULL.
 * @return 0; `-EINVAL`; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_graph_create(filch_pool *pool, filch_graph **graph);

/** Adds a node that calls `fn(arg)`, which returns 0 or an error of its choice. A NULL `fn` makes a
 * node that only joins edges. `name` is copied. `name` and `node` may be NULL.
 * @return 0; `-EINVAL`; `-ENOMEM`; `-E2BIG` past #FILCH_GRAPH_MAX_SIZE; `-EBUSY`. */
FILCH_API int filch_graph_add_node(filch_graph *graph, int (*fn)(void *arg), void *arg,
                                   const char *name, filch_node *node);

/** Makes `after` run only when `before` has succeeded, and see all that it wrote. An edge may be
 * added twice. @return As filch_graph_add_node(); `-EINVAL` for an unknown node. */
FILCH_API int filch_graph_add_edge(filch_graph *graph, filch_node before, filch_node after);

/** Prepares the graph to run, as its first run after a change would.
 * @return 0; `-ELOOP` if it has a cycle, and then `*on_cycle`, unless NULL, is a node on that
 * cycle; `-EINVAL`; `-ENOMEM`; `-EBUSY`. */
FILCH_API int filch_graph_check(filch_graph *graph, filch_node *on_cycle);

/** Runs each node once, after those it depends on. A node that fails makes the run skip all that
 * depend on it, directly or not; the others still run.
 * @return 0; the error of the lowest-numbered node that failed; `-ECANCELED`; `-ENOMEM`;
 * `-ELOOP`, `-EBUSY`, `-EINVAL` or `-ESHUTDOWN`, and then no node has run. */
FILCH_API int filch_graph_run(filch_graph *graph);

/** Like filch_graph_run(), with options.
 * @return Also the group's error, and `-EINVAL` for another pool's group. */
FILCH_API int filch_graph_run_with(filch_graph *graph, const filch_graph_options *options);

/** What the node returned in the last run; `-ECANCELED` if it was skipped, or the graph has not run
 * since it changed; `-EINVAL` for an unknown node; `-EBUSY`. */
FILCH_API int filch_graph_node_status(const filch_graph *graph, filch_node node);

/** The node's name, valid until the graph is destroyed; NULL if it has none or is unknown. */
FILCH_API const char *filch_graph_node_name(const filch_graph *graph, filch_node node);

/** Writes the graph, cycles and all, in Graphviz's DOT language, and flushes `out`. Names are shown
 * as plain text, whatever they hold. @return 0; `-EINVAL`; `-EIO` if `out` reports an error. */
FILCH_API int filch_graph_write_dot(const filch_graph *graph, FILE *out);

/** Frees a graph that is not running. It may outlive its pool. */
FILCH_API void filch_graph_destroy(filch_graph *graph);

/** @cond */
FILCH_API int filch_graph_run_with_sized(filch_graph *graph, const filch_graph_options *options,
                                         size_t size);
#define filch_graph_run_with(...)                                                                  \
    filch_graph_run_with_sized(__VA_ARGS__, sizeof(filch_graph_options))
/** @endcond */

#endif
