/* A task that waits for a child process earns a stand-in only if that leaves a CPU unused. */
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static crowd children;

static pid_t start_shell(char *script)
{
    pid_t child;
    REQUIRE_OK(posix_spawnp(&child, "sh", nullptr, nullptr, (char *[]){"sh", "-c", script, nullptr},
                            environ));
    return child;
}

static void run_shell(void *script)
{
    int status;
    crowd_enter(&children);
    pid_t child = start_shell(script);
    REQUIRE_EQ(waitpid(child, &status, 0), child);
    REQUIRE_OK(status);
    crowd_leave(&children);
}

TEST(children_that_compute_run_about_one_to_a_cpu)
{
    confine_to_cpus(2);
    filch_pool *pool = POOL(0);
    submit_many(pool, run_shell, "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done", 24);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_LE(children.peak, 3 * usable_cpus());
}

TEST(children_that_sleep_all_overlap)
{
    int ends[2];
    REQUIRE_OK(pipe2(ends, O_CLOEXEC));
    REQUIRE_EQ(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    filch_pool *pool = POOL(.parallelism = 2);
    submit_many(pool, run_shell, "read line; exit 0", 16);
    WAIT_UNTIL(children.inside == 16);
    close(ends[1]);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(tasks_that_sleep_overlap_beside_busy_processes)
{
    gate closed = GATE_CLOSED;
    pid_t rivals[2];
    confine_to_cpus(COUNT_OF(rivals));
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        rivals[i] = start_shell("while kill -0 $PPID; do :; done");
    filch_pool *pool = POOL(0);
    occupy(pool, &closed, 24);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    for (size_t i = 0; i < COUNT_OF(rivals); i++) {
        REQUIRE_OK(kill(rivals[i], SIGKILL));
        REQUIRE_EQ(waitpid(rivals[i], nullptr, 0), rivals[i]);
    }
}
