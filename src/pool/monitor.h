/* The monitor: finds out why work waits, and gets it a thread where that helps.
 *
 * It looks only while work waits and a thread could be added (IDLE_MONITORED), and for a moment
 * after it has seen blocking. It has four remedies, and policy/monitor.h says when each is due.
 *
 * - A thread that blocks for long without having said so has its permit *revoked*. It takes one
 *   again when its task ends, or gets it back if it is seen to compute.
 * - For blocks that are too short for that, the pool gets a *bonus* of permits.
 * - When long work holds every permit, a spare worker gets an *extra* permit, which is good for one
 *   kind of work only: due timers, high priority, or queued tasks behind fork-joins and callers.
 *   There are few of them, so computation never grows the pool far.
 * - When the default cap is reached, nothing finishes, and some thread waits in filch for work that
 *   no thread is running, the cap is *raised*. It comes down again as workers become spare.
 */
#ifndef FILCH_POOL_MONITOR_H
#define FILCH_POOL_MONITOR_H

#include "policy/monitor.h"

enum { EXTRA_PERMITS = 4 };

struct monitor {
    bool is_polling;
    int64_t polled_at, interval;
    unsigned sample_start, holders; /* at the last poll */
    struct blocking_history blocking;

    struct extra_permit {
        struct pool_worker *holder;
        struct standstill wait;
    } extras[EXTRA_PERMITS];
    int64_t urgency_known_until;

    struct standstill deadlock;
    bool has_raised_cap;

    int64_t watch_due, watch_end; /* for deferred loops; the first is 0 while there is no watch */
};

/* Returns when to call again, at the latest. */
int64_t monitor_service(filch_pool *pool, int64_t now);

/* Its parts. Each is true if it is adding threads or permits. */

/* blocking.c. `*is_alert` says whether some thread may be blocked. */
bool monitor_blocking(filch_pool *pool, bool work_waits, int64_t now, bool *is_alert);
/* deadlock.c */
bool monitor_deadlock(filch_pool *pool, int64_t now);
void monitor_lower_cap(filch_pool *pool);
/* extra_permits.c. This one returns when to call again, at the latest. */
int64_t monitor_urgent_work(filch_pool *pool, int64_t now);
/* loop_watch.c. Likewise. */
int64_t monitor_deferred_loops(filch_pool *pool, int64_t now);

#endif
