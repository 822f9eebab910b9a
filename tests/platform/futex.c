/* Sleeping on a word, and the process-wide barrier. */
#include "platform/platform.h"

#include "support/waiting.h"

static _Atomic(uint32_t) turn;

TEST_EACH(sleep_ends_at_its_deadline_and_no_sooner, punctual, 2)
{
    thread_set_punctual(punctual);
    for (int64_t span = 1; span < 100 * MILLISECOND; span *= 7) {
        int64_t deadline = clock_now() + span;
        while (futex_wait(&turn, 0, deadline))
            continue;
        REQUIRE_GE(clock_now(), deadline);
    }
    REQUIRE(futex_wait(&turn, 1, FILCH_FOREVER));
}

enum { TURNS = SCALED(4000) };
static int64_t deadline;

/* One thread has the even turns and the other the odd ones. A lost wake-up stops both. */
static void *take_turns(void *first)
{
    thread_set_punctual(true);
    for (uint32_t mine = (uint32_t)(uintptr_t)first; mine < TURNS; mine += 2) {
        while (turn != mine)
            REQUIRE(futex_wait(&turn, mine - 1, deadline));
        turn = mine + 1;
        futex_wake(&turn);
    }
    return nullptr;
}

TEST_EACH(no_wake_up_is_lost, is_timed, 2)
{
    deadline = is_timed ? clock_now() + HOUR : FILCH_FOREVER;
    pthread_t other = spawn_thread(take_turns, (void *)1);
    take_turns(nullptr);
    join_thread(other);
}

/* Each side raises its count and then reads the other's. With the barrier on one side standing in
 * for a fence on both, they cannot both read an old one. */
static alignas(CACHE_LINE) atomic_uint unfenced_count;
static alignas(CACHE_LINE) atomic_uint fenced_count;
static alignas(CACHE_LINE) atomic_uint first_to_see, rounds_seen;
static atomic_bool finished;

static void *count_without_fences(void *unused)
{
    for (unsigned count = 1, seen = 0; !finished; count++) {
        atomic_store_explicit(&unfenced_count, count, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        unsigned round = atomic_load_explicit(&fenced_count, memory_order_relaxed);
        if (round != seen) {
            first_to_see = count;
            rounds_seen = seen = round;
        }
    }
    return unused;
}

TEST(barrier_fences_a_thread_that_has_no_fence)
{
    if (!barrier_prepare())
        return;
    pthread_t other = spawn_thread(count_without_fences, nullptr);
    REPEAT_FOR (200 * MILLISECOND, i) {
        unsigned round = ++fenced_count;
        REQUIRE(barrier_all_threads());
        unsigned count = unfenced_count;
        SPIN_UNTIL(rounds_seen == round);
        /* The step before that one missed this round, so its count must have been seen here. */
        REQUIRE_GE((int)(count - (first_to_see - 1)), 0);
    }
    finished = true;
    join_thread(other);
}
