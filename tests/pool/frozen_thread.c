/* A submitter frozen at any instruction, here by a signal handler, stops no running thread. */
#include "support/support.h"

#include <signal.h>
#include <sys/mman.h>

static filch_pool *pool;
static atomic_int stop;
static atomic_bool freeze_is_wanted;
static atomic_bool is_frozen;
static atomic_int victims_runs;
static atomic_int victims_submissions;

/* A thread frozen inside malloc would stop others, so memory comes from the kernel. */
static void *map_block(void *context, size_t size, size_t alignment)
{
    (void)context;
    REQUIRE_LE(alignment, 4096);
    void *block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? nullptr : block;
}

static void unmap_block(void *context, void *block, size_t size)
{
    (void)context;
    munmap(block, size);
}

static void freeze(int signal_number)
{
    (void)signal_number;
    int saved_errno = errno;
    is_frozen = true;
    WAIT_UNTIL(!freeze_is_wanted);
    is_frozen = false;
    errno = saved_errno;
}

static void *submit_until_stopped(void *unused)
{
    for (int submitted = 1; !stop; submitted++) {
        REQUIRE_OK(filch_submit(pool, increment, &victims_runs));
        atomic_store_explicit(&victims_submissions, submitted, memory_order_relaxed);
        if (submitted % 1024 == 0)
            SPIN_UNTIL(submitted - victims_runs < 20000);
    }
    return unused;
}

/* A frozen thread may delay the waking of a parked worker, so this one never parks. */
static void keep_worker_awake(void *unused)
{
    if (!stop)
        REQUIRE_OK(filch_submit(nullptr, keep_worker_awake, unused));
}

TEST_EACH(frozen_submitter_stops_no_other, fifo, 2)
{
    atomic_int runs = 0;
    pool = POOL(.min_workers = 1, .parallelism = 1, .max_workers = fifo ? 1 : 2,
                .allocator = {.allocate = map_block, .release = unmap_block});
    REQUIRE_OK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = freeze}, nullptr));
    REQUIRE_OK(filch_submit(pool, keep_worker_awake, nullptr));
    pthread_t victim = spawn_thread(submit_until_stopped, nullptr);
    WAIT_UNTIL(victims_runs > 0 && victims_submissions > 0);

    REPEAT_FOR (SECOND / 2, round) {
        freeze_is_wanted = true;
        REQUIRE_OK(pthread_kill(victim, SIGUSR1));
        WAIT_UNTIL(is_frozen);
        submit_many(pool, increment, &runs, 2000);
        WAIT_UNTIL(runs == 2000 * (round + 1));
        freeze_is_wanted = false;
        WAIT_UNTIL(!is_frozen);
    }
    stop = 1;
    join_thread(victim);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(victims_runs, victims_submissions);
}
