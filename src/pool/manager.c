/* The manager: one thread per pool, off the path of an ordinary wake-up.
 *
 * Nobody calls it. Others change a counter and ring its bell; each of its duties then reads the
 * state afresh and says when it next needs a turn. With nothing due it sleeps without a timeout.
 */
#include <stdio.h>

#include "pool/pool.h"

void *manager_run(void *arg)
{
    filch_pool *pool = arg;
    struct scheduler *scheduler = &pool->scheduler;
    char name[32];
    snprintf(name, sizeof name, "%s-mgr", pool->settings.name);
    thread_set_name(name);

    while (!(scheduler_mode(scheduler) & MODE_STOPPING)) {
        int64_t now = clock_now();
        int64_t timer = timers_service(scheduler, now);
        int64_t next = monitor_service(pool, now);
        next = time_min(next, crew_service(pool, now));
        next = time_min(next, sweeper_service(pool, now));

        /* Only for the sleep, because new threads would inherit it. */
        bool punctual = timer < next;
        if (punctual)
            thread_set_punctual(true);
        parker_wait(&scheduler->bell, time_min(timer, next));
        if (punctual)
            thread_set_punctual(false);
    }
    return NULL;
}
