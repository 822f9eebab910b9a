/* Threads: their stacks and ends. */
#include "platform/platform.h"

#include "support/process.h"
#include "support/waiting.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_SIZE = 2 << 20 };

static void run_on_own_thread(void *(*run)(void *), void *arg)
{
    pthread_t thread;
    REQUIRE_OK(thread_start(&thread, STACK_SIZE, run, arg));
    thread_join(thread);
}

/* Returns how deep it got. */
__attribute__((noinline)) static size_t use_stack_up(void)
{
    volatile char frame[512];
    frame[0] = 1;
    size_t depth = stack_left() > 16384 ? use_stack_up() : 0;
    return depth + (size_t)frame[0];
}

static void *use_whole_stack(void *unused)
{
    size_t left = stack_left();
    REQUIRE(left > STACK_SIZE / 4 && left != SIZE_MAX);
    REQUIRE_GE(use_stack_up(), 500);
    return unused;
}

TEST(all_the_stack_that_is_said_to_be_left_can_be_used)
{
    run_on_own_thread(use_whole_stack, nullptr);

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    REQUIRE_OK(pthread_create(&thread, &attributes, use_whole_stack, nullptr));
    pthread_attr_destroy(&attributes);
    join_thread(thread);
    REQUIRE(stack_left() > 65536 && stack_left() != SIZE_MAX);
}

enum ending { RETURNS, EXITS, IS_CANCELLED, ENDINGS };
static atomic_int unwindings;

static void count_unwinding(void)
{
    unwindings++;
}

static void end(void *ending)
{
    if (*(int *)ending == EXITS)
        pthread_exit(nullptr);
    if (*(int *)ending == IS_CANCELLED)
        pthread_cancel(pthread_self());
    pthread_testcancel();
}

static void *end_under_watch(void *ending)
{
    thread_on_unwind(end, ending, count_unwinding);
    return nullptr;
}

TEST_EACH(only_an_unwinding_is_reported, ending, ENDINGS)
{
    run_on_own_thread(end_under_watch, &ending);
    REQUIRE_EQ(unwindings, ending != RETURNS);
}

static void *call_everything(void *finished)
{
    uint64_t self = thread_identity();
    _Atomic(uint32_t) word = 0;
    char byte;
    errno = EDOM;
    thread_join_process();
    thread_follow(self);
    REQUIRE(cpus_usable() && cpus_of_process() && cpus_of_creator(self));
    REQUIRE(stack_left() && address_space_left());
    REQUIRE(!thread_children_compute(self) && thread_run_state(self) != THREAD_ASLEEP);
    REQUIRE(!memory_peek(&byte, (void *)(uintptr_t)64, 1));
    futex_wait(&word, 0, clock_now() + MICROSECOND);
    thread_cache();
    barrier_prepare();
    REQUIRE_EQ(errno, EDOM);
    *(bool *)finished = true;
    return nullptr;
}

static void *call_everything_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    return call_everything(finished);
}

TEST(calls_keep_errno_and_are_no_cancellation_points)
{
    bool finished = false;
    join_thread(spawn_thread(call_everything_while_cancelled, &finished));
    REQUIRE(finished);
}

#if defined(__GLIBC__) && !UNDER_SANITIZER
TEST(calls_make_no_malloc_arena)
{
    bool finished = false;
    run_on_own_thread(call_everything, &finished);
    char *report;
    size_t size;
    FILE *stream = open_memstream(&report, &size);
    malloc_info(0, stream);
    fclose(stream);
    REQUIRE(strstr(report, "<heap nr=\"0\"") && !strstr(report, "<heap nr=\"1\""));
    free(report);
}
#endif
