#include "sync/idle.h"

/* The word publishes no data, so only the fences order it. */
static bool change(struct idle *idle, uint64_t *seen, uint64_t next)
{
    if (!atomic_compare_exchange_weak_explicit(&idle->word, seen, next, memory_order_relaxed,
                                               memory_order_relaxed))
        return false;
    /* Orders the word before a look at the queues; pairs with the fence after work is queued. */
    fence_after_rmw();
    return true;
}

static void add(struct idle *idle, uint64_t amount)
{
    atomic_fetch_add_explicit(&idle->word, amount, memory_order_relaxed);
    /* As in change. */
    fence_after_rmw();
}

static uint64_t clear(struct idle *idle, uint64_t flags)
{
    uint64_t before = atomic_fetch_and_explicit(&idle->word, ~flags, memory_order_relaxed);
    /* As in change. */
    fence_after_rmw();
    return before;
}

static bool has_room(uint64_t word)
{
    return idle_running(word) < idle_limit(word) && idle_spare(word) > 0;
}

static uint64_t with_new_searcher(uint64_t word)
{
    return (word + IDLE_RUNNING + IDLE_SEARCHING - IDLE_SPARE) & ~IDLE_BACKLOG;
}

/* What the word should become, given that work is queued. */
static uint64_t with_work(uint64_t word)
{
    if (idle_searching(word))
        return word;
    bool waits_for_nap = (word & IDLE_NAPPING) && idle_running(word) > 0;
    if (has_room(word) && !waits_for_nap)
        return with_new_searcher(word);
    return word | IDLE_BACKLOG | (idle_is_worth_monitoring(word) ? IDLE_MONITORED : 0);
}

unsigned idle_notify(struct idle *idle)
{
    uint64_t seen = idle_read(idle), next;
    do {
        next = with_work(seen);
        if (next == seen)
            return 0;
    } while (!change(idle, &seen, next));

    if (idle_searching(next))
        return IDLE_WAKE_WORKER;
    return (next & ~seen & IDLE_MONITORED ? IDLE_WAKE_MANAGER : 0U) |
           (idle_spare(next) <= 0 ? IDLE_SATURATED : 0U);
}

bool idle_recruit(struct idle *idle)
{
    uint64_t seen = idle_read(idle);
    do {
        if (!has_room(seen))
            return false;
    } while (!change(idle, &seen, with_new_searcher(seen)));
    return true;
}

void idle_begin_search(struct idle *idle)
{
    add(idle, IDLE_SEARCHING);
}

/* A searcher is leaving. If it is the last it takes over the backlog, unless a napper has it. */
static uint64_t without_searcher(uint64_t word, bool *look_again)
{
    assert(idle_searching(word) > 0);
    word -= IDLE_SEARCHING;
    *look_again = !idle_searching(word);
    return *look_again && !(word & IDLE_NAPPING) ? word & ~IDLE_BACKLOG : word;
}

bool idle_end_search(struct idle *idle, bool *look_again)
{
    uint64_t seen = idle_read(idle), next;
    do {
        next = without_searcher(seen, look_again);
        if (idle_has_surplus(next))
            return false;
    } while (!change(idle, &seen, next));
    return true;
}

void idle_park(struct idle *idle, bool *napping, bool *look_again)
{
    uint64_t nap = *napping ? IDLE_NAPPING : 0;
    uint64_t seen = idle_read(idle);
    while (!change(idle, &seen,
                   (without_searcher(seen, look_again) - IDLE_RUNNING + IDLE_SPARE) | nap))
        continue;
    *napping = nap && !(seen & IDLE_NAPPING);
}

bool idle_end_nap(struct idle *idle)
{
    return (clear(idle, IDLE_NAPPING | IDLE_BACKLOG) & IDLE_BACKLOG) != 0;
}

bool idle_try_take_permit(struct idle *idle)
{
    uint64_t seen = idle_read(idle);
    do {
        if (idle_busy(seen) >= idle_limit(seen))
            return false;
    } while (!change(idle, &seen, seen + IDLE_RUNNING));
    return true;
}

void idle_take_permit(struct idle *idle)
{
    add(idle, IDLE_RUNNING);
}

void idle_give_permit(struct idle *idle, bool *look_again)
{
    uint64_t seen = idle_read(idle);
    do
        *look_again =
            !idle_searching(seen) && (seen & (IDLE_BACKLOG | IDLE_NAPPING)) == IDLE_BACKLOG;
    while (!change(idle, &seen, (seen - IDLE_RUNNING) & ~(*look_again ? IDLE_BACKLOG : 0)));
}

int idle_take_spares(struct idle *idle, int most)
{
    uint64_t seen = idle_read(idle);
    int taken;
    do {
        taken = idle_spare(seen) < most ? idle_spare(seen) : most;
        if (taken <= 0)
            return 0;
    } while (!change(idle, &seen, seen - (uint64_t)taken * IDLE_SPARE));
    return taken;
}

void idle_set_elastic(struct idle *idle, bool is_elastic)
{
    uint64_t seen = idle_read(idle);
    while (!change(idle, &seen,
                   (seen & ~(IDLE_ELASTIC | IDLE_BACKLOG)) | (is_elastic ? IDLE_ELASTIC : 0)))
        continue;
}

void idle_resize(struct idle *idle, int more_permits, int more_workers)
{
    add(idle, (uint64_t)more_permits * IDLE_LIMIT + (uint64_t)more_workers * IDLE_SPARE);
    clear(idle, IDLE_BACKLOG);
}

void idle_end_monitoring(struct idle *idle)
{
    clear(idle, IDLE_MONITORED | IDLE_BACKLOG);
}

void idle_list(struct idle *idle, unsigned worker)
{
    unsigned words = atomic_load_explicit(&idle->parked_words, memory_order_relaxed);
    while (words <= worker / 64 &&
           !atomic_compare_exchange_weak_explicit(&idle->parked_words, &words, worker / 64 + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    /* Publishes the worker's record; pairs with the acquire in idle_claim. */
    atomic_fetch_or_explicit(&idle->parked[worker / 64], UINT64_C(1) << worker % 64,
                             memory_order_release);
}

bool idle_claim(struct idle *idle, unsigned worker)
{
    uint64_t bit = UINT64_C(1) << worker % 64;
    _Atomic(uint64_t) *bits = &idle->parked[worker / 64];
    /* Pairs with the release in idle_list. */
    return (atomic_load_explicit(bits, memory_order_relaxed) & bit) &&
           (atomic_fetch_and_explicit(bits, ~bit, memory_order_acquire) & bit);
}

static int lowest_parked(const struct idle *idle)
{
    unsigned words = atomic_load_explicit(&idle->parked_words, memory_order_relaxed);
    for (unsigned word = 0; word < words; word++) {
        uint64_t bits = atomic_load_explicit(&idle->parked[word], memory_order_relaxed);
        if (bits)
            return 64 * (int)word + __builtin_ctzll(bits);
    }
    return -1;
}

int idle_claim_any(struct idle *idle)
{
    int worker;
    do
        worker = lowest_parked(idle);
    while (worker >= 0 && !idle_claim(idle, (unsigned)worker));
    return worker;
}

bool idle_has_parked(const struct idle *idle)
{
    return lowest_parked(idle) >= 0;
}

void idle_post_vacancy(struct idle *idle)
{
    atomic_fetch_add_explicit(&idle->vacancies, 1, memory_order_relaxed);
    /* Orders the vacancy before a look at the parked set; pairs with the fence of idle_park. */
    fence_after_rmw();
}

bool idle_take_vacancy(struct idle *idle)
{
    unsigned seen = atomic_load_explicit(&idle->vacancies, memory_order_relaxed);
    while (seen &&
           !atomic_compare_exchange_weak_explicit(&idle->vacancies, &seen, seen - 1,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    return seen != 0;
}
