/* The two searches.
 *
 * Left alone, a thread runs until it waits or spins, a load returns the newest value, and no sleep
 * ends early. The exhaustive search walks, depth first, every execution that deviates from that at
 * most `bound` times. The random one gives threads priorities and demotes the running one now and
 * then, so that it stays stopped while the others go a long way.
 */
#include "engine.h"

enum { LONGEST_PATH = 1 << 16 };

static bool is_random, is_exploring;

static struct {
    struct {
        unsigned taken, count;
    } path[LONGEST_PATH];
    unsigned length, at;
    unsigned bound, deviations;
} tree;

static struct {
    uint64_t state, samples_left;
    /* Drawn for each execution. Odds are in 256ths. */
    unsigned demotion_odds, stale_odds, timeout_odds;
    uint64_t site_salt;
    int priorities[MAX_THREADS], lowest;
} dice;

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static unsigned roll(unsigned sides)
{
    return (unsigned)(mix(dice.state += UINT64_C(0x9E3779B97F4A7C15)) >> 32) % sides;
}

static bool happens(unsigned odds)
{
    return odds && roll(256) < odds;
}

void search_exhaustively(unsigned bound)
{
    is_random = false;
    tree.bound = bound;
    tree.length = 0;
}

void search_randomly(uint64_t seed, uint64_t samples)
{
    is_random = true;
    dice.state = mix(seed);
    dice.samples_left = samples;
}

void search_begin_execution(void)
{
    is_exploring = false;
    tree.at = tree.deviations = 0;
    dice.demotion_odds = (unsigned[]){0, 2, 8, 48}[roll(4)];
    dice.stale_odds = (unsigned[]){16, 128, 224, 248}[roll(4)];
    dice.timeout_odds = (unsigned[]){0, 0, 2, 16}[roll(4)];
    dice.site_salt = roll(UINT32_MAX);
    dice.lowest = 0;
    for (int thread = 0; thread < MAX_THREADS; thread++)
        dice.priorities[thread] = (int)roll(1000);
}

bool search_end_execution(void)
{
    if (is_random)
        return --dice.samples_left > 0;
    while (tree.length > 0 &&
           ++tree.path[tree.length - 1].taken == tree.path[tree.length - 1].count)
        tree.length--;
    return tree.length > 0;
}

void model_explore(void)
{
    is_exploring = true;
}

static unsigned branch(unsigned count)
{
    if (tree.at == LONGEST_PATH)
        model_fail("the execution has too many decisions");
    if (tree.at == tree.length) {
        tree.path[tree.length].taken = 0;
        tree.path[tree.length++].count = count;
    }
    if (tree.path[tree.at].count != count)
        model_fail("the check is not deterministic");
    return tree.path[tree.at++].taken;
}

static unsigned deviate(unsigned count)
{
    unsigned taken = count > 1 && tree.deviations < tree.bound ? branch(count) : 0;
    tree.deviations += taken != 0;
    return taken;
}

unsigned model_any(unsigned count)
{
    return is_random ? roll(count) : branch(count);
}

bool search_decide(enum decision decision)
{
    if (!is_exploring)
        return false;
    if (is_random)
        return happens(decision == DECIDE_STALE_READ ? dice.stale_odds : 12);
    return decision == DECIDE_FREEZE ? branch(2) : deviate(2);
}

/* Favouring a few lines in each execution gives a rare line as much attention as a common one. */
static bool is_favoured(const struct model_site *site)
{
    return mix(dice.site_salt + (uint64_t)site->line) % 24 == 0;
}

static int pick_by_priority(const struct candidates *candidates, const struct model_site *site)
{
    if (!site || happens(is_favoured(site) ? 128 : dice.demotion_odds))
        dice.priorities[running] = --dice.lowest;
    unsigned sleepers = candidates->count - candidates->awake;
    if (sleepers && (!candidates->awake || happens(dice.timeout_odds)))
        return candidates->threads[candidates->awake];
    int best = candidates->threads[0];
    for (unsigned i = 1; i < candidates->awake; i++)
        if (dice.priorities[candidates->threads[i]] > dice.priorities[best])
            best = candidates->threads[i];
    return best;
}

int search_pick_thread(const struct candidates *candidates, const struct model_site *site)
{
    if (!is_exploring)
        return candidates->threads[0];
    return is_random ? pick_by_priority(candidates, site)
                     : candidates->threads[deviate(candidates->count)];
}
