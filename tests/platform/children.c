/* Whether a thread's child processes compute. */
#include "platform/platform.h"

#include "support/process.h"
#include "support/waiting.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last of `generations` descendants spins or sleeps. Each ends with its parent. */
static pid_t start_family(int generations, bool spins)
{
    pid_t parent = getpid(), child = fork();
    REQUIRE(child >= 0);
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (generations > 1 && getppid() == parent)
        start_family(generations - 1, spins);
    while (getppid() == parent)
        if (generations > 1 || !spins)
            pause();
    _exit(0);
}

static void end_family(pid_t child)
{
    kill(child, SIGKILL);
    REQUIRE_EQ(waitpid(child, nullptr, 0), child);
}

static void *require_no_computing_child(void *unused)
{
    REQUIRE(!thread_children_compute(thread_identity()));
    return unused;
}

TEST_EACH(computing_descendant_counts_for_its_own_thread_alone, further, 3)
{
    pid_t sleeper = start_family(1, false), child = start_family(1 + further, true);
    sleep_ns(20 * MILLISECOND); /* any process is runnable while it starts */
    WAIT_UNTIL(thread_children_compute(thread_identity()));
    join_thread(spawn_thread(require_no_computing_child, nullptr));
    end_family(child);
    end_family(sleeper);
    require_no_computing_child(nullptr);
}

TEST(sleeping_descendants_do_not_count)
{
    pid_t child = start_family(3, false);
    WAIT_UNTIL(!thread_children_compute(thread_identity()));
    end_family(child);
}
