/* Fibers that share a thread get right results, or an abort that names them. */
#include "host/aborting.h"
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

/* musl has no makecontext, and sanitizers must be told of each switch. */
#if defined(__GLIBC__) && !UNDER_SANITIZER
#include <ucontext.h>
#include <unistd.h>

enum { FIBERS = 2, FIBER_STACK = 256 << 10 };

static ucontext_t scheduler, fibers[FIBERS];
static bool has_ended[FIBERS];
static thread_local ucontext_t *running;
static void (*fiber_body)(void);

/* It is slow enough for workers to steal, and they have no fiber to leave. */
static void yield(void *unused)
{
    (void)unused;
    compute_ns(10 * MICROSECOND);
    if (running)
        REQUIRE_OK(swapcontext(running, &scheduler));
}

static void enter_fiber(void)
{
    fiber_body();
    has_ended[running - fibers] = true;
}

static void make_fiber(ucontext_t *fiber, char *stack)
{
    REQUIRE_OK(getcontext(fiber));
    fiber->uc_stack = (stack_t){.ss_sp = stack, .ss_size = FIBER_STACK};
    fiber->uc_link = &scheduler;
    makecontext(fiber, enter_fiber, 0);
}

static void resume(ucontext_t *fiber)
{
    running = fiber;
    REQUIRE_OK(swapcontext(&scheduler, fiber));
    running = nullptr;
}

static void run_fibers(void *unused)
{
    static char stacks[FIBERS][FIBER_STACK];
    (void)unused;
    alarm(20);
    for (int i = 0; i < FIBERS; i++)
        make_fiber(&fibers[i], stacks[i]);
    for (int i = 0; !has_ended[0] || !has_ended[1]; i = (i + 1) % FIBERS)
        if (!has_ended[i])
            resume(&fibers[i]);
}

static algorithm chosen;

static void yield_inside_an_algorithm(void)
{
    job_complete(&(job){.by = chosen, .count = running == fibers ? 1000 : 300, .step = yield});
}

TEST_EACH(fibers_that_yield_inside_algorithms_are_right_or_abort, by, ALGORITHMS)
{
    chosen = (algorithm)by;
    fiber_body = yield_inside_an_algorithm;
    child_outcome child = run_in_child(run_fibers, nullptr);
    if (child.status != 0)
        require_aborted(&child, "fiber");
}

static void await_children(void *unused)
{
    for (wait_kind kind = 0; kind < WAITS; kind++)
        start_and_await(kind, nullptr, do_nothing, unused, FILCH_FOREVER);
}

static void yield_between_calls(void)
{
    for (algorithm by = 0; by < ALGORITHMS; by++) {
        job_complete(&(job){.by = by, .count = 200, .step = do_nothing});
        yield(nullptr);
        filch_run(nullptr, await_children, nullptr);
    }
}

TEST(fibers_that_yield_between_calls_are_right)
{
    fiber_body = yield_between_calls;
    require_child_succeeds(run_fibers, nullptr);
}
#endif
