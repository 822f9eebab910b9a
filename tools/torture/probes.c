#include "probes.h"

#include <sched.h>
#include <time.h>

#include "delays.h"

/* Keeping one record of each round would pass the bound, which allows for the few segments of a
 * lane that are yet to be purged. */
enum { ROUNDS = 40000, MOST_GROWTH = 3 << 20, WINDOW = 4 };

static void *identity(void *arg)
{
    return arg;
}

static void *pass_on(void *unused, void *result, int status)
{
    (void)unused, (void)status;
    return result;
}

static void get_and_release(filch_future *future)
{
    CHECK(!future || filch_future_get(future, nullptr, FILCH_FOREVER) == 0);
    filch_future_release(future);
}

static void slide_window_beside(void *lasting)
{
    filch_future *window[WINDOW] = {};
    long before = faults_holdings().allocated;
    for (unsigned round = 0; round < ROUNDS; round++) {
        filch_future **oldest = &window[round % WINDOW];
        filch_future *inputs[] = {lasting, *oldest}, *any = nullptr, *unwanted;
        get_and_release(filch_future_retain(*oldest));
        CHECK(!*oldest || filch_future_any(nullptr, &any, inputs, COUNT_OF(inputs)) == 0);
        get_and_release(any);
        filch_future_release(*oldest);
        CHECK(filch_async(nullptr, oldest, identity, nullptr) == 0);

        CHECK(filch_future_then(lasting, &unwanted, pass_on, nullptr) == 0);
        CHECK(filch_future_cancel(unwanted) == 0);
        filch_future_release(unwanted);
    }
    /* Freed memory goes back on a thread of its own. If it never does, the round is called hung. */
    while (faults_holdings().allocated - before > MOST_GROWTH)
        nanosleep(&(struct timespec){.tv_nsec = MILLISECONDS}, nullptr);
    for (unsigned i = 0; i < WINDOW; i++)
        get_and_release(window[i]);
}

void probe_memory(filch_pool *pool)
{
    filch_promise *promise;
    filch_future *lasting;
    CHECK(filch_promise_create(pool, &promise, &lasting) == 0);
    filch_run(pool, slide_window_beside, lasting);
    filch_promise_release(promise);
    filch_future_release(lasting);
}

static int64_t own_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * SECONDS + used.tv_nsec;
}

struct contest {
    tally computing, is_submitted, is_served;
};

/* Lateness is counted in the CPU time that one thread of the loop gets meanwhile. A loaded machine
 * slows that clock as much as it slows the pool. Without the yields, valgrind would give the loop a
 * whole turn for each system call of the manager. */
static void compute_until_served(void *arg, size_t lo, size_t hi)
{
    struct contest *contest = arg;
    (void)lo, (void)hi;
    tally_add(&contest->computing, 1);
    while (!tally_get(&contest->is_submitted))
        sched_yield();
    for (int64_t began = own_cpu_ns(); !tally_get(&contest->is_served); sched_yield())
        CHECK(own_cpu_ns() - began < SECONDS);
}

static void loop_until_served(void *contest)
{
    CHECK(filch_for_with(nullptr, 0, MOST_WORKERS, compute_until_served, contest,
                         &(filch_for_options){.grain = 1}) == 0);
}

static void serve(void *contest)
{
    tally_set(&((struct contest *)contest)->is_served, true);
}

void probe_lateness(filch_pool *pool, dice *d)
{
    static const filch_task_options urgencies[] = {
        {.delay_ns = MILLISECONDS}, {.priority = FILCH_PRIORITY_HIGH}, {}};
    struct contest contest = {};
    CHECK(filch_pool_resize(pool, 0, 0) == 0);
    CHECK(filch_submit(pool, loop_until_served, &contest) == 0);
    while (tally_get(&contest.computing) < (long)filch_pool_parallelism(pool))
        delay(d);
    CHECK(filch_submit_with(pool, serve, &contest, &urgencies[below(d, COUNT_OF(urgencies))]) == 0);
    tally_set(&contest.is_submitted, true);
    CHECK(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}
