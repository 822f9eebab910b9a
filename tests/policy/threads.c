/* The pace of the manager's retries. */
#include "policy/threads.h"
#include "support/test.h"

TEST(refused_thread_is_tried_again_ever_later_but_within_a_tenth_of_a_second)
{
    REQUIRE_EQ(spawn_retry_delay(1), 2 * spawn_retry_delay(0));
    REQUIRE_LE(spawn_retry_delay(1000), SECOND / 10);
}

TEST(patience_with_start_hooks_grows_only_with_threads_started_in_vain)
{
    REQUIRE_EQ(newcomer_patience(8, 8), newcomer_patience(1, 1));
    REQUIRE_EQ(newcomer_patience(3, 1), 4 * newcomer_patience(1, 1));
}

TEST(slow_destructor_costs_few_attempts_to_join)
{
    int attempts = 0;
    for (int64_t now = SECOND; now < 3600LL * SECOND; now = next_join_attempt(SECOND, now))
        attempts++;
    REQUIRE_LE(attempts, 25);
}
