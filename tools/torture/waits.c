/* Acts of waits that could deadlock a pool: under a lock, with a timeout, and in long chains. */
#include <stdlib.h>

#include "acts.h"
#include "delays.h"

/* Past the default cap of a small machine. */
enum { MOST_WAITERS = 48 };

/* Only the watchdog can tell this from a wait without a timeout; the pool can. */
#define LONG_TIMEOUT (INT64_C(3600) * SECONDS)

/* Whether a wait may count on getting a thread for the work that it does not run itself. */
static bool always_grows(unsigned pool)
{
    return !this_round.plan.configs[pool].max_workers && !this_round.plan.runs_short;
}

/* Only a discard cancels the tasks of these acts. */
static bool ended_well(int status)
{
    CHECK(!status || (status == -ECANCELED && this_round.plan.ending == ENDS_DISCARDING));
    return !status;
}

static filch_group *detached_group(unsigned pool)
{
    filch_group *group;
    GRANTED(filch_group_create_with(this_round.pools[pool], &group,
                                    &(filch_group_options){.detached = true}));
    return group;
}

static void submit_some(filch_group *group, unsigned count, filch_fn fn, void *arg)
{
    while (group && count-- > 0 && GRANTED(filch_group_submit(group, fn, arg)))
        continue;
}

static void end_group(filch_group *group, int64_t timeout)
{
    if (group)
        ended_well(filch_group_wait(group, timeout));
    filch_group_destroy(group);
}

static void start_in_task(struct scope *scope, void (*body)(struct ticket *ticket))
{
    unsigned pool = scope_pick_pool(scope);
    struct ticket *ticket = ticket_issue(scope, pool);
    ticket->also = body;
    ticket_submitted(ticket, filch_submit(this_round.pools[pool], ticket_run, ticket), nullptr);
}

static void dawdle(void *seed)
{
    dice d = {(uintptr_t)seed};
    if (one_in(&d, 8))
        delay(&d);
}

static void *dawdle_async(void *seed)
{
    dawdle(seed);
    return seed;
}

static void dawdle_over_range(void *seed, size_t lo, size_t hi)
{
    (void)hi;
    dawdle((void *)((uintptr_t)seed + lo));
}

static void await_child(dice *d, unsigned pool, int64_t timeout)
{
    void *seed = (void *)(uintptr_t)roll(d), *result;
    filch_future *future;
    if (one_in(d, 3)) {
        CHECK(filch_for(this_round.pools[pool], 0, magnitude(d, 5), dawdle_over_range, seed) == 0);
    } else if (one_in(d, 2)) {
        filch_group *group = detached_group(pool);
        submit_some(group, magnitude(d, 2), dawdle, seed);
        end_group(group, timeout);
    } else if (GRANTED(filch_async(this_round.pools[pool], &future, dawdle_async, seed))) {
        CHECK(!ended_well(filch_future_get(future, &result, timeout)) || result == seed);
        filch_future_release(future);
    }
}

/* It fails on the thread that holds the lock. */
static void contend(void *lock)
{
    CHECK(pthread_mutex_lock(lock) == 0);
    pthread_mutex_unlock(lock);
}

static void await_child_under_lock(dice *d, unsigned pool, unsigned rival_count)
{
    pthread_mutexattr_t checking;
    pthread_mutex_t lock;
    pthread_mutexattr_init(&checking);
    pthread_mutexattr_settype(&checking, PTHREAD_MUTEX_ERRORCHECK);
    CHECK(pthread_mutex_init(&lock, &checking) == 0);
    pthread_mutexattr_destroy(&checking);

    filch_group *rivals = detached_group(pool);
    pthread_mutex_lock(&lock);
    submit_some(rivals, rival_count, contend, &lock);
    await_child(d, pool, FILCH_FOREVER);
    pthread_mutex_unlock(&lock);
    end_group(rivals, FILCH_FOREVER);
    pthread_mutex_destroy(&lock);
}

static void hold_lock_in_task(struct ticket *ticket)
{
    dice *d = &ticket->scope.dice;
    await_child_under_lock(d, ticket->scope.pool, magnitude(d, 3));
}

/* A task runs what it waits for; a client needs the pool to grow past the rivals. */
void act_wait_under_lock(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    if (scope->is_first_client && always_grows(pool))
        await_child_under_lock(&scope->dice, pool, 1 + below(&scope->dice, MOST_WAITERS));
    else
        start_in_task(scope, hold_lock_in_task);
}

struct family {
    unsigned pool;
    uint64_t seed;
    tally parents;
};

static void be_parent(void *arg)
{
    struct family *family = arg;
    dice d = {family->seed + (uint64_t)tally_add(&family->parents, 1)};
    await_child(&d, family->pool, LONG_TIMEOUT);
}

void act_timed_parents(struct scope *scope)
{
    struct family family = {.pool = scope_pick_pool(scope)};
    family.seed = roll(&scope->dice);
    if (!always_grows(family.pool))
        return;
    filch_group *parents = detached_group(family.pool);
    submit_some(parents, 1 + below(&scope->dice, MOST_WAITERS), be_parent, &family);
    end_group(parents, FILCH_FOREVER);
}

/* Gives the number of links up to and including its own, or 0 if one was discarded. */
static void *follow(void *previous)
{
    void *length = nullptr;
    if (previous && (!ended_well(filch_future_get(previous, &length, FILCH_FOREVER)) || !length))
        return nullptr;
    return (void *)((uintptr_t)length + 1);
}

static void get_chain_from_its_end(struct ticket *ticket)
{
    /* A chain that is deeper than a stack needs more threads. */
    unsigned wanted = magnitude(&ticket->scope.dice, always_grows(ticket->scope.pool) ? 13 : 5);
    filch_future **links = calloc(wanted + 1, sizeof *links);
    unsigned count = 0;
    while (links && count < wanted &&
           GRANTED(filch_async(nullptr, &links[count + 1], follow, links[count])))
        count++;
    for (; count > 0; count--) {
        uintptr_t length = (uintptr_t)follow(links[count]);
        CHECK(length == count + 1 || (!length && this_round.plan.ending == ENDS_DISCARDING));
        filch_future_release(links[count]);
    }
    free(links);
}

void act_chain(struct scope *scope)
{
    start_in_task(scope, get_chain_from_its_end);
}

void act_window(struct scope *scope)
{
    dice *d = &scope->dice;
    filch_pool *pool = scope_name_pool(scope, scope_pick_pool(scope));
    filch_future *window[MOST_CHILDREN] = {};
    unsigned width = magnitude(d, 3), count = magnitude(d, 7);
    for (uintptr_t i = 0; i < count + width; i++) {
        filch_future **oldest = &window[i % width];
        void *result;
        if (*oldest && ended_well(filch_future_get(*oldest, &result, FILCH_FOREVER)))
            CHECK((uintptr_t)result == i - width);
        filch_future_release(*oldest);
        *oldest = nullptr;
        if (i < count)
            GRANTED(filch_async(pool, oldest, dawdle_async, (void *)i));
    }
}
