/* Acts that look at pools while they work. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "acts.h"

#ifdef _WIN32
#define NULL_DEVICE "NUL"
#else
#define NULL_DEVICE "/dev/null"
#endif

void act_observe(struct scope *scope)
{
    unsigned index = scope_pick_pool(scope);
    filch_pool *pool = this_round.pools[index];
    filch_stats stats;
    CHECK(filch_pool_stats(pool, &stats) == 0);
    unsigned cap = this_round.plan.configs[index].max_workers;
    CHECK(stats.workers_alive <= cap || !cap);
    CHECK(stats.tasks_queued < UINT32_MAX);

    int error = filch_pool_wait(pool, brief_timeout(&scope->dice));
    if (scope->is_in_task && index == scope->pool)
        CHECK(error == -EDEADLK);
    else
        CHECK(error == 0 || error == -ETIMEDOUT || (error == -EDEADLK && index == scope->pool));
}

void act_dump(struct scope *scope)
{
    int sink = open(NULL_DEVICE, O_WRONLY);
    CHECK(filch_pool_dump(scope_name_pool(scope, scope_pick_pool(scope)), sink) == 0);
    close(sink);
}

/* There is one trace at a time, so only the first client makes any. */
void act_trace(struct scope *scope)
{
    if (!scope->is_first_client)
        return;
    filch_trace_options options = {.buffer_size = (size_t)magnitude(&scope->dice, 6) << 16};
    bool is_on = GRANTED(filch_trace_start(NULL_DEVICE, &options));
    if (!is_on)
        return;
    struct scope traced = scope_split(scope, scope->pool);
    traced.is_in_task = false;
    traced.fuel += MOST_CHILDREN;
    scope->fuel -= MOST_CHILDREN;
    perform_acts(&traced);
    GRANTED(filch_trace_stop());
}
