#include "scheduler/victim.h"

static bool offers_work(struct worker *victim)
{
    struct fork_state forks = fork_stack_state(&victim->forks);
    if (fork_state_has_public(forks) || deque_size(&victim->deque) > 0)
        return true;
    if (!forks.armed)
        fork_stack_request(&victim->forks);
    return false;
}

static bool share_cache(const struct worker *a, const struct worker *b)
{
    return atomic_load_explicit(&a->cache, memory_order_relaxed) ==
           atomic_load_explicit(&b->cache, memory_order_relaxed);
}

struct worker *victim_choose(struct worker *thief)
{
    const struct worker *last = thief->local.searcher.victim;
    struct tour tour = tour_from(last ? last->producer->index : 0);
    struct worker *distant = nullptr;
    for (struct producer *producer; (producer = tour_next(&tour, thief->scheduler));) {
        struct worker *victim = producer_worker(producer);
        bool is_near = victim && share_cache(thief, victim);
        if (victim && (is_near || !distant) && offers_work(victim)) {
            if (is_near)
                return victim;
            distant = victim;
        }
    }
    return distant;
}
