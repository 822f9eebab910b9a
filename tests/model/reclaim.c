/* Nothing is freed under a reader, whether it is counted, uses liburcu or changes from one to the
 * other; and a pool's sweeper ends with it. */
#include "scheduler/scheduler.h"

#include "pools.h"

static _Atomic(int *) shared;

static void publish(void)
{
    atomic_init(&shared, pages_allocate(sizeof(int)));
}

static void read_shared(void)
{
    unsigned section = read_section_begin();
    const int *object = atomic_load_explicit(&shared, memory_order_relaxed);
    REQUIRE(!object || *object == 0);
    read_section_end(section);
}

/* False if it could not be freed. */
static bool unlink_and_free(void)
{
    int *object = atomic_load_explicit(&shared, memory_order_relaxed);
    atomic_store_explicit(&shared, nullptr, memory_order_relaxed);
    if (!await_grace_period())
        return false;
    pages_release(object, sizeof *object);
    return true;
}

static void read_twice(void *unused)
{
    (void)unused;
    read_shared();
    read_shared();
}

CHECK(grace_period_against_two_new_counted_readers, 2, 2000)
{
    publish();
    model_start(read_twice, nullptr);
    int reader = model_start(read_twice, nullptr);
    model_explore();
    REQUIRE(unlink_and_free());
    model_join(reader);
}

/* As a worker does, which wakes twice and ends. */
static void read_as_a_worker(void *unused)
{
    (void)unused;
    for (int wakes = 0; wakes < 2; wakes++) {
        reclaim_enlist_thread();
        read_shared();
    }
    reclaim_release_thread();
}

CHECK(grace_period_against_a_worker_that_comes_and_goes, 3, 2000)
{
    publish();
    int worker = model_start(read_as_a_worker, nullptr);
    model_explore();
    REQUIRE(unlink_and_free());
    model_join(worker);
}

CHECK(liburcu_is_taken_away_under_a_worker, 3, 2000)
{
    publish();
    int worker = model_start(read_as_a_worker, nullptr);
    model_explore();
    model_yield();
    model_refuse_urcu();
    bool was_freed = unlink_and_free();
    model_join(worker);
    REQUIRE(was_freed || await_grace_period());
}

CHECK(sweeper_against_destroy, 1, 500)
{
    OPEN_FIXED_POOL(1);
    struct blocks *blocks = &pool_scheduler(pool)->blocks;
    block_retire(blocks, block_allocate(blocks, (size_t)8 * BLOCK_SIZE));
    REQUIRE(blocks_want_sweep(blocks));
    model_explore();
    model_yield();
    REQUIRE(filch_pool_destroy(pool) == 0);
    /* A sweeper that is slow is left to end by itself. */
    model_settle();
    REQUIRE(model_bytes_in_use() == 0);
}
