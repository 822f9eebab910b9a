/* Dumps of pools that change under them. */
#include "report/dumps.h"

#include <stdlib.h>

static atomic_bool is_over;

/* Like freeing it, but it shows in a dump. */
static void spoil_name(void *name, int status)
{
    (void)status;
    memcpy(name, "spoilt", sizeof "spoilt");
}

static void spoil_name_and_linger(void *name, int status)
{
    spoil_name(name, status);
    compute_ns(20 * MICROSECOND);
}

static void compute_briefly(void *unused)
{
    (void)unused;
    compute_ns(20 * MICROSECOND);
}

static void *churn_names(void *pool)
{
    static char names[1 << 16][8];
    for (size_t i = 0; i < COUNT_OF(names) && !is_over; i++) {
        memcpy(names[i], "intact", sizeof "intact");
        SUBMIT_NAMED(pool, compute_briefly, names[i], names[i],
                     .done = i % 2 ? spoil_name : spoil_name_and_linger);
    }
    is_over = true;
    return nullptr;
}

TEST(name_is_never_shown_after_its_task_has_ended)
{
    filch_pool *pool = POOL(.max_workers = 1, .queue_limit = 8);
    pthread_t churner = spawn_thread(churn_names, pool);
    for (int sightings = 0; sightings < SCALED(3000) && !is_over;) {
        const char *dump = dump_of(pool);
        REQUIRE(!strstr(dump, "spoilt"));
        sightings += strstr(dump, "intact") != nullptr;
    }
    is_over = true;
    join_thread(churner);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void unmap_name(void *name, int status)
{
    (void)status;
    REQUIRE_OK(munmap(name, 1));
}

static void *churn_pools(void *unused)
{
    for (int round = 0; round < SCALED(30); round++) {
        filch_pool *pool = POOL(.parallelism = 2);
        for (int i = 0; i < 20000; i++)
            SUBMIT_NAMED(pool, do_nothing, nullptr, "many");
        for (int i = 0; i < 100; i++) {
            char *name =
                mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            REQUIRE(name != MAP_FAILED);
            SUBMIT_NAMED(pool, do_nothing, name, name, .done = unmap_name);
        }
        REQUIRE_EQ(fib_by_joins(pool, 15), 610);
        REQUIRE_OK(filch_pool_destroy(pool));
    }
    is_over = true;
    return unused;
}

TEST(dump_survives_pools_records_and_names_being_freed)
{
    pthread_t churner = spawn_thread(churn_pools, nullptr);
    while (!is_over)
        REQUIRE(strstr(dump_of(nullptr), "end of filch's dump\n"));
    join_thread(churner);
}

static gate stuck_allocator = GATE_CLOSED;
static atomic_bool allocator_sticks;

static void *allocate(void *unused, size_t size, size_t alignment)
{
    (void)unused;
    if (allocator_sticks)
        gate_pass(&stuck_allocator);
    return aligned_allocate(size, alignment);
}

static void release(void *unused, void *block, size_t size)
{
    (void)unused, (void)size;
    aligned_release(block);
}

static void *submit_until_stuck(void *pool)
{
    while (!is_over)
        SUBMIT_NAMED(pool, do_nothing, nullptr, "pending");
    return nullptr;
}

TEST(dump_works_while_a_thread_is_stuck_inside_filch_in_the_allocator)
{
    filch_pool *pool = POOL(.allocator = {allocate, release, nullptr});
    REQUIRE_OK(filch_pool_pause(pool));
    pthread_t submitter = spawn_thread(submit_until_stuck, pool);
    /* A task is counted before it is in a queue. */
    WAIT_UNTIL(stats_of(pool).tasks_queued > 1);
    allocator_sticks = true;
    WAIT_UNTIL(stuck_allocator.arrived > 0);
    REQUIRE(strstr(dump_of(pool), "\"pending\""));
    is_over = true;
    gate_open(&stuck_allocator);
    join_thread(submitter);
    REQUIRE_OK(filch_pool_destroy(pool));
}
