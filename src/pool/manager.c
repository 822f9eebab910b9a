/* The manager: one thread per pool, off the path of an ordinary wake-up.
 *
 * Nobody calls it. Others change a counter and wake it; each of its duties then reads the state
 * afresh and says when it next needs a turn. With nothing due it sleeps without a timeout.
 *
 * It waits for none of the program's code, with one exception. If the system refuses every thread,
 * accepted tasks would never run, so the manager runs them itself, one at a time.
 */
#include "policy/threads.h"
#include "pool/pool.h"
#include "scheduler/thread.h"

static void sleep_until(struct scheduler *scheduler, int64_t timer, int64_t other)
{
    /* Only for the sleep, because new threads would inherit it. */
    bool is_punctual = timer < other;
    if (is_punctual)
        thread_set_punctual(true);
    parker_wait(&scheduler->manager, time_min(timer, other));
    if (is_punctual)
        thread_set_punctual(false);
}

void manager_serve(filch_pool *pool)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    this_thread.own_pool = scheduler;
    name_thread(pool, "mgr");
    atomic_store_explicit(&pool->sizing.manager_identity, thread_identity(), memory_order_relaxed);

    for (int64_t next; (next = pool_try_to_stop(pool));) {
        int64_t now = clock_now();
        int64_t timer = timers_service(scheduler, now);
        pool_follow_cpus(pool, now);
        pool_widen_mask(pool);
        next = time_min(next, monitor_deferred_loops(pool, now));
        next = time_min(next, monitor_service(pool, now));
        next = time_min(next, threads_service(pool, now));
        next = time_min(next, sweeper_service(pool, now));
        sleep_until(scheduler, timer, next);
    }
    threads_join_all(pool);
    sweeper_stop(pool);
}

int64_t manager_keep_up(filch_pool *pool)
{
    int64_t now = clock_now();
    int64_t timer = timers_service(pool_scheduler(pool), now);
    threads_start_needed(pool, now);
    return time_min(timer, now + POLL_INTERVAL);
}
