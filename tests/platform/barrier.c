/* A barrier that is made slow, always or now and then. */
#include "platform/platform.h"

#include "support/process.h"
#include "support/waiting.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>

static int slow_barriers_left, barriers;

long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f);

__attribute__((no_sanitize("address"))) long __wrap_syscall(long number, long a, long b, long c,
                                                            long d, long e, long f)
{
    if (number == SYS_membarrier && (int)a == MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        barriers++;
        if (slow_barriers_left-- > 0)
            sleep_ns(12 * MILLISECOND);
    }
    return __real_syscall(number, a, b, c, d, e, f);
}

TEST(slow_barrier_counts_as_absent_and_is_timed_once)
{
    slow_barriers_left = 1000;
    REQUIRE(!barrier_prepare());
    int trials = barriers;
    REQUIRE(!barrier_prepare() && barrier_was_revoked());
    REQUIRE_EQ(barriers, trials);
}

TEST(one_slow_trial_is_put_down_to_preemption)
{
    slow_barriers_left = 1;
    REQUIRE(barrier_prepare());
    int trials = barriers;
    REQUIRE(barrier_prepare());
    REQUIRE_EQ(barriers, trials);
    REQUIRE(!barrier_was_revoked());
}
