/* Threads and processes that end while pools are at work. */
#include "support/support.h"

#include <stdlib.h>
#include <windows.h>

static void exit_with_seven(void *unused)
{
    (void)unused;
    exit(7);
}

static void exit_from_a_task(void *unused)
{
    run_on_worker(nullptr, exit_with_seven, unused);
}

TEST(task_may_end_the_process)
{
    REQUIRE_EQ(run_in_child(exit_from_a_task, nullptr).status, 7);
}

static atomic_int rounds;

static void *churn_pools(void *unused)
{
    for (;; rounds++) {
        filch_pool *pool = POOL(.parallelism = 2);
        REQUIRE_EQ(fib_by_joins(pool, 10), 55);
        REQUIRE_OK(filch_pool_destroy(pool));
    }
    return unused;
}

static void exit_beside_churn(void *unused)
{
    spawn_thread(churn_pools, unused);
    WAIT_UNTIL(rounds > 2);
    exit(0);
}

TEST_EACH(process_may_end_while_another_thread_makes_pools, attempt, 5)
{
    require_child_succeeds(exit_beside_churn, nullptr);
}

static DWORD WINAPI submit_and_end(void *runs)
{
    submit_many(nullptr, increment, runs, 100);
    REQUIRE_EQ(fib_by_joins(nullptr, 10), 55);
    return 0;
}

TEST(threads_that_windows_itself_made_may_come_and_go)
{
    atomic_int runs = 0;
    for (int i = 0; i < 50; i++) {
        HANDLE thread = CreateThread(nullptr, 0, submit_and_end, &runs, 0, nullptr);
        REQUIRE_EQ(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
        CloseHandle(thread);
    }
    settle(nullptr);
    REQUIRE_EQ(runs, 5000);
}
