/* Signals and child processes behave in a task as on the thread that submitted it. */
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

#include <signal.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thpool.h>
#include <unistd.h>

static filch_pool *pool;
static filch_fn probe;
static atomic_int probed;

static void probe_on_a_worker(void *caller)
{
    if (pthread_equal(*(pthread_t *)caller, pthread_self())) {
        WAIT_UNTIL(probed);
    } else if (!atomic_exchange(&probed, 1)) {
        probe(nullptr);
    }
}

static void probe_in_a_child_task(void *unused)
{
    start_and_await(FOR_FUTURE, nullptr, probe, unused, LONG_ENOUGH);
}

enum { IN_A_CHILD_TASK = WAITS, IN_A_FORK, IN_A_LOOP, IN_A_STAND_IN, PLACES };

/* Runs `fn` on a worker, which gets there in one of the ways that a worker can. */
static void run_at(int place, filch_fn fn)
{
    pthread_t self = pthread_self();
    gate closed = GATE_CLOSED;
    probe = fn;
    probed = 0;
    if (place < WAITS) {
        start_and_await((wait_kind)place, pool, fn, nullptr, FILCH_FOREVER);
    } else if (place == IN_A_CHILD_TASK) {
        run_on_worker(pool, probe_in_a_child_task, nullptr);
    } else if (place == IN_A_STAND_IN) {
        submit_many(pool, gate_pass, &closed, 4);
        start_and_await(FOR_FUTURE, pool, fn, nullptr, FILCH_FOREVER);
        gate_open(&closed);
    } else {
        job_complete(&(job){.by = place == IN_A_FORK ? BY_JOINS : BY_TILES,
                            .pool = pool,
                            .count = 2,
                            .step = probe_on_a_worker,
                            .arg = &self});
    }
    settle(pool);
}

static bool is_at_rest(void)
{
    pid_t threads[MAX_LISTED_THREADS];
    filch_stats stats = stats_of(pool);
    for (int i = list_threads("filch", threads); i-- > 0;)
        if (!thread_is_asleep(threads[i]))
            return false;
    return stats.workers_parked == stats.workers_alive;
}

static sigset_t change_mask(int how, int signal_number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    REQUIRE_OK(pthread_sigmask(how, &set, nullptr));
    return set;
}

static bool is_blocked(int signal_number)
{
    sigset_t mask;
    REQUIRE_OK(pthread_sigmask(SIG_BLOCK, nullptr, &mask));
    return sigismember(&mask, signal_number);
}

static void start_and_terminate_a_program(void *unused)
{
    (void)unused;
    pid_t child;
    int status;
    REQUIRE_OK(posix_spawnp(&child, "sleep", nullptr, nullptr, (char *[]){"sleep", "5", nullptr},
                            environ));
    REQUIRE_OK(kill(child, SIGTERM));
    REQUIRE_EQ(waitpid(child, &status, 0), child);
    REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static thread_local volatile sig_atomic_t handled_here;

static void note_signal(int signal_number)
{
    handled_here = signal_number;
}

static void handle(int signal_number)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    REQUIRE_OK(sigaction(signal_number, &action, nullptr));
}

static void raise_and_break_a_pipe(void *unused)
{
    (void)unused;
    int ends[2];
    handle(SIGUSR1);
    REQUIRE_OK(raise(SIGUSR1));
    REQUIRE_EQ(handled_here, SIGUSR1);

    handle(SIGPIPE);
    REQUIRE_OK(pipe(ends));
    close(ends[0]);
    REQUIRE_EQ(write(ends[1], "", 1), -1);
    close(ends[1]);
    REQUIRE_EQ(handled_here, SIGPIPE);
}

static void compute_until_sampled(void *unused)
{
    (void)unused;
    handle(SIGPROF);
    REQUIRE_OK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, nullptr));
    SPIN_UNTIL(handled_here == SIGPROF);
    REQUIRE_OK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, nullptr));
}

static const filch_fn programs[] = {start_and_terminate_a_program, raise_and_break_a_pipe,
                                    compute_until_sampled};

/* First on new workers, and then on those that have parked. */
TEST_EACH(task_gets_its_signals_and_so_do_its_child_processes, place, PLACES)
{
    pool = POOL(.parallelism = 2);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        run_at(place, programs[i]);
        WAIT_UNTIL(is_at_rest());
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void run_as_a_thpool_job(threadpool jobs, filch_fn fn)
{
    REQUIRE_OK(thpool_add_work(jobs, fn, nullptr));
    thpool_wait(jobs);
    thpool_destroy(jobs);
}

TEST_EACH(thpool_job_gets_its_signals_and_so_do_its_child_processes, i, COUNT_OF(programs))
{
    run_as_a_thpool_job(thpool_init(2), programs[i]);
}

static void require_only_sigterm_blocked(void *unused)
{
    (void)unused;
    REQUIRE(is_blocked(SIGTERM));
    REQUIRE(!is_blocked(SIGINT));
}

/* The usual way to keep a signal from the threads of a library. */
TEST(thpool_jobs_keep_the_mask_that_their_pool_was_made_under)
{
    change_mask(SIG_BLOCK, SIGTERM);
    threadpool jobs = thpool_init(2);
    change_mask(SIG_UNBLOCK, SIGTERM);
    run_as_a_thpool_job(jobs, require_only_sigterm_blocked);
}

TEST(workers_may_be_made_to_keep_their_creators_mask)
{
    change_mask(SIG_BLOCK, SIGTERM);
    pool = POOL(.parallelism = 2, .inherit_signal_mask = true);
    change_mask(SIG_UNBLOCK, SIGTERM);
    for (int place = 0; place < PLACES; place++)
        run_at(place, require_only_sigterm_blocked);
    REQUIRE_OK(filch_pool_destroy(pool));
}

/* It ends the process if any thread takes it. */
static void send_sigterm_to_the_process(void *unused)
{
    require_only_sigterm_blocked(unused);
    REQUIRE_OK(kill(getpid(), SIGTERM));
}

TEST_EACH(host_that_blocks_a_signal_late_gets_it_by_sigwait, place, PLACES)
{
    int received;
    pool = POOL(.parallelism = 2, .min_workers = 2);
    run_at(place, do_nothing);
    WAIT_UNTIL(is_at_rest());
    sigset_t set = change_mask(SIG_BLOCK, SIGTERM);
    run_at(place, send_sigterm_to_the_process);
    REQUIRE_OK(sigwait(&set, &received));
    REQUIRE_EQ(received, SIGTERM);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(loop_that_wakes_nobody_at_first_still_passes_on_a_new_mask)
{
    pthread_t self = pthread_self();
    pool = POOL(.parallelism = 2, .min_workers = 2);
    probed = 1;
    for (int i = 0; i < 100; i++)
        job_complete(&(job){
            .by = BY_TILES, .pool = pool, .count = 2, .step = probe_on_a_worker, .arg = &self});
    sleep_ns(MILLISECOND);
    WAIT_UNTIL(is_at_rest());
    change_mask(SIG_BLOCK, SIGTERM);
    run_at(IN_A_LOOP, require_only_sigterm_blocked);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *use_pool_with_sigterm_blocked(void *unused)
{
    change_mask(SIG_BLOCK, SIGTERM);
    run_on_worker(pool, require_only_sigterm_blocked, unused);
    return nullptr;
}

TEST(default_pool_does_not_keep_the_mask_of_its_first_user)
{
    join_thread(spawn_thread(use_pool_with_sigterm_blocked, nullptr));
    WAIT_UNTIL(is_at_rest());
    run_on_worker(pool, start_and_terminate_a_program, nullptr);
}
