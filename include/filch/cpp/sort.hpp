/** @file
 * Sorting for C++.
 *
 * Trivially copyable elements in an array or vector are sorted where they lie. For others, an array
 * of their positions is sorted, and then one thread moves them into place. If the comparison throws
 * or the calling task is cancelled, the range keeps its elements, in some order, and the call
 * throws as those of filch/cpp/loops.hpp do.
 */
#ifndef FILCH_CPP_SORT_HPP
#define FILCH_CPP_SORT_HPP

#include <filch/cpp/loops.hpp>
#include <filch/sort.h>

#include <iterator>
#include <numeric>
#include <vector>

/* NOLINTBEGIN(performance-unnecessary-value-param): iterators go by value, as in std::sort. */
namespace filch {

/** @cond */
namespace impl {

template <class T, class Less>
struct byte_sort {
    Less &less;
    first_exception thrown;

    static bool asking_less(const void *a, const void *b, const filch_impl_order *order)
    {
        auto &self = *static_cast<byte_sort *>(order->ctx);
        return bool(self.less(*static_cast<const T *>(a), *static_cast<const T *>(b)));
    }

    static bool tied_less(const void *, const void *, const filch_impl_order *) { return false; }

    FILCH_IMPL_SORT_KERNELS(asking, sizeof(T), asking_less)
    FILCH_IMPL_SORT_KERNELS(tied, sizeof(T), tied_less)

    /* After an exception all elements count as equal, which ends the sort quickly. The kernel that
     * threw starts over that way: it has only permuted its input, or written elsewhere. Guarding
     * each comparison instead would put a branch in the kernels. */
    template <auto Asking, auto Tied, class Result, class... Args>
    static Result guarded(Args... args) noexcept
    {
        const filch_impl_order *order = std::get<sizeof...(Args) - 1>(std::tie(args...));
        std::optional<value_of<Result>> result;
        static_cast<byte_sort *>(order->ctx)->thrown.guard_step([&] {
            result = impl::evaluate([&] { return Asking(args...); });
        });
        return result ? static_cast<Result>(*result) : Tied(args...);
    }

    static void run(filch_pool *pool, T *base, std::size_t count, Less &less,
                    const filch_sort_options &options)
    {
        static constexpr filch_impl_sort_kernels kernels = {
            guarded<asking_less, tied_less>, guarded<asking_in_order, tied_in_order>,
            guarded<asking_partition, tied_partition>, guarded<asking_exchange, tied_exchange>,
            guarded<asking_merge, tied_merge>};
        byte_sort shared{less, {}};
        shared.thrown.conclude(filch_impl_v1_sort(
            pool, base, count, &kernels, {sizeof(T), &shared, nullptr}, &options, sizeof options));
    }
};

template <class Iterator, class T = typename std::iterator_traits<Iterator>::value_type>
constexpr bool sorts_as_bytes()
{
    if constexpr (!std::is_trivially_copyable_v<T> || alignof(T) > alignof(std::max_align_t))
        return false;
    else
        return std::is_pointer_v<Iterator> ||
               (std::is_same_v<Iterator, typename std::vector<T>::iterator> &&
                !std::is_same_v<T, bool>);
}

/* Moves the element at source[i] to i, one cycle at a time. */
template <class Iterator, class Position>
void permute(Iterator first, std::vector<Position> &source)
{
    auto take_source = [&](Position at) { return std::exchange(source[std::size_t(at)], at); };
    for (Position start = 0; start < Position(source.size()); start++) {
        Position hole = start, from = take_source(start);
        if (from == start)
            continue;
        typename std::iterator_traits<Iterator>::value_type lifted = std::move(first[start]);
        for (; from != start; hole = from, from = take_source(from))
            first[hole] = std::move(first[from]);
        first[hole] = std::move(lifted);
    }
}

template <class Iterator, class Less>
void sort(filch_pool *pool, Iterator first, Iterator last, Less &less, bool stable,
          const loop_options &given)
{
    using traits = std::iterator_traits<Iterator>;
    auto options = native_common<filch_sort_options>(given);
    options.stable = stable;
    options.cancellable = true;
    if (last < first)
        throw_error(-EINVAL);
    auto count = std::size_t(last - first);
    if (count == 0)
        return;
    if constexpr (sorts_as_bytes<Iterator>()) {
        byte_sort<typename traits::value_type, Less>::run(pool, std::addressof(*first), count, less,
                                                          options);
    } else {
        using position = typename traits::difference_type;
        std::vector<position> order(count);
        std::iota(order.begin(), order.end(), position(0));
        auto by_element = [first, &less](position a, position b) {
            return less(first[a], first[b]);
        };
        byte_sort<position, decltype(by_element)>::run(pool, order.data(), count, by_element,
                                                       options);
        impl::permute(first, order);
    }
}

} // namespace impl
/** @endcond */

/** Sorts as `std::sort` would, with filch_sort(). The threads share the one `less`. */
template <class Iterator, class Less = std::less<>>
void parallel_sort(pool &in, Iterator first, Iterator last, Less less = {},
                   const loop_options &options = {})
{
    impl::sort(in.native_handle(), first, last, less, false, options);
}

/** The same, without a pool. */
template <class Iterator, class Less = std::less<>>
void parallel_sort(Iterator first, Iterator last, Less less = {}, const loop_options &options = {})
{
    impl::sort(nullptr, first, last, less, false, options);
}

/** Sorts as `std::stable_sort` would, with filch_stable_sort(). */
template <class Iterator, class Less = std::less<>>
void parallel_stable_sort(pool &in, Iterator first, Iterator last, Less less = {},
                          const loop_options &options = {})
{
    impl::sort(in.native_handle(), first, last, less, true, options);
}

/** The same, without a pool. */
template <class Iterator, class Less = std::less<>>
void parallel_stable_sort(Iterator first, Iterator last, Less less = {},
                          const loop_options &options = {})
{
    impl::sort(nullptr, first, last, less, true, options);
}

} // namespace filch
/* NOLINTEND(performance-unnecessary-value-param) */

#endif
