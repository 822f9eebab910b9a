#include "scheduler/victim.h"

static bool offers_work(struct worker *victim)
{
    struct fork_state forks = fork_stack_state(&victim->forks);
    if (fork_state_has_public(forks) || deque_size(&victim->deque) > 0 ||
        board_on_offer(&victim->boards))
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

static struct worker *choose_from_all(struct worker *thief)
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

static struct worker *choose_from_near(struct worker *thief)
{
    struct searcher *searcher = &thief->local.searcher;
    if (searcher->rich_victim && deque_size(&searcher->rich_victim->deque) > 1)
        return searcher->rich_victim;
    searcher->rich_victim = nullptr;
    searcher->next_probe = worker_random(thief, table_count(&thief->scheduler->producers));
    struct tour tour = tour_from(searcher->next_probe);
    for (struct producer *producer; (producer = tour_next(&tour, thief->scheduler));) {
        struct worker *victim = producer_worker(producer);
        if (victim && share_cache(thief, victim) && offers_work(victim))
            return victim;
    }
    return nullptr;
}

static struct worker *choose_from_few(struct worker *thief)
{
    unsigned *next = &thief->local.searcher.next_probe;
    struct tour tour = tour_from(*next);
    struct producer *producer;
    for (int i = 0; i < PROBES_PER_LOOK && (producer = tour_next(&tour, thief->scheduler)); i++) {
        struct worker *victim = producer_worker(producer);
        *next = producer->index + 1;
        if (victim && offers_work(victim))
            return victim;
    }
    return nullptr;
}

/* `best` has a public fork. Of those that are private, it asks only for ones that would beat it. */
static struct worker *choose_largest_fork(struct worker *thief, struct worker *best)
{
    uint32_t lowest = fork_stack_level(&best->forks, fork_stack_state(&best->forks).top);
    struct worker *rivals[FORKS_COMPARED];
    unsigned count = 0;
    struct tour tour = tour_from(worker_random(thief, table_count(&thief->scheduler->producers)));
    for (struct producer *producer;
         count < FORKS_COMPARED && (producer = tour_next(&tour, thief->scheduler));)
        if ((rivals[count] = producer_worker(producer)))
            prefetch_to_read(&rivals[count++]->forks.word, 0);

    for (unsigned i = 0; i < count; i++) {
        struct fork_stack *stack = &rivals[i]->forks;
        struct fork_state state = fork_stack_state(stack);
        uint32_t level = fork_stack_level(stack, state.top);
        if (!level_is_lower(level, lowest))
            continue;
        if (fork_state_has_public(state)) {
            best = rivals[i];
            lowest = level;
        } else if (!state.armed) {
            fork_stack_request(stack);
        }
    }
    return best;
}

struct worker *victim_choose(struct worker *thief, enum reach reach)
{
    if (reach == REACH_ALL)
        return choose_from_all(thief);
    struct worker *victim = reach == REACH_NEAR ? choose_from_near(thief) : nullptr;
    victim = victim ? victim : choose_from_few(thief);
    return victim && fork_state_has_public(fork_stack_state(&victim->forks))
               ? choose_largest_fork(thief, victim)
               : victim;
}
