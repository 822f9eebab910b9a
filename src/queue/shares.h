/* Shares: a range of *units* that any number of threads use up together, one loop after another.
 *
 * The owner publishes a loop as one word, its *edition*: a tag that is new, the number of units and
 * the number of shares. Each share is a word on a cache line of its own, with a tag and two bounds.
 * A share with another tag is *untouched*, and stands for its even part of the range, or for none
 * if the edition has fewer shares. So opening a loop costs one store, however many threads there
 * are. A *seat* is the right to refill one share; a thread without one works in those of others.
 *
 * 1. A thread *takes* a piece from either end of a share, by compare-and-swap.
 * 2. A thread whose share is spent *steals* the back half of another, or an untouched one whole,
 *    and refills its own with that.
 * 3. Helpers add the units that they have run to a *tally*. The loop is over when the tallies and
 *    the owner's units make up the range. So nobody waits for a thread that never came. Tallies
 *    only grow, so the owner may read them one by one: a sum that is complete has seen each one's
 *    last value.
 *
 * The loop cannot end while a helper holds units that it has not yet counted: they *pin* it. Only
 * then may the helper read the job. Otherwise it may be many loops late, and a later loop's share
 * looks untouched to it. Two rules keep it from taking that share:
 *
 * 4. After reading a share with another tag it reads the edition again, and gives up if that has
 *    changed. A later loop's tag is written after that loop's edition.
 * 5. It swaps from the word that it read. If the loop has ended since, each of its shares has been
 *    touched, and the swap fails.
 *
 * Tags come round. As with any tagged word, a thread could be misled if it stood still for millions
 * of loops and then woke during the one in 16 million that has the tag it expects.
 */
#ifndef FILCH_QUEUE_SHARES_H
#define FILCH_QUEUE_SHARES_H

#include <filch/impl/fork_stack.h>

#include "base/atomics.h"
#include "policy/batching.h"

/* A model checker sets this lower. */
#ifndef SHARE_TAGS
#define SHARE_TAGS ((1 << 24) - 1)
#endif

enum { MOST_TALLIES = 16 };
enum { UNIT_BITS = 20, MOST_UNITS = (1 << UNIT_BITS) - 1, MOST_SHARES = 1024 };

struct seat {
    alignas(CACHE_LINE) _Atomic(uint64_t) share;
    _Atomic(bool) is_taken; /* seat 0 is always the owner's */
    /* While its helper is at work, this looks like a fork that the helper has stolen. */
    filch_impl_slot visit;
};

/* Zeroed, and with zeroed seats, it has no work. */
struct shares {
    alignas(CACHE_LINE) struct seat *seats;
    unsigned seat_count;

    struct tally {
        alignas(CACHE_LINE) _Atomic(uint64_t) finished; /* in all loops: time above, units below */
    } tallies[MOST_TALLIES];

    /* The owner's: the units in the tallies when the loop ends, and the time when the last did. */
    alignas(CACHE_LINE) uint32_t expected;
    uint32_t time_before;
    uint64_t loops;

    /* The line that helpers watch. */
    alignas(CACHE_LINE) _Atomic(uint64_t) edition;
    alignas(sizeof(uint64_t)) unsigned char job[2 * (size_t)CACHE_LINE - sizeof(uint64_t)];
};

/* Its lowest four bits are the owner's flags. */
typedef uint64_t edition;

static inline unsigned edition_shares(edition loop)
{
    return (unsigned)(loop >> 8) % (1U << 12);
}

static inline uint32_t edition_units(edition loop)
{
    return (uint32_t)(loop >> UNIT_BITS) & MOST_UNITS;
}

static inline edition shares_edition(const struct shares *shares)
{
    /* Pairs with the release in shares_open. */
    return atomic_load_explicit(&shares->edition, memory_order_acquire);
}

static inline unsigned shares_tallies(const struct shares *shares)
{
    unsigned wanted = (shares->seat_count + SEATS_PER_TALLY - 1) / SEATS_PER_TALLY;
    return wanted < MOST_TALLIES ? wanted : MOST_TALLIES;
}

struct unit_range {
    uint32_t lo, hi;
};

/* For the owner. */

/* The last loop must be over. There are at least as many units, and seats, as shares. The first
 * share gets a `lead` of so many sixteenths of a share before the rest is divided. */
edition shares_open(struct shares *shares, uint32_t units, unsigned count, unsigned lead,
                    uint8_t flags);

static inline void shares_count_own(struct shares *shares, uint32_t units)
{
    shares->expected -= units;
}

static inline uint64_t shares_total(const struct shares *shares)
{
    uint64_t total = 0;
    for (unsigned i = 0, count = shares_tallies(shares); i < count; i++)
        /* Pairs with the release in shares_count. */
        total += atomic_load_explicit(&shares->tallies[i].finished, memory_order_acquire);
    return total;
}

static inline bool shares_are_finished(const struct shares *shares)
{
    return (uint32_t)shares_total(shares) == shares->expected;
}

/* Once after each loop: about how long its helpers worked in all, modulo four seconds. */
static inline uint32_t shares_helpers_time(struct shares *shares)
{
    uint32_t before = shares->time_before;
    shares->time_before = (uint32_t)(shares_total(shares) >> 32);
    return shares->time_before - before;
}

/* For anyone. Each finds nothing once the loop is over. */

bool share_has_units(const struct shares *shares, edition loop, unsigned share);
bool shares_have_units(const struct shares *shares, edition loop);

enum { TAG_SHIFT = 2 * UNIT_BITS };

/* The short way of share_take, for the first unit of a share that has been touched. False says only
 * that the long way is needed. */
static inline bool share_take_first_unit(struct shares *shares, edition loop, unsigned share,
                                         uint32_t *unit)
{
    _Atomic(uint64_t) *word = &shares->seats[share].share;
    uint64_t seen = atomic_load_explicit(word, memory_order_relaxed);
    *unit = (uint32_t)(seen >> UNIT_BITS) & MOST_UNITS;
    /* The caller holds units of the loop, and a swap passes on the release of the tag (step 4). */
    return !((seen ^ loop) >> TAG_SHIFT) && *unit < (seen & MOST_UNITS) &&
           atomic_compare_exchange_strong_explicit(word, &seen, seen + (UINT64_C(1) << UNIT_BITS),
                                                   memory_order_relaxed, memory_order_relaxed);
}

/* How much to take: half of what is left, within these bounds, and no tiny rest is left behind. */
struct bite {
    uint32_t least, most;
    bool from_back;
};

bool share_take(struct shares *shares, edition loop, unsigned share, const struct bite *bite,
                struct unit_range *piece);

enum theft { THEFT_NONE, THEFT_ONE_UNIT, THEFT_REFILLED };

/* For the thread in `seat`, which has found its own share spent. It takes one unit of what it
 * steals: the last if that is `middle` or above, or else the first. If it refills its share with
 * more, others may have missed those on their way. */
enum theft share_steal(struct shares *shares, edition loop, unsigned victim, unsigned seat,
                       uint32_t middle, struct unit_range *piece);

/* For helpers. */

bool seat_take(struct seat *seat);
void seat_leave(struct seat *seat);

/* Any number will do for `seat`. It ends with a full fence. */
static inline void shares_count(struct shares *shares, unsigned seat, uint32_t units, uint32_t time)
{
    struct tally *tally = &shares->tallies[seat / SEATS_PER_TALLY % shares_tallies(shares)];
    /* Publishes the work; pairs with the acquire in shares_total. */
    atomic_fetch_add_explicit(&tally->finished, (uint64_t)time << 32 | units, memory_order_release);
    fence_after_rmw();
}

#endif
