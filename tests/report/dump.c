#include "report/dumps.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>

/* The formatted text is a pattern, in which * is anything. */
__attribute__((format(printf, 2, 3))) static void require_shown(const char *dump,
                                                                const char *format, ...)
{
    char pattern[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pattern, sizeof pattern, format, arguments);
    va_end(arguments);
    ck_assert_msg(fnmatch(pattern, dump, FNM_NOESCAPE) == 0, "no %s in\n%s", pattern, dump);
}

static void *get_future(void *future)
{
    filch_future_get(future, nullptr, FILCH_FOREVER);
    return nullptr;
}

static void wait_for_group(void *group)
{
    filch_group_wait(group, FILCH_FOREVER);
}

static void await_blocked(filch_pool *pool, unsigned workers)
{
    WAIT_UNTIL(stats_of(pool).workers_blocked == workers);
}

TEST(deadlocked_pool_shows_who_waits_for_what_and_what_is_queued)
{
    test_heap heap = {};
    filch_pool *pool = POOL(.name = "stuck", .min_workers = 2, .max_workers = 2,
                            .allocator = heap_allocator(&heap));
    filch_promise *promise;
    filch_future *promised, *reader;
    filch_group *group;
    REQUIRE_OK(filch_promise_create(pool, &promise, &promised));
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_async_with(pool, &reader, get_future, promised,
                                &(filch_task_options){.name = "reader", .group = group}));
    await_blocked(pool, 1);
    SUBMIT_NAMED(pool, wait_for_group, group, "gatherer");
    await_blocked(pool, 2);
    submit_many(pool, do_nothing, nullptr, 5);
    for (int i = 0; i < 3; i++)
        SUBMIT_NAMED(pool, do_nothing, nullptr, "writer", .priority = FILCH_PRIORITY_LOW);
    SUBMIT_NAMED(pool, do_nothing, nullptr, "later", .delay_ns = HOUR);

    heap_fail_after(&heap, 0);
    const char *dump = dump_of(pool);
    heap_recover(&heap);
    require_shown(dump, "pool \"stuck\" at %#llx: open*2 busy*SATURATED*9 queued*",
                  (unsigned long long)(uintptr_t)pool);
    require_shown(
        dump,
        "* for future %#llx\n    in task \"reader\" at program+0x*, future %#llx, group %#llx\n*",
        (unsigned long long)(uintptr_t)promised, (unsigned long long)(uintptr_t)reader,
        (unsigned long long)(uintptr_t)group);
    require_shown(dump, "* for group %#llx\n    in task \"gatherer\"*",
                  (unsigned long long)(uintptr_t)group);
    require_shown(dump, "*\n    5 x program+0x*");
    require_shown(dump, "*\n    3 x \"writer\" at *, low priority\n*");
    require_shown(dump, "*\n    1 delayed*");

    REQUIRE_OK(filch_promise_fulfil(promise, nullptr));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    require_shown(dump_of(pool), "*shut down*queued: nothing\n*");
    filch_promise_release(promise);
    filch_future_release(promised);
    filch_future_release(reader);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void run_inner(void *closed)
{
    filch_group *group;
    REQUIRE_OK(filch_group_create(nullptr, &group));
    SUBMIT_NAMED(nullptr, gate_pass_declared, closed, "in\"ner\n\xff", .group = group);
    filch_group_destroy(group);
}

TEST(nested_tasks_are_listed_innermost_first_with_their_names_escaped)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(1);
    REQUIRE_OK(filch_submit(pool, run_inner, &closed));
    await_blocked(pool, 1);
    require_shown(dump_of(pool), "*for at least * and at most *blocking region\n"
                                 "    in task \"in\\\"ner\\u000a\xef\xbf\xbd\" at *\n"
                                 "    in task program+0x*");
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static double milliseconds_after(const char *dump, const char *words)
{
    char *unit;
    require_shown(dump, "*%s*", words);
    double number = strtod(strstr(dump, words) + strlen(words), &unit);
    return unit[1] == 's' ? 1000 * number : number;
}

TEST_EACH(age_of_a_task_is_exact_or_honestly_bounded, is_first, 2)
{
    gate earlier = GATE_CLOSED, closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(1);
    if (!is_first)
        occupy(pool, &earlier, 1);
    sleep_ns(20 * MILLISECOND);
    int64_t submitted_at = now_ns();
    REQUIRE_OK(filch_submit(pool, gate_pass, &closed));
    gate_open(&earlier);
    WAIT_UNTIL(closed.arrived == 1);
    dump_of(pool);
    sleep_ns(5 * MILLISECOND);

    double age = milliseconds_after(dump_of(pool), is_first ? "task for " : "for at least ");
    REQUIRE_GE(age, 5);
    REQUIRE_LE(age, (now_ns() - submitted_at) / MILLISECOND);
    if (!is_first)
        REQUIRE_GE(milliseconds_after(dump_of(pool), " and at most "), 25);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void await_arrivals(void *closed)
{
    WAIT_UNTIL(((gate *)closed)->arrived == 1);
}

static void fork_and_wait(void *closed)
{
    filch_join(await_arrivals, closed, gate_pass, closed);
}

TEST(joiner_names_the_thief_and_the_thief_names_the_task)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(2);
    SUBMIT_NAMED(pool, fork_and_wait, &closed, "parent");
    await_blocked(pool, 1);
    const char *dump = dump_of(pool);
    require_shown(dump, "*for a fork, stolen by worker ?\n    in task \"parent\"*");
    require_shown(dump, "*in stolen fork *0x* of task \"parent\"*");
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *wait_for_pool(void *pool)
{
    REQUIRE_OK(filch_pool_wait(pool, FILCH_FOREVER));
    return nullptr;
}

static void *submit_one(void *pool)
{
    REQUIRE_OK(filch_submit(pool, do_nothing, nullptr));
    return nullptr;
}

static int count_in_dump(filch_pool *pool, const char *words)
{
    int count = 0;
    for (const char *at = dump_of(pool); (at = strstr(at, words)); at++)
        count++;
    return count;
}

TEST(outside_threads_are_shown_for_as_long_as_they_wait)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.min_workers = 1, .max_workers = 1, .queue_limit = 1);
    filch_future *future;
    occupy(pool, &closed, 1);
    REQUIRE_OK(filch_async(pool, &future, identity, nullptr));
    pthread_t threads[] = {spawn_thread(get_future, future), spawn_thread(wait_for_pool, pool),
                           spawn_thread(submit_one, pool)};
    WAIT_UNTIL(count_in_dump(pool, "\n  outsider") == 3);
    const char *dump = dump_of(pool);
    require_shown(dump, "*\n  outsider*: has waited * for future %#llx\n*",
                  (unsigned long long)(uintptr_t)future);
    require_shown(dump, "* for all tasks of pool %#llx\n*", (unsigned long long)(uintptr_t)pool);
    require_shown(dump, "* for room in the queue of pool %#llx\n*",
                  (unsigned long long)(uintptr_t)pool);

    REQUIRE_EQ(filch_future_get(future, nullptr, MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(count_in_dump(pool, "outsider"), 3);
    gate_open(&closed);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
    REQUIRE_EQ(count_in_dump(pool, "outsider"), 0);
    filch_future_release(future);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void pass_gate(void *closed, size_t begin, size_t end)
{
    (void)begin, (void)end;
    gate_pass(closed);
}

static void loop_over_two(void *closed)
{
    REQUIRE_OK(filch_for_with(nullptr, 0, 2, pass_gate, closed,
                              &(filch_for_options){.grain = 1, .name = "blur"}));
}

TEST(named_loop_is_shown_on_its_caller_and_on_its_helper)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(2);
    SUBMIT_NAMED(pool, loop_over_two, &closed, "parent");
    WAIT_UNTIL(closed.arrived == 2);
    const char *dump = dump_of(pool);
    require_shown(dump, "*\n    in algorithm \"blur\" at program+0x*\n    in task \"parent\"*");
    require_shown(dump, "*\n    in stolen fork * of algorithm \"blur\" at program+0x*");
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(long_and_varied_queue_gives_a_short_dump_that_adds_up)
{
    static char names[30][8];
    filch_pool *pool = fixed_pool(1);
    REQUIRE_OK(filch_pool_pause(pool));
    WAIT_UNTIL(stats_of(pool).workers_parked == 1);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snprintf(names[i], sizeof names[i], "n%zu", i);
        SUBMIT_NAMED(pool, do_nothing, nullptr, names[i]);
    }
    submit_many(pool, do_nothing, nullptr, 20000);
    require_shown(dump_of(pool), "*PAUSED*parked for *1 x \"n19\"*\n    9980 of other kinds\n"
                                 "    10030 more, not examined\n*");
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(null_means_every_pool_and_makes_none)
{
    int threads = thread_count();
    ck_assert_str_eq(dump_of(nullptr), "end of filch's dump\n");
    REQUIRE_EQ(thread_count(), threads);
    filch_pool *first = POOL(.name = "first"), *second = POOL(.name = "second");
    require_shown(dump_of(nullptr), "pool \"first\"*pool \"second\"*");
    REQUIRE_OK(filch_pool_destroy(first));
    require_shown(dump_of(nullptr), "pool \"second\"*");
    REQUIRE_OK(filch_pool_destroy(second));
}

static void dump_orphan(void *pool)
{
    REQUIRE_EQ(filch_pool_dump(pool, STDOUT_FILENO), -ESHUTDOWN);
    REQUIRE(!strstr(dump_of(nullptr), "pool"));
}

TEST(bad_descriptor_closed_pipe_and_parents_pool_are_errors)
{
    filch_pool *pool = fixed_pool(1);
    int ends[2];
    REQUIRE_OK(pipe(ends));
    close(ends[0]);
#if ON_UNIX
    signal(SIGPIPE, SIG_DFL);
#endif
    errno = EDOM;
    REQUIRE_EQ(filch_pool_dump(pool, -1), -EBADF);
    REQUIRE_EQ(filch_pool_dump(pool, ends[1]), -EPIPE);
    REQUIRE_EQ(errno, EDOM);
    if (ON_UNIX)
        require_child_succeeds(dump_orphan, pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}
