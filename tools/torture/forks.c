/* Acts of fork-join. */
#include <semaphore.h>

#include "acts.h"
#include "delays.h"

static tally forks_made;

uint64_t forks_take_count(void)
{
    return (uint64_t)atomic_exchange_explicit(&forks_made, 0, memory_order_relaxed);
}

struct branch {
    struct scope scope;
    unsigned height, visits;
};

static void visit(void *arg)
{
    struct branch *branch = arg;
    struct scope *scope = &branch->scope;
    branch->visits++;
    if (branch->height) {
        struct branch left = {scope_for_run(scope, scope->pool), branch->height - 1, 0};
        struct branch right = {scope_for_run(scope, scope->pool), branch->height - 1, 0};
        filch_join(visit, &left, visit, &right);
        CHECK(left.visits == 1 && right.visits == 1);
        tally_add(&forks_made, 1);
    } else if (one_in(&scope->dice, 3)) {
        delay(&scope->dice);
    }
    CHECK(scope->may_be_cancelled || !filch_cancelled());
    perform_acts(scope);
}

void act_join(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    struct branch root = {.scope = scope_for_run(scope, pool)};
    root.height = 1 + below(&scope->dice, 4);
    filch_pool *handle = scope_name_pool(scope, pool);
    if (!handle)
        visit(&root);
    else
        filch_run(handle, visit, &root);
    CHECK(root.visits == 1);
}

/* Returns `leaves`, by way of a lopsided tree with that many. */
FILCH_TASK(long, count_leaves, (long, leaves), (uint64_t, seed))
{
    dice d = {seed};
    if (leaves == 1) {
        if (one_in(&d, 512))
            delay(&d);
        return 1;
    }
    long forked = leaves < 8 ? leaves / 2 : leaves / 4 + below(&d, (uint64_t)leaves / 2);
    FILCH_FORK(count_leaves, forked, roll(&d));
    if (one_in(&d, 16)) {
        FILCH_FORK(count_leaves, 2, roll(&d));
        FILCH_DROP(count_leaves);
    }
    long called = FILCH_CALL(count_leaves, leaves - forked, roll(&d));
    return called + FILCH_JOIN(count_leaves);
}

FILCH_TASK(long, fan_out, (long, width), (uint64_t, seed))
{
    for (long i = 0; i < width; i++)
        FILCH_FORK(count_leaves, 1 + i % 3, seed + (uint64_t)i);
    for (long i = width; i-- > 0;)
        CHECK(FILCH_JOIN(count_leaves) == 1 + i % 3);
    return width;
}

void act_typed_forks(struct scope *scope)
{
    dice *d = &scope->dice;
    filch_pool *pool = scope_name_pool(scope, scope_pick_pool(scope));
    long size = magnitude(d, 12);
    uint64_t seed = roll(d);
    /* Without memory a fork stack is short. */
    if (one_in(d, 3) && !this_round.plan.runs_short)
        CHECK(FILCH_RUN(pool, fan_out, size, seed) == size);
    else
        CHECK(FILCH_RUN(pool, count_leaves, size, seed) == size);
    tally_add(&forks_made, size - 1);
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

static void await_post(void *semaphore)
{
    while (sem_wait(semaphore) != 0)
        CHECK(errno == EINTR);
}

static void meet_fork(void *semaphore)
{
    filch_join(await_post, semaphore, post, semaphore);
}

static void meet_task(void *semaphore)
{
    CHECK(filch_submit(nullptr, post, semaphore) == 0);
    await_post(semaphore);
}

/* A task blocks, without saying so, until other work of its own has run: so that work must be taken
 * from it. Only one client does this, which leaves the pool a worker to spare. */
void act_rendezvous(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    const struct plan *plan = &this_round.plan;
    unsigned cap = plan->configs[pool].max_workers;
    if (!scope->is_first_client || (cap && cap <= 3) || plan->ending != ENDS_QUIETLY ||
        plan->runs_short)
        return;
    sem_t semaphore;
    CHECK(sem_init(&semaphore, 0, 0) == 0);
    filch_run(this_round.pools[pool], one_in(&scope->dice, 2) ? meet_fork : meet_task, &semaphore);
    sem_destroy(&semaphore);
}
