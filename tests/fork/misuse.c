/* Mistakes that have no way to return an error abort, and say what went wrong. */
#undef NDEBUG
#include "shared_tasks.h"
#include "support/support.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static void require_abort(filch_fn mistake, const char *culprit, const char *cause)
{
    child_outcome child = run_in_child(mistake, nullptr);
    ck_assert_msg(WIFSIGNALED(child.status) && WTERMSIG(child.status) == SIGABRT &&
                      strstr(child.output, "filch") && strstr(child.output, culprit) &&
                      strstr(child.output, cause),
                  "the child ended with status %#x and said: %.2000s", (unsigned)child.status,
                  child.output);
}

FILCH_TASK(void, forgetful)
{
    FILCH_FORK(fib, 1);
}

static void return_without_joining(void *pool)
{
    FILCH_RUN(pool, forgetful);
}

TEST(returning_with_an_unjoined_fork_aborts)
{
    require_abort(return_without_joining, "forgetful", "not joined");
}

FILCH_TASK(void, confused)
{
    FILCH_FORK(fib, 1);
    FILCH_FORK(apply, do_nothing, nullptr);
    FILCH_JOIN(fib);
    FILCH_JOIN(apply);
}

static void join_out_of_order(void *pool)
{
    FILCH_RUN(pool, confused);
}

TEST(joining_the_wrong_task_aborts)
{
    require_abort(join_out_of_order, "fib", "another task");
}

FILCH_TASK(long, greedy)
{
    return FILCH_JOIN(fib);
}

FILCH_TASK(long, robbed)
{
    FILCH_FORK(fib, 1);
    return FILCH_CALL(greedy);
}

static void join_the_callers_fork(void *pool)
{
    FILCH_RUN(pool, robbed);
}

TEST(joining_without_a_fork_of_ones_own_aborts)
{
    require_abort(join_the_callers_fork, "fib", "no fork");
}

static void join_null(void *unused)
{
    filch_join(do_nothing, unused, nullptr, nullptr);
}

TEST(joining_a_null_function_aborts)
{
    require_abort(join_null, "filch_join", "NULL");
}

/* The slots take half a gigabyte, which sanitizers would multiply. */
#if !UNDER_SANITIZER
FILCH_TASK(void, insatiable)
{
    /* On 32 bits the limit is a share of the address space that is left. */
    int assured = sizeof(void *) == 4 ? 180000 : FILCH_MAX_FORKS;
    for (int i = 0; i <= FILCH_MAX_FORKS; i++) {
        if (i == assured)
            fputs("reached the limit\n", stderr);
        FILCH_FORK(fib, 1);
    }
    for (int i = 0; i <= FILCH_MAX_FORKS; i++)
        FILCH_DROP(fib);
}

static void fork_past_the_limit(void *unused)
{
    (void)unused;
    FILCH_RUN(fixed_pool(1), insatiable);
}

TEST(one_fork_past_the_limit_aborts)
{
    require_abort(fork_past_the_limit, "reached the limit", "fork stack is full");
}
#endif
