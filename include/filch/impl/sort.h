/* The inner loops of sorting, compiled once per element size and comparison. Not for direct use.
 * src/parallel/ has the algorithms that call them.
 *
 * Each loop is bounded by counts alone and only permutes, so a comparison that lies is harmless.
 * For small elements none of them branches on a comparison.
 */
#ifndef FILCH_IMPL_SORT_H
#define FILCH_IMPL_SORT_H

#include <filch/impl/typed.h>

/* Larger elements cost more to move than a mispredicted branch does. */
#define FILCH_IMPL_SMALL_ELEMENT 32

typedef struct {
    size_t size;
    void *ctx;
    int (*compare)(const void *a, const void *b, void *ctx); /* NULL in a typed sort */
} filch_impl_order;

typedef bool (*filch_impl_less)(const void *a, const void *b, const filch_impl_order *order);

typedef struct {
    filch_impl_less less;
    bool (*in_order)(const char *base, size_t count, bool descending, const filch_impl_order *);
    size_t (*partition)(char *base, size_t count, const char *pivot, bool or_equal,
                        const filch_impl_order *);
    void (*exchange)(char *base, const uint8_t *pairs, size_t count, const filch_impl_order *);
    void (*merge)(const char *a, size_t a_count, const char *b, size_t b_count, char *out,
                  const filch_impl_order *);
} filch_impl_sort_kernels;

/* Swaps `size` bytes, at most eight, if `mask` is all ones. */
FILCH_IMPL_INLINE void filch_impl_swap_word(char *a, char *b, size_t size, uint64_t mask)
{
    uint64_t x = 0, y = 0;
    __builtin_memcpy(&x, a, size);
    __builtin_memcpy(&y, b, size);
    uint64_t difference = (x ^ y) & mask;
    x ^= difference;
    y ^= difference;
    __builtin_memcpy(a, &x, size);
    __builtin_memcpy(b, &y, size);
}

FILCH_IMPL_INLINE void filch_impl_swap_if(bool wanted, char *a, char *b, size_t size)
{
    uint64_t mask = 0 - (uint64_t)wanted;
    for (; size >= 8; size -= 8, a += 8, b += 8)
        filch_impl_swap_word(a, b, 8, mask);
    if (size >= 4) {
        filch_impl_swap_word(a, b, 4, mask);
        size -= 4, a += 4, b += 4;
    }
    for (; size > 0; size--)
        filch_impl_swap_word(a++, b++, 1, mask);
}

/* Whether no element goes before the one ahead of it or, for `descending`, each does. */
FILCH_IMPL_INLINE bool filch_impl_in_order(const char *base, size_t count, bool descending,
                                           filch_impl_order order, filch_impl_less less)
{
    _Pragma("GCC unroll 4") for (size_t i = 1; i < count; i++, base += order.size)
    {
        if (less(base + order.size, base, &order) != descending)
            return false;
    }
    return true;
}

/* Moves to the front the elements that go before `pivot`, which lies elsewhere, and counts them. */
FILCH_IMPL_INLINE size_t filch_impl_partition(char *base, size_t count, const char *pivot,
                                              bool or_equal, filch_impl_order order,
                                              filch_impl_less less)
{
    size_t size = order.size, front = 0;
    _Pragma("GCC unroll 2") for (char *at = base; count > 0; count--, at += size)
    {
        bool before = or_equal ? !less(pivot, at, &order) : less(at, pivot, &order);
        if (size <= FILCH_IMPL_SMALL_ELEMENT || before)
            filch_impl_swap_if(true, base + front * size, at, size);
        front += before;
    }
    return front;
}

/* Runs a sorting network: puts each of `count` pairs of positions in order. */
FILCH_IMPL_INLINE void filch_impl_exchange(char *base, const uint8_t *pairs, size_t count,
                                           filch_impl_order order, filch_impl_less less)
{
    for (; count > 0; count--, pairs += 2) {
        char *a = base + pairs[0] * order.size, *b = base + pairs[1] * order.size;
        bool reversed = less(b, a, &order);
        if (order.size <= FILCH_IMPL_SMALL_ELEMENT || reversed)
            filch_impl_swap_if(reversed, a, b, order.size);
    }
}

/* Merges two runs into `out`; of equal elements, those of `a` come first. */
FILCH_IMPL_INLINE void filch_impl_merge(const char *a, size_t a_count, const char *b,
                                        size_t b_count, char *out, filch_impl_order order,
                                        filch_impl_less less)
{
    size_t size = order.size;
    const char *a_end = a + a_count * size, *b_end = b + b_count * size;
    char *out_end = out + (a_count + b_count) * size;
    /* From both ends at once, since each step waits for the one before, while they cannot meet. */
    for (size_t steps;
         (steps = (size_t)(a_end - a < b_end - b ? a_end - a : b_end - b) / size / 2) > 0;) {
        for (; steps > 0; steps--, out += size) {
            size_t from_b = less(b, a, &order),
                   last_from_a = less(b_end - size, a_end - size, &order);
            out_end -= size;
            __builtin_memcpy(out, from_b ? b : a, size);
            __builtin_memcpy(out_end, (last_from_a ? a_end : b_end) - size, size);
            a += (1 - from_b) * size;
            b += from_b * size;
            a_end -= last_from_a * size;
            b_end -= (1 - last_from_a) * size;
        }
    }
    for (; a != a_end && b != b_end; out += size) {
        size_t from_b = less(b, a, &order);
        __builtin_memcpy(out, from_b ? b : a, size);
        a += (1 - from_b) * size;
        b += from_b * size;
    }
    __builtin_memcpy(out, a, (size_t)(a_end - a));
    __builtin_memcpy(out + (a_end - a), b, (size_t)(b_end - b));
}

/* A copy that stores cannot alias, with a size that the compiler may know. */
FILCH_IMPL_INLINE filch_impl_order filch_impl_order_of(const filch_impl_order *order, size_t size)
{
    filch_impl_order copy = {size ? size : order->size, order->ctx, order->compare};
    return copy;
}

/* clang-format off */
/* Defines the kernels for a filch_impl_less and an element size, 0 for any, as static functions of
 * a file or a class. FILCH_IMPL_SORT_TABLE initialises their table. */
#define FILCH_IMPL_SORT_KERNELS(prefix, size, less)                                                \
    static bool prefix##_in_order(const char *base, size_t count, bool descending,                 \
                                  const filch_impl_order *order)                                   \
    {                                                                                              \
        filch_impl_order own = filch_impl_order_of(order, size);                                   \
        return descending ? filch_impl_in_order(base, count, true, own, less)                      \
                          : filch_impl_in_order(base, count, false, own, less);                    \
    }                                                                                              \
    static size_t prefix##_partition(char *base, size_t count, const char *pivot, bool or_equal,   \
                                     const filch_impl_order *order)                                \
    {                                                                                              \
        filch_impl_order own = filch_impl_order_of(order, size);                                   \
        return or_equal ? filch_impl_partition(base, count, pivot, true, own, less)                \
                        : filch_impl_partition(base, count, pivot, false, own, less);              \
    }                                                                                              \
    static void prefix##_exchange(char *base, const uint8_t *pairs, size_t count,                  \
                                  const filch_impl_order *order)                                   \
    {                                                                                              \
        filch_impl_exchange(base, pairs, count, filch_impl_order_of(order, size), less);           \
    }                                                                                              \
    static void prefix##_merge(const char *a, size_t a_count, const char *b, size_t b_count,       \
                               char *out, const filch_impl_order *order)                           \
    {                                                                                              \
        filch_impl_merge(a, a_count, b, b_count, out, filch_impl_order_of(order, size), less);     \
    }
#define FILCH_IMPL_SORT_TABLE(prefix, less)                                                        \
    {less, prefix##_in_order, prefix##_partition, prefix##_exchange, prefix##_merge}

/* NOLINTBEGIN(bugprone-macro-parentheses): types cannot take parentheses. */
#define FILCH_IMPL_DEFINE_SORT(name, type, less)                                                   \
    typedef type filch_element_of_##name;                                                          \
    static inline bool filch_less_of_##name(const void *filch_a_, const void *filch_b_,            \
                                            const filch_impl_order *filch_order_)                  \
    {                                                                                              \
        (void)filch_order_;                                                                        \
        return less(((const filch_element_of_##name *)filch_a_),                                   \
                    ((const filch_element_of_##name *)filch_b_), filch_order_->ctx);               \
    }                                                                                              \
    FILCH_IMPL_SORT_KERNELS(filch_kernel_of_##name, sizeof(filch_element_of_##name),               \
                            filch_less_of_##name)                                                  \
    static inline __attribute__((unused)) int name(filch_pool *filch_pool_,                        \
        filch_element_of_##name *filch_base_, size_t filch_count_, void *filch_ctx_,               \
        const filch_sort_options *filch_options_)                                                  \
    {                                                                                              \
        static const filch_impl_sort_kernels filch_kernels_ =                                      \
            FILCH_IMPL_SORT_TABLE(filch_kernel_of_##name, filch_less_of_##name);                   \
        filch_impl_order filch_order_ = {sizeof *filch_base_, filch_ctx_, NULL};                   \
        return filch_impl_v1_sort(filch_pool_, filch_base_, filch_count_, &filch_kernels_,         \
                                  filch_order_, filch_options_, sizeof *filch_options_);           \
    }                                                                                              \
    FILCH_IMPL_STATIC_ASSERT(FILCH_IMPL_IS_BYTES(filch_element_of_##name),                         \
                             "filch: sort " #name " needs a trivially copyable type")
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
