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
    struct worker *distant = NULL;
    unsigned count = roster_count(&thief->scheduler->workers);
    for (unsigned step = 0, at = thief->searcher.victim; step < count; step++, at++) {
        at = at < count ? at : 0;
        struct worker *victim = worker_at(thief->scheduler, at);
        bool is_near = share_cache(thief, victim);
        if ((is_near || !distant) && offers_work(victim)) {
            if (is_near)
                return victim;
            distant = victim;
        }
    }
    return distant;
}
