/* Port: what one thread needs in order to put work into one pool, so that no two threads write the
 * same memory to do it. An outside thread gets one on its first call; when the thread ends, the
 * port goes to the next newcomer, with whatever is still queued in it.
 *
 * The gate lets a shutdown know that no submission is half done, at no cost to submitters:
 *
 *     submitter                      shutdown
 *     raise `calls`                  set CLOSED
 *     compiler barrier               process-wide barrier
 *     back out if CLOSED             wait until `calls` is 0 in every port
 */
#ifndef FILCH_SCHEDULER_PORT_H
#define FILCH_SCHEDULER_PORT_H

#include "base/annotate.h"
#include "base/counter.h"
#include "scheduler/thread.h"

struct port {
    /* Read by searchers. */
    alignas(CACHE_LINE) struct lane lanes[RANKS];
    _Atomic(void *) owner; /* NULL if it is free */

    /* Written by the owner. */
    alignas(CACHE_LINE) struct counter submitted;
    _Atomic(unsigned) calls;
    struct lane_writer writers[RANKS];
    struct worker *guest; /* NULL until the owner first takes part */
    uint64_t identity;    /* of an outside owner */
    struct record_cache records;
    struct event_log events;
};

static inline struct port *port_at(const struct scheduler *scheduler, unsigned index)
{
    return roster_at(&scheduler->ports, index);
}

/* NULL if there is no memory. */
struct port *port_create(struct scheduler *scheduler, void *owner);
void port_close(struct scheduler *scheduler, struct port *port);
void port_destroy(struct scheduler *scheduler, struct port *port);

struct port *port_find(struct scheduler *scheduler);

/* The outside thread's port, if it has used it lately; otherwise NULL. */
static inline struct port *port_at_hand(const struct thread *thread,
                                        const struct scheduler *scheduler)
{
    const struct known_port *known = &thread->ports[scheduler->id % KNOWN_PORTS];
    return likely(known->scheduler_id == scheduler->id) ? known->port : NULL;
}

/* NULL if the calling outside thread has no port, and the pool is closed or out of memory. */
static inline struct port *port_of_thread(struct thread *thread, struct scheduler *scheduler)
{
    struct port *port = port_at_hand(thread, scheduler);
    return likely(port) ? port : port_find(scheduler);
}

/* Enters the gate, and returns the pool's mode. Calls nest. */
static inline unsigned port_enter(const struct scheduler *scheduler, struct port *port)
{
    unsigned calls = atomic_load_explicit(&port->calls, memory_order_relaxed);
    atomic_store_explicit(&port->calls, calls + 1, memory_order_relaxed);
    /* Orders `calls` before the mode; pairs with the barrier in ports_bar_gates. */
    fence_compiler();
    unsigned mode = scheduler_mode(scheduler);
    if (likely(!(mode & MODE_NO_BARRIER)))
        return mode;
    fence_full();
    return scheduler_mode(scheduler);
}

/* The pool may be gone once this returns. */
static inline void port_leave(struct port *port)
{
    unsigned calls = atomic_load_explicit(&port->calls, memory_order_relaxed);
    annotate_release(port);
    /* Publishes all that the call did; pairs with the acquire in ports_await_calls. */
    atomic_store_explicit(&port->calls, calls - 1, memory_order_release);
}

/* Makes sure that every thread in a gate is visible, or has seen CLOSED. */
void ports_bar_gates(const struct scheduler *scheduler);
/* Waits until no thread is in a gate. False if the deadline came first. */
bool ports_await_calls(struct scheduler *scheduler, int64_t deadline);

/* The process's list of schedulers, through which a thread that ends gives up its ports. */

int ports_open(struct scheduler *scheduler);
void ports_shut(struct scheduler *scheduler);
void ports_before_fork(void);
/* In the child, every scheduler on the list becomes an orphan, and the thread an outsider. */
void ports_after_fork(bool in_child);

#endif
