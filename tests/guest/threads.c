/* What the host may choose about the pool's threads. */
#include "support/support.h"

#include <string.h>
#include <sys/resource.h>

TEST(threads_carry_a_copy_of_the_name_cut_to_ten_bytes)
{
    gate closed = GATE_CLOSED;
    char name[] = "thumbnails_and_more";
    filch_pool *pool = POOL(.name = name, .parallelism = 2, .max_workers = 2);
    memset(name, 'x', sizeof name - 1);
    occupy(pool, &closed, 2);
    WAIT_UNTIL(list_threads("thumbnails", nullptr) == 3);
    REQUIRE_EQ(list_threads("thumbnails_", nullptr), 0);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void measure_stack(void *size)
{
    pthread_attr_t attributes;
    REQUIRE_OK(pthread_getattr_np(pthread_self(), &attributes));
    REQUIRE_OK(pthread_attr_getstacksize(&attributes, size));
    pthread_attr_destroy(&attributes);
}

TEST_EACH(workers_get_the_stack_size_asked_for, i, 3)
{
    const size_t mebibyte = (size_t)1024 * 1024;
    const size_t asked[] = {0, 2 * mebibyte, 100 * mebibyte};
    size_t expected = asked[i] ? asked[i] : (sizeof(void *) == 4 ? 8 : 16) * mebibyte;
    size_t size = 0;
    filch_pool *pool = POOL(.stack_size = asked[i]);
    run_on_worker(pool, measure_stack, &size);
    REQUIRE_GE(size, expected);
    REQUIRE_LE(size, expected + mebibyte);
    REQUIRE_OK(filch_pool_destroy(pool));
}

#ifndef PLAIN_POSIX /* it cannot pin */
static meeting pinned_workers;

static void note_pinned_cpu(void *unused)
{
    (void)unused;
    REQUIRE_EQ(usable_cpus(), 1);
    journal_note(AS_POINTER(sched_getcpu()));
    meet(&pinned_workers);
}

TEST(pinned_workers_take_the_cpus_in_turn)
{
    confine_to_cpus(2);
    pinned_workers.expected = 4;
    filch_pool *pool = POOL(.parallelism = 4, .max_workers = 4, .pin_workers = true);
    submit_many(pool, note_pinned_cpu, nullptr, 4);
    REQUIRE_OK(filch_pool_destroy(pool));
    int on_first_cpu = 0;
    for (int i = 0; i < 4; i++)
        on_first_cpu += journal_at(i) == journal_at(0);
    REQUIRE_EQ(on_first_cpu, 4 / usable_cpus());
}
#endif

static void read_niceness(void *niceness)
{
    *(int *)niceness = getpriority(PRIO_PROCESS, 0);
}

static void *submit_as_a_nice_thread(void *pool)
{
    int own = getpriority(PRIO_PROCESS, 0);
    int workers = 99;
    REQUIRE_OK(setpriority(PRIO_PROCESS, 0, own + 1));
    run_on_worker(pool, read_niceness, &workers);
    REQUIRE_EQ(workers, own);
    return nullptr;
}

TEST(workers_get_the_creators_priority_and_not_the_submitters)
{
    filch_pool *pool = POOL(0);
    join_thread(spawn_thread(submit_as_a_nice_thread, pool));
    REQUIRE_OK(filch_pool_destroy(pool));
}

typedef struct {
    atomic_int starts;
    atomic_int exits;
    atomic_bool index_in_use[FILCH_MAX_WORKERS];
} hook_log;

static thread_local bool is_between_hooks;
static thread_local unsigned own_index;

static void on_start(void *context, unsigned index)
{
    hook_log *log = context;
    REQUIRE(!is_between_hooks && index < FILCH_MAX_WORKERS);
    REQUIRE(!atomic_exchange(&log->index_in_use[index], true));
    is_between_hooks = true;
    own_index = index;
    log->starts++;
}

static void on_exit_slowly(void *context, unsigned index)
{
    hook_log *log = context;
    REQUIRE(is_between_hooks && index == own_index);
    is_between_hooks = false;
    sleep_ns(MILLISECOND);
    log->index_in_use[index] = false;
    log->exits++;
}

static void meet_between_hooks(void *place)
{
    REQUIRE(is_between_hooks);
    meet(place);
}

TEST(hooks_bracket_each_workers_tasks_under_a_unique_index)
{
    static hook_log log;
    filch_pool *pool = POOL(.parallelism = 4, .idle_timeout_ms = 1, .on_worker_start = on_start,
                            .on_worker_exit = on_exit_slowly, .hook_context = &log);
    filch_run(pool, do_nothing, nullptr);
    REQUIRE_EQ(log.starts, 0);
    for (int round = 0; round < 20; round++) {
        meeting everyone = {.expected = 4};
        sleep_ns(100 * MICROSECOND * round);
        submit_many(pool, meet_between_hooks, &everyone, 4);
        settle(pool);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_GE(log.starts, 4);
    REQUIRE_EQ(log.exits, log.starts);
}
