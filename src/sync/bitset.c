#include "sync/bitset.h"

static uint64_t bit_of(unsigned number)
{
    return UINT64_C(1) << number % 64;
}

static void summarise(struct bitset *set, unsigned word)
{
    unsigned used = atomic_load_explicit(&set->summaries_used, memory_order_relaxed);
    while (used <= word / 64 &&
           !atomic_compare_exchange_weak_explicit(&set->summaries_used, &used, word / 64 + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    if (!(atomic_load_explicit(&set->summaries[word / 64], memory_order_relaxed) & bit_of(word)))
        atomic_fetch_or_explicit(&set->summaries[word / 64], bit_of(word), memory_order_relaxed);
    /* Orders the summary before whatever the caller looks at next. */
    fence_full();
}

void bitset_add(struct bitset *set, unsigned member)
{
    /* Publishes what the member stands for; pairs with the acquires in the walks. */
    atomic_fetch_or_explicit(&set->words[member / 64], bit_of(member), memory_order_release);
    /* Orders the member before the summary; pairs with the fence in bitset_tidy. */
    fence_after_rmw();
    if (member >= 64)
        summarise(set, member / 64);
}

bool bitset_remove(struct bitset *set, unsigned member)
{
    /* Publishes what was done before the removal; pairs with the acquires in the walks. */
    uint64_t before =
        atomic_fetch_and_explicit(&set->words[member / 64], ~bit_of(member), memory_order_release);
    /* Orders the removal before whatever the caller looks at next. */
    fence_after_rmw();
    return (before & bit_of(member)) != 0;
}

bool bitset_tidy(struct bitset *set, unsigned member)
{
    unsigned word = member / 64;
    if (word == 0 || atomic_load_explicit(&set->words[word], memory_order_relaxed))
        return false;
    atomic_fetch_and_explicit(&set->summaries[word / 64], ~bit_of(word), memory_order_relaxed);
    /* Orders the summary before the members; pairs with the fence in bitset_add. */
    fence_after_rmw();
    if (!atomic_load_explicit(&set->words[word], memory_order_relaxed))
        return false;
    summarise(set, word);
    return true;
}

int bitset_next_beyond_first_word(const struct bitset *set, unsigned from)
{
    unsigned used = atomic_load_explicit(&set->summaries_used, memory_order_relaxed);
    for (unsigned word = from / 64; word / 64 < used;) {
        uint64_t words =
            atomic_load_explicit(&set->summaries[word / 64], memory_order_relaxed) >> word % 64;
        if (!words) {
            word = (word | 63) + 1;
            continue;
        }
        word += (unsigned)__builtin_ctzll(words);
        /* Pairs with the releases in bitset_add and bitset_remove. */
        uint64_t bits = atomic_load_explicit(&set->words[word], memory_order_acquire);
        if (word == from / 64)
            bits &= ~(bit_of(from) - 1);
        if (bits)
            return 64 * (int)word + __builtin_ctzll(bits);
        word++;
    }
    return -1;
}
