/* The host's signals stay the host's. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const int asynchronous[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                                   SIGALRM, SIGTERM, SIGCHLD, SIGWINCH};

static bool thread_blocks(pid_t thread, int signal_number)
{
    return strtoull(thread_status(thread, "SigBlk:"), nullptr, 16) >> (signal_number - 1) & 1;
}

TEST(threads_at_rest_block_asynchronous_signals_but_not_faults)
{
    gate closed = GATE_CLOSED;
    pid_t threads[MAX_LISTED_THREADS];
    filch_pool *pool = POOL(.min_workers = 1, .parallelism = 3, .max_workers = 3);
    occupy(pool, &closed, 3);
    gate_open(&closed);
    await_silence("filch");
    REQUIRE_EQ(list_threads("filch", threads), 4);
    for (int t = 0; t < 4; t++) {
        for (size_t s = 0; s < COUNT_OF(asynchronous); s++)
            REQUIRE(thread_blocks(threads[t], asynchronous[s]));
        REQUIRE(thread_blocks(threads[t], SIGRTMIN + 1));
        WAIT_UNTIL(!thread_blocks(threads[t], SIGSEGV) && !thread_blocks(threads[t], SIGFPE));
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static pthread_t host;
static atomic_int deliveries;
static atomic_int stop;

static void count_delivery(int signal_number)
{
    (void)signal_number;
    deliveries++;
}

static void require_host_thread(int signal_number)
{
    if (!pthread_equal(pthread_self(), host))
        _exit(EXIT_FAILURE);
    count_delivery(signal_number);
}

static pthread_t spawn_with_signals_blocked(void *(*run)(void *), void *arg)
{
    sigset_t all, before;
    sigfillset(&all);
    REQUIRE_OK(pthread_sigmask(SIG_BLOCK, &all, &before));
    pthread_t thread = spawn_thread(run, arg);
    REQUIRE_OK(pthread_sigmask(SIG_SETMASK, &before, nullptr));
    return thread;
}

static void *signal_the_process(void *unused)
{
    while (!stop) {
        REQUIRE_OK(kill(getpid(), SIGUSR1));
        sleep_ns(10 * MICROSECOND);
    }
    return unused;
}

static pthread_t start_signal_storm(void (*handler)(int))
{
    host = pthread_self();
    REQUIRE_OK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, nullptr));
    return spawn_with_signals_blocked(signal_the_process, nullptr);
}

/* Its tasks take no signal, since it takes none. */
static void *submit_and_settle(void *pool)
{
    submit_many(pool, do_nothing, nullptr, 100);
    settle(pool);
    return nullptr;
}

TEST(no_signal_lands_on_a_newborn_thread)
{
    pthread_t storm = start_signal_storm(require_host_thread);
    for (int round = 0; round < 100 || deliveries == 0; round++) {
        filch_pool *pool = POOL(.min_workers = 2, .parallelism = 4);
        join_thread(spawn_with_signals_blocked(submit_and_settle, pool));
        REQUIRE_OK(filch_pool_destroy(pool));
    }
    stop = 1;
    join_thread(storm);
}

static void *nap(void *arg)
{
    sleep_ns(10 * MILLISECOND);
    return arg;
}

TEST(signals_neither_end_nor_prolong_a_wait)
{
    filch_future *future;
    filch_promise *promise;
    pthread_t storm = start_signal_storm(count_delivery);
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_promise_create(pool, &promise, &future));
    int64_t start = now_ns();
    REQUIRE_EQ(filch_future_get(future, nullptr, 20 * MILLISECOND), -ETIMEDOUT);
    REQUIRE_GE(now_ns() - start, 20 * MILLISECOND);
    filch_promise_release(promise);
    filch_future_release(future);

    REQUIRE_OK(filch_async(pool, &future, nap, nullptr));
    settle(pool);
    REQUIRE(filch_future_ready(future));
    filch_future_release(future);
    stop = 1;
    join_thread(storm);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(callers_signal_mask_handlers_and_affinity_are_left_alone)
{
    struct sigaction before[NSIG] = {};
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    REQUIRE_OK(pthread_sigmask(SIG_SETMASK, &mask, nullptr));
    for (int s = 1; s < NSIG; s++)
        sigaction(s, nullptr, &before[s]);
    int cpus = usable_cpus();

    filch_pool *pool = POOL(.parallelism = 2, .pin_workers = true);
    REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, do_nothing, nullptr, 10000);
    REQUIRE_OK(filch_pool_destroy(pool));

    REQUIRE_EQ(usable_cpus(), cpus);
    for (int s = 1; s < NSIG; s++) {
        struct sigaction after = {};
        sigaction(s, nullptr, &after);
        REQUIRE(after.sa_handler == before[s].sa_handler);
        REQUIRE_EQ(thread_blocks(gettid(), s), s == SIGUSR2);
    }
}
