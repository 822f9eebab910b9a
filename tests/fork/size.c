/* Very wide and very deep fork-joins. */
#include "shared_tasks.h"
#include "support/support.h"

enum { WIDTH = SCALED(1000000), DEPTH = 18000 };

FILCH_TASK(int, marked, (int *, ledger), (int, index))
{
    ledger_mark(&ledger[index]);
    return index;
}

FILCH_TASK(void, fork_all_then_join_all)
{
    int *ledger = ledger_open(WIDTH);
    for (int i = 0; i < WIDTH; i++)
        FILCH_FORK(marked, ledger, i);
    for (int i = WIDTH; i-- > 0;)
        REQUIRE_EQ(FILCH_JOIN(marked), i);
    ledger_close(ledger, WIDTH);
}

static void fork_wide(void *pool)
{
    FILCH_RUN(pool, fork_all_then_join_all);
}

TEST_EACH(million_forks_join_newest_first_and_their_pages_return, on_worker, 2)
{
    filch_pool *pool = POOL(.parallelism = 3);
    long before = resident_bytes();
    if (on_worker)
        run_on_worker(pool, fork_wide, pool);
    else
        fork_wide(pool);
    if (!UNDER_SANITIZER)
        WAIT_UNTIL(resident_bytes() - before < 16L * 1024 * 1024);
    REQUIRE_OK(filch_pool_destroy(pool));
}

FILCH_TASK(int, depth_of_chain, (int, links))
{
    if (links == 0)
        return 0;
    FILCH_FORK(depth_of_chain, links - 1);
    FILCH_FORK(fib, 1);
    int one = (int)FILCH_JOIN(fib);
    return FILCH_JOIN(depth_of_chain) + one;
}

static void descend_by_joins(void *levels)
{
    if (--*(int *)levels > 0)
        filch_join(do_nothing, nullptr, descend_by_joins, levels);
}

static void go_deep(void *pool)
{
    int levels = DEPTH;
    REQUIRE_EQ(FILCH_RUN(pool, depth_of_chain, DEPTH), DEPTH);
    descend_by_joins(&levels);
    REQUIRE_EQ(levels, 0);
}

TEST_EACH(deep_tree_fits_the_default_worker_stack, extra_workers, 3)
{
    filch_pool *pool = fixed_pool(1 + (unsigned)extra_workers);
    run_on_worker(pool, go_deep, pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}
