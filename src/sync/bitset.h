/* Bitset: a set of small numbers that any thread changes and walks, at a cost that follows its
 * members and not the largest that it ever had.
 *
 * A summary has a bit for each word of members. Adding sets the member's bit and then the
 * summary's. Only bitset_tidy clears a summary bit: it then looks at the word again, after a fence,
 * and puts the bit back if a member has arrived. A walk in that instant misses the member, so
 * bitset_tidy then returns true, and its caller must make up for that walk. The first word is
 * always walked, and has no such instant.
 */
#ifndef FILCH_SYNC_BITSET_H
#define FILCH_SYNC_BITSET_H

#include "base/atomics.h"

enum { BITSET_CAPACITY = 64 * 1024 };

/* Zeroed, it is empty. */
struct bitset {
    alignas(CACHE_LINE) _Atomic(unsigned) summaries_used;
    _Atomic(uint64_t) words[BITSET_CAPACITY / 64];
    _Atomic(uint64_t) summaries[BITSET_CAPACITY / 64 / 64];
};

static inline bool bitset_has(const struct bitset *set, unsigned member)
{
    return atomic_load_explicit(&set->words[member / 64], memory_order_relaxed) >> member % 64 & 1;
}

/* It ends with a full fence. */
void bitset_add(struct bitset *set, unsigned member);
/* Likewise. False if it was no member. */
bool bitset_remove(struct bitset *set, unsigned member);
/* Call after removing `member`, to spare walks its word. True if a walk may have missed one of the
 * 64 numbers in that word meanwhile. */
bool bitset_tidy(struct bitset *set, unsigned member);

int bitset_next_beyond_first_word(const struct bitset *set, unsigned from);

/* The lowest member that is at least `from`; negative if there is none. */
static inline int bitset_next(const struct bitset *set, unsigned from)
{
    /* Pairs with the release in bitset_remove. */
    uint64_t bits =
        from < 64 ? atomic_load_explicit(&set->words[0], memory_order_acquire) >> from : 0;
    if (bits)
        return (int)from + __builtin_ctzll(bits);
    return likely(!atomic_load_explicit(&set->summaries_used, memory_order_relaxed))
               ? -1
               : bitset_next_beyond_first_word(set, from < 64 ? 64 : from);
}

#endif
