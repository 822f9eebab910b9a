/** @file
 * Parallel loops and reductions for C++.
 *
 * Indices are of any integer type, and a range whose end is not past its begin is empty; a
 * negative begin with an unsigned end throws `std::errc::invalid_argument`. Without a pool, a call
 * uses that of the calling task, or else the default pool. After an exception no more ranges start,
 * and the first one caught is thrown when all have ended. If the calling task is cancelled, or an
 * exception stops a loop around it, the call stops early and throws
 * `std::errc::operation_canceled`.
 */
#ifndef FILCH_CPP_LOOPS_HPP
#define FILCH_CPP_LOOPS_HPP

#include <filch/cpp/group.hpp>
#include <filch/loop.h>
#include <filch/reduce.h>

#include <iterator>
#include <vector>

namespace filch {

/** Options of a loop, reduction, sort or run of a graph; filch_for_options describes them. */
struct loop_options {
    std::size_t grain = 0;         /**< Indices per range. A sort or graph has none. */
    const char *name = nullptr;    /**< For dumps and traces; not copied. */
    filch::group *group = nullptr; /**< Stop, and throw, when this group does. */
};

/** @cond */
namespace impl {

/* The options that every algorithm has. */
template <class Native>
Native native_common(const loop_options &options)
{
    Native made{};
    made.name = options.name;
    if (options.group && !(made.group = options.group->native_handle()))
        throw_error(-ESHUTDOWN);
    return made;
}

template <class Native>
Native native_ranged(const loop_options &options)
{
    auto made = native_common<Native>(options);
    made.grain = options.grain;
    made.cancellable = true;
    return made;
}

/* Maps the library's offsets, which start at 0, to the caller's indices. */
template <class Index>
struct indices {
    static_assert(std::is_integral_v<Index>, "filch: the bounds of a loop must be integers");
    using bits = std::make_unsigned_t<Index>;

    Index begin, end;

    Index operator[](std::size_t offset) const { return Index(bits(begin) + offset); }

    std::size_t count() const
    {
        bits length = begin < end ? bits(bits(end) - bits(begin)) : bits(0);
        if (std::size_t(length) != length)
            throw_error(-EINVAL);
        return std::size_t(length);
    }
};

template <class Begin, class End>
auto indices_of(Begin begin, End end)
{
    using index = std::common_type_t<Begin, End>;
    if constexpr (std::is_unsigned_v<index> && std::is_signed_v<Begin>) {
        if (begin < 0)
            throw_error(-EINVAL);
    } else if constexpr (std::is_unsigned_v<index> && std::is_signed_v<End>) {
        end = end < 0 ? End(0) : end;
    }
    return indices<index>{index(begin), index(end)};
}

template <class Index, class Body>
void parallel_for(filch_pool *pool, indices<Index> range, Body &body, const loop_options &options)
{
    struct loop {
        indices<Index> range;
        Body &body;
        first_exception thrown;
    } shared{range, body, {}};

    filch_range_fn run = [](void *ctx, std::size_t lo, std::size_t hi) noexcept {
        auto &self = *static_cast<loop *>(ctx);
        self.thrown.guard_step([&, first = self.range[lo], last = self.range[hi]] {
            if constexpr (std::is_invocable_v<Body &, Index, Index>)
                self.body(first, last);
            else
                for (Index i = first; i < last; ++i)
                    self.body(i);
        });
    };
    auto chosen = native_ranged<filch_for_options>(options);
    shared.thrown.conclude(filch_for_with(pool, 0, range.count(), run, &shared, &chosen));
}

template <class Iterator, class End, class = void>
inline constexpr bool is_indexable = false;
template <class Iterator, class End>
inline constexpr bool
    is_indexable<Iterator, End,
                 std::void_t<decltype(std::declval<Iterator>() +
                                      (std::declval<End>() - std::declval<Iterator>()))>> = true;

template <class Iterator>
constexpr bool is_multipass()
{
#ifdef __cpp_lib_ranges
    if (std::forward_iterator<Iterator>)
        return true;
#endif
    return !std::is_same_v<typename std::iterator_traits<Iterator>::iterator_category,
                           std::input_iterator_tag>;
}

template <class Range, class Body>
void parallel_for_each(filch_pool *pool, Range &range, Body &body, const loop_options &options)
{
    using std::begin, std::end;
    auto first = begin(range);
    auto last = end(range);
    using iterator = decltype(first);
    if constexpr (is_indexable<iterator, decltype(last)>) {
        using offset = decltype(last - first);
        auto visit = [&](std::size_t lo, std::size_t hi) {
            for (iterator at = first + offset(lo); lo < hi; ++lo, ++at)
                body(*at);
        };
        impl::parallel_for(pool, indices<std::size_t>{0, std::size_t(last - first)}, visit,
                           options);
    } else {
        static_assert(is_multipass<iterator>(), "filch: the range can be read only once");
        std::vector<iterator> places;
        for (; first != last; ++first)
            places.push_back(first);
        auto visit = [&](const iterator &at) { body(*at); };
        impl::parallel_for_each(pool, places, visit, options);
    }
}

template <class Index, class T, class Fold, class Combine>
struct reduction {
    using value = std::optional<T>; /* empty if making it threw */

    indices<Index> range;
    Fold &fold;
    Combine &combine;
    first_exception thrown;

    T fold_range(Index first, Index last, T sum)
    {
        if constexpr (std::is_invocable_v<Fold &, Index, Index, T>) {
            return fold(first, last, std::move(sum));
        } else {
            for (Index i = first; i < last; ++i)
                sum = combine(std::move(sum), fold(i));
            return sum;
        }
    }

    static void on_fold(void *ctx, void *raw, std::size_t lo, std::size_t hi) noexcept
    {
        auto &self = *static_cast<reduction *>(ctx);
        if (value &sum = *static_cast<value *>(raw))
            self.thrown.guard_step(
                [&] { *sum = self.fold_range(self.range[lo], self.range[hi], std::move(*sum)); });
    }

    static void on_combine(void *ctx, void *raw_left, const void *raw_right) noexcept
    {
        auto &self = *static_cast<reduction *>(ctx);
        value &left = *static_cast<value *>(raw_left);
        value &right = *static_cast<value *>(const_cast<void *>(raw_right)); /* dropped next */
        if (left && right) /* no step, since the library may combine after the algorithm's run */
            self.thrown.guard([&] { *left = self.combine(std::move(*left), std::move(*right)); });
    }

    static void on_copy(void *ctx, void *to, const void *from) noexcept
    {
        auto copy = [&] { new (to) value(*static_cast<const value *>(from)); };
        if (!static_cast<reduction *>(ctx)->thrown.guard(copy))
            new (to) value;
    }

    static void on_drop(void *, void *raw) noexcept { static_cast<value *>(raw)->~value(); }
};

template <class Index, class T, class Fold, class Combine>
T parallel_reduce(filch_pool *pool, indices<Index> range, T identity, Fold &fold, Combine &combine,
                  const loop_options &options)
{
    using job = reduction<Index, T, Fold, Combine>;
    job shared{range, fold, combine, {}};
    typename job::value total(std::in_place, std::move(identity));
    auto chosen = native_ranged<filch_reduce_options>(options);
    if constexpr (!std::is_trivially_copyable_v<typename job::value>) {
        chosen.copy = job::on_copy;
        chosen.drop = job::on_drop;
    }
    shared.thrown.conclude(filch_reduce_with(pool, 0, range.count(), &total, sizeof total,
                                             job::on_fold, job::on_combine, &shared, &chosen));
    return std::move(*total);
}

} // namespace impl
/** @endcond */

/** Calls `body(i)` for each index from `begin` up to `end`, or `body(lo, hi)` for ranges of them if
 * it takes two arguments, as filch_for() does. The threads share the one `body`. */
template <class Begin, class End, class Body>
void parallel_for(pool &in, Begin begin, End end, Body &&body, const loop_options &options = {})
{
    impl::parallel_for(in.native_handle(), impl::indices_of(begin, end), body, options);
}

/** The same, without a pool. */
template <class Begin, class End, class Body>
void parallel_for(Begin begin, End end, Body &&body, const loop_options &options = {})
{
    impl::parallel_for(nullptr, impl::indices_of(begin, end), body, options);
}

/** Calls `body(element)` for each element of a container, array or view. Without random access, one
 * thread first lists where the elements are. */
template <class Range, class Body>
void parallel_for_each(pool &in, Range &&range, Body &&body, const loop_options &options = {})
{
    impl::parallel_for_each(in.native_handle(), range, body, options);
}

/** The same, without a pool. */
template <class Range, class Body>
void parallel_for_each(Range &&range, Body &&body, const loop_options &options = {})
{
    impl::parallel_for_each(nullptr, range, body, options);
}

/** Combines, in order, `fold(i)` for each index, as filch_reduce() does: the result is the same on
 * any number of workers. `combine(T, T)` must be associative, with `identity` as its neutral value.
 * A `fold(lo, hi, T sum)` that returns `sum` with a whole range added may stand in for `fold(i)`.
 */
template <class Begin, class End, class T, class Fold, class Combine>
T parallel_reduce(pool &in, Begin begin, End end, T identity, Fold &&fold, Combine &&combine,
                  const loop_options &options = {})
{
    return impl::parallel_reduce(in.native_handle(), impl::indices_of(begin, end),
                                 std::move(identity), fold, combine, options);
}

/** The same, without a pool. */
template <class Begin, class End, class T, class Fold, class Combine>
T parallel_reduce(Begin begin, End end, T identity, Fold &&fold, Combine &&combine,
                  const loop_options &options = {})
{
    return impl::parallel_reduce(nullptr, impl::indices_of(begin, end), std::move(identity), fold,
                                 combine, options);
}

} // namespace filch

#endif
