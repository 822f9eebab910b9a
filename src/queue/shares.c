#include "queue/shares.h"

#include "policy/pieces.h"

static inline uint64_t pack(edition loop, struct unit_range span)
{
    return loop >> TAG_SHIFT << TAG_SHIFT | (uint64_t)span.lo << UNIT_BITS | span.hi;
}

/* A share that is out of use must not meet its old tag again. Each gets the tag 0, which no loop
 * has, in a word that is empty and unlike the last such. */
static void retire_tags(struct shares *shares)
{
    uint32_t round = shares->loops / (SHARE_TAGS / 2) & MOST_UNITS;
    atomic_store_explicit(&shares->edition, 0, memory_order_relaxed);
    for (unsigned i = 0; i < shares->seat_count; i++)
        /* As in cut. */
        atomic_store_explicit(&shares->seats[i].share, pack(0, (struct unit_range){round, 0}),
                              memory_order_release);
}

edition shares_open(struct shares *shares, uint32_t units, unsigned count, unsigned lead,
                    uint8_t flags)
{
    assert(count > 0 && count <= units && units <= MOST_UNITS && count <= shares->seat_count);
    assert(lead < 16 && flags < 16 && (!lead || units / count >= 4));
    if (unlikely(++shares->loops % (SHARE_TAGS / 2) == 0))
        retire_tags(shares);
    uint64_t tag = 1 + shares->loops % SHARE_TAGS;
    edition loop = tag << TAG_SHIFT | (uint64_t)units << UNIT_BITS | count << 8 | lead << 4 | flags;
    shares->expected += units;
    /* Publishes the job; pairs with the acquire in shares_edition. */
    atomic_store_explicit(&shares->edition, loop, memory_order_release);
    return loop;
}

static inline uint32_t share_start(edition loop, unsigned share)
{
    uint32_t units = edition_units(loop), count = edition_shares(loop);
    if (share == 0 || share == count)
        return share ? units : 0;
    uint32_t lead = units / count * (uint32_t)(loop >> 4 & 15) / 16, rest = units - lead;
    return piece_edge(lead + rest * share / count, rest / count);
}

struct view {
    uint64_t word;
    struct unit_range span;
    bool is_untouched;
};

/* False if the share has no units in that loop. */
static inline bool view(const struct shares *shares, edition loop, unsigned share,
                        struct view *seen)
{
    /* Keeps the share before the edition (step 4); pairs with the release in cut. */
    uint64_t word = atomic_load_explicit(&shares->seats[share].share, memory_order_acquire);
    seen->word = word;
    seen->is_untouched = (word ^ loop) >> TAG_SHIFT;
    if (!seen->is_untouched) {
        seen->span =
            (struct unit_range){(uint32_t)(word >> UNIT_BITS) & MOST_UNITS, word & MOST_UNITS};
        return seen->span.lo < seen->span.hi;
    }
    if (share >= edition_shares(loop) ||
        atomic_load_explicit(&shares->edition, memory_order_relaxed) != loop)
        return false;
    seen->span = (struct unit_range){share_start(loop, share), share_start(loop, share + 1)};
    return true;
}

static inline bool cut(struct shares *shares, edition loop, unsigned share, struct view seen,
                       struct unit_range rest)
{
    /* Keeps the edition before the tag (step 4); pairs with the acquire in view. */
    return atomic_compare_exchange_strong_explicit(&shares->seats[share].share, &seen.word,
                                                   pack(loop, rest), memory_order_release,
                                                   memory_order_relaxed);
}

bool share_has_units(const struct shares *shares, edition loop, unsigned share)
{
    return view(shares, loop, share, &(struct view){});
}

bool shares_have_units(const struct shares *shares, edition loop)
{
    for (unsigned share = 0; share < shares->seat_count; share++)
        if (share_has_units(shares, loop, share))
            return true;
    return false;
}

/* Moves about that many units from one end of `*rest` into the result. */
static inline struct unit_range split(struct unit_range *rest, uint32_t units, bool from_back)
{
    struct unit_range piece = *rest;
    if (units == rest->hi - rest->lo)
        rest->lo = rest->hi;
    else if (from_back)
        piece.lo = rest->hi =
            piece_edge(rest->hi - units + (units >= 2 * VECTOR ? VECTOR - 1 : 0), units);
    else
        piece.hi = rest->lo = piece_edge(rest->lo + units, units);
    return piece;
}

bool share_take(struct shares *shares, edition loop, unsigned share, const struct bite *bite,
                struct unit_range *piece)
{
    for (struct view seen; view(shares, loop, share, &seen);) {
        struct unit_range rest = seen.span;
        *piece =
            split(&rest, piece_within(rest.hi - rest.lo, bite->least, bite->most), bite->from_back);
        if (cut(shares, loop, share, seen, rest))
            return true;
    }
    return false;
}

enum theft share_steal(struct shares *shares, edition loop, unsigned victim, unsigned seat,
                       uint32_t middle, struct unit_range *piece)
{
    for (struct view seen; view(shares, loop, victim, &seen);) {
        struct unit_range loot = seen.span;
        struct unit_range kept =
            split(&loot, seen.is_untouched ? 0 : (loot.hi - loot.lo) / 2, false);
        if (!cut(shares, loop, victim, seen, kept))
            continue;
        *piece = split(&loot, 1, loot.hi > middle);
        if (loot.lo == loot.hi)
            return THEFT_ONE_UNIT;
        /* As in cut. */
        atomic_store_explicit(&shares->seats[seat].share, pack(loop, loot), memory_order_release);
        return THEFT_REFILLED;
    }
    return THEFT_NONE;
}

bool seat_take(struct seat *seat)
{
    /* Acquires what was done in the seat before; pairs with the release in seat_leave. */
    return !atomic_load_explicit(&seat->is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&seat->is_taken, true, memory_order_acquire);
}

void seat_leave(struct seat *seat)
{
    /* Pairs with the acquire in seat_take. */
    atomic_store_explicit(&seat->is_taken, false, memory_order_release);
}
