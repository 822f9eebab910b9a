/* Programs for the Python tests to trace and debug. usage: report-scenes SCENE [FILE...] */
#include "support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static char **files;

void test_fail(const char *file, int line, const char *claim)
{
    fprintf(stderr, "%s:%d: expected: %s\n", file, line, claim);
    abort();
}

void test_fail_comparing(const char *file, int line, const char *claim, long long left,
                         long long right)
{
    fprintf(stderr, "%lld against %lld\n", left, right);
    test_fail(file, line, claim);
}

static void submit_named(filch_pool *pool, filch_fn fn, void *arg, const char *name)
{
    REQUIRE_OK(filch_submit_with(pool, fn, arg, &(filch_task_options){.name = name}));
}

static void await_thief(void *closed)
{
    SPIN_UNTIL(((gate *)closed)->arrived == 1);
    gate_open(closed);
}

static void fork_once(void *closed)
{
    filch_join(await_thief, closed, gate_pass, closed);
}

static void everything(void)
{
    gate declared = GATE_CLOSED, undeclared = GATE_CLOSED, forked = GATE_CLOSED;
    filch_pool *pool = POOL(.name = "blocking", .parallelism = 1, .idle_timeout_ms = 1);
    submit_named(pool, gate_pass_declared, &declared, "declared");
    WAIT_UNTIL(declared.arrived == 1);
    submit_named(pool, gate_pass, &undeclared, "undeclared");
    WAIT_UNTIL(undeclared.arrived == 1);
    submit_named(pool, do_nothing, nullptr, "needs a stand-in");
    WAIT_UNTIL(stats_of(pool).tasks_run == 1);
    sleep_ns(10 * MILLISECOND);
    gate_open(&declared);
    gate_open(&undeclared);
    settle(pool);
    WAIT_UNTIL(stats_of(pool).workers_alive == 0);
    REQUIRE_OK(filch_pool_destroy(pool));

    pool = POOL(.name = "forking", .parallelism = 2);
    filch_run(pool, fork_once, &forked);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void await_partner(void *arrivals)
{
    ++*(atomic_int *)arrivals;
    WAIT_UNTIL(*(atomic_int *)arrivals == 2);
}

static void meet_in_loop(void *arrivals, size_t begin, size_t end)
{
    (void)begin, (void)end;
    await_partner(arrivals);
}

static int meet_in_graph(void *arrivals)
{
    await_partner(arrivals);
    return 0;
}

static void algorithms(void)
{
    filch_pool *pool = POOL(.parallelism = 2);
    atomic_int arrivals = 0;
    REQUIRE_OK(filch_for_with(pool, 0, 2, meet_in_loop, &arrivals,
                              &(filch_for_options){.grain = 1, .name = "blur"}));
    filch_graph *graph;
    filch_node node;
    arrivals = 0;
    REQUIRE_OK(filch_graph_create(pool, &graph));
    for (int i = 0; i < 2; i++)
        REQUIRE_OK(filch_graph_add_node(graph, meet_in_graph, &arrivals, nullptr, &node));
    REQUIRE_OK(filch_graph_run_with(graph, &(filch_graph_options){.name = "build"}));
    filch_graph_destroy(graph);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void queueing(void)
{
    filch_pool *pool = fixed_pool(2);
    filch_future *future;
    REQUIRE_OK(filch_pool_pause(pool));
    WAIT_UNTIL(stats_of(pool).workers_parked == 2);
    submit_many(pool, do_nothing, nullptr, 7);
    REQUIRE_OK(filch_trace_start(files[0], nullptr));
    submit_named(pool, do_nothing, nullptr, "waited");
    REQUIRE_OK(filch_async(pool, &future, identity, nullptr));
    sleep_ns(10 * MILLISECOND);
    REQUIRE_OK(filch_future_cancel(future));
    filch_future_release(future);
    REQUIRE_OK(filch_pool_resume(pool));
    settle(pool);
    REQUIRE_OK(filch_trace_stop());
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void edges(void)
{
    gate before = GATE_CLOSED, after = GATE_CLOSED;
    filch_pool *pool = fixed_pool(1);
    occupy(pool, &before, 1);
    REQUIRE_OK(filch_trace_start(files[0], nullptr));
    submit_named(pool, gate_pass, &after, "outlasts");
    gate_open(&before);
    WAIT_UNTIL(after.arrived == 1);
    REQUIRE_OK(filch_trace_stop());
    gate_open(&after);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void free_name(void *name, int status)
{
    (void)status;
    memset(name, '#', strlen(name));
    free(name);
}

static void names(void)
{
    filch_pool *pool = POOL(.name = "a\"\\\n\xff", .max_workers = 1);
    for (char **name = files; *name; name++) {
        char *copy = strdup(*name);
        REQUIRE_OK(filch_submit_with(pool, do_nothing, copy,
                                     &(filch_task_options){.name = copy, .done = free_name}));
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void flood(void)
{
    filch_pool *pool = fixed_pool(2);
    submit_many(pool, do_nothing, nullptr, (int)strtol(files[0], nullptr, 10));
    REQUIRE_OK(filch_pool_destroy(pool));
    printf("secure %lu\n", getauxval(AT_SECURE));
}

static void pools(void)
{
    filch_pool *destroyed = POOL(.name = "destroyed");
    submit_named(destroyed, do_nothing, nullptr, "one");
    submit_named(nullptr, do_nothing, nullptr, "two");
    settle(nullptr);
    REQUIRE_OK(filch_pool_destroy(destroyed));
    if (files[0])
        raise(SIGKILL);
    pid_t child = fork();
    if (!child && !UNDER_SANITIZER)
        exit(0);
    if (!child)
        _exit(0);
    REQUIRE_EQ(waitpid(child, nullptr, 0), child);
}

static atomic_bool is_over;
static atomic_int rounds_allowed; /* so that a stall of the tracing thread cannot fill its buffer */

static void *keep_busy(void *pool)
{
    while (!is_over) {
        WAIT_UNTIL(is_over || rounds_allowed > 0);
        rounds_allowed--;
        filch_pool *brief = POOL(.name = "brief");
        submit_many(brief, do_nothing, nullptr, 100);
        submit_many(pool, do_nothing, nullptr, 3000);
        REQUIRE_OK(filch_timer_start(pool, nullptr, do_nothing, nullptr, 1, 0));
        REQUIRE_EQ(fib_by_joins(pool, 18), 2584);
        REQUIRE_OK(filch_pool_destroy(brief));
        settle(pool);
    }
    return nullptr;
}

static void restarts(void)
{
    filch_pool *pool = POOL(.name = "busy", .parallelism = 3);
    pthread_t thread = spawn_thread(keep_busy, pool);
    for (size_t i = 0; files[i]; i++) {
        REQUIRE_OK(filch_trace_start(files[i], &(filch_trace_options){.buffer_size = i % 2}));
        uint64_t before = stats_of(pool).tasks_run;
        rounds_allowed = 20;
        WAIT_UNTIL(stats_of(pool).tasks_run > before + 2000);
        REQUIRE_OK(filch_trace_stop());
    }
    is_over = true;
    join_thread(thread);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void dump_and_exit(int signal)
{
    (void)signal;
    _exit(
        -filch_pool_dump(nullptr, STDOUT_FILENO)); /* NOLINT(bugprone-signal-handler): it is safe */
}

static void hang(void)
{
    static gate never = GATE_CLOSED;
    filch_pool *pool = fixed_pool(1);
    submit_named(pool, gate_pass, &never, "stuck");
    submit_named(pool, do_nothing, nullptr, "starved");
    WAIT_UNTIL(never.arrived == 1);
    signal(SIGALRM, dump_and_exit);
    raise(files[0] ? SIGALRM : SIGTRAP);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"everything", everything}, {"queueing", queueing}, {"edges", edges},
                  {"names", names},           {"flood", flood},       {"pools", pools},
                  {"restarts", restarts},     {"hang", hang},         {"algorithms", algorithms}};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(scenes); i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            files = argv + 2;
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
