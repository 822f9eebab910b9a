/* The default pool has the process's CPUs, and pools follow a mask that changes. */
#include "support/support.h"

/* What a pool that the calling thread makes now gets: its CPUs, or a smaller quota. */
static unsigned fresh_parallelism(void)
{
    filch_pool *pool = POOL(0);
    unsigned parallelism = filch_pool_parallelism(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    return parallelism;
}

static void count_cpus(void *count)
{
    *(int *)count = usable_cpus();
}

static int cpus_of_a_task(filch_pool *pool)
{
    int count = 0;
    run_on_worker(pool, count_cpus, &count);
    return count;
}

static void *use_default_pool_from_one_cpu(void *unused)
{
    confine_to_cpus(1);
    run_on_worker(nullptr, do_nothing, unused);
    return nullptr;
}

TEST(default_pool_is_not_confined_by_its_first_user)
{
    join_thread(spawn_thread(use_default_pool_from_one_cpu, nullptr));
    REQUIRE_EQ(filch_pool_parallelism(nullptr), fresh_parallelism());
    REQUIRE_EQ(cpus_of_a_task(nullptr), usable_cpus());
}

/* As `taskset --all-tasks` and a container's runtime do. */
static void give_every_thread(const cpu_set_t *mask)
{
    pid_t threads[MAX_LISTED_THREADS];
    for (int i = list_threads("", threads); i-- > 0;)
        REQUIRE(sched_setaffinity(threads[i], sizeof *mask, mask) == 0 || errno == ESRCH);
}

static void compute_a_moment(void *unused)
{
    (void)unused;
    compute_ns(100 * MICROSECOND);
}

static unsigned parallelism_after_some_work(filch_pool *pool)
{
    submit_many(pool, compute_a_moment, nullptr, 100);
    settle(pool);
    return filch_pool_parallelism(pool);
}

static cpu_set_t wide, narrow;

static unsigned start_on_one_cpu(void)
{
    unsigned all = fresh_parallelism();
    REQUIRE_OK(sched_getaffinity(0, sizeof wide, &wide));
    confine_to_cpus(1);
    REQUIRE_OK(sched_getaffinity(0, sizeof narrow, &narrow));
    give_every_thread(&narrow); /* a sanitizer may have one */
    return all;
}

TEST_EACH(busy_pool_follows_its_mask_both_ways, is_default, 2)
{
    unsigned all = start_on_one_cpu();
    filch_pool *pool = is_default ? nullptr : POOL(.min_workers = 1);
    REQUIRE_EQ(parallelism_after_some_work(pool), 1);
    give_every_thread(&wide);
    WAIT_UNTIL(parallelism_after_some_work(pool) == all);
    give_every_thread(&narrow);
    WAIT_UNTIL(parallelism_after_some_work(pool) == 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(resizing_reads_the_mask_again)
{
    unsigned all = start_on_one_cpu();
    filch_pool *pool = POOL(0);
    give_every_thread(&wide);
    REQUIRE_OK(filch_pool_resize(pool, 0, 0));
    REQUIRE_EQ(filch_pool_parallelism(pool), all);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(chosen_parallelism_ignores_the_mask)
{
    unsigned all = start_on_one_cpu();
    filch_pool *chosen = POOL(.parallelism = 1), *following = POOL(0);
    give_every_thread(&wide);
    WAIT_UNTIL(parallelism_after_some_work(following) == all);
    REQUIRE_EQ(parallelism_after_some_work(chosen), 1);
    REQUIRE_OK(filch_pool_destroy(chosen));
    REQUIRE_OK(filch_pool_destroy(following));
}
