/* With every worker refused, the manager runs the tasks, and must go on managing while one waits.
 */
#include <limits.h>

#include "tours.h"

static void *recover_and_return(void *arg)
{
    faults_plan(FAULT_THREAD, (struct fault_plan){});
    return arg;
}

static void keep(void *promise)
{
    REQUIRE_OK(filch_promise_fulfil(promise, nullptr));
    filch_promise_release(promise);
}

static void await_timer_and_then_another_worker(void *unused)
{
    filch_future *future;
    REQUIRE_OK(filch_async_with(nullptr, &future, recover_and_return, unused,
                                &(filch_task_options){.delay_ns = 1000000}));
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
    filch_future_release(future);

    filch_promise *promise;
    REQUIRE_OK(filch_promise_create(nullptr, &promise, &future));
    REQUIRE_OK(filch_submit(nullptr, keep, promise));
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
    filch_future_release(future);
}

TEST(task_on_the_manager_gets_its_timer_and_a_new_worker)
{
    filch_pool *pool;
    REQUIRE_OK(filch_pool_create(&pool, nullptr));
    faults_plan(FAULT_THREAD, (struct fault_plan){.count = LONG_MAX});
    REQUIRE_OK(filch_submit(pool, await_timer_and_then_another_worker, nullptr));
    REQUIRE_OK(filch_pool_destroy(pool));
}
