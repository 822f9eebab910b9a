/** @file
 * Fork-join for C++.
 */
#ifndef FILCH_CPP_JOIN_HPP
#define FILCH_CPP_JOIN_HPP

#include <filch/cpp/outcome.hpp>
#include <filch/fork.h>

#include <new>
#include <tuple>

namespace filch {

/** @cond */
namespace impl {

template <class A, class B>
using join_result = std::pair<value_of<result_of<A>>, value_of<result_of<B>>>;

/* A small temporary travels by value, so that it can stay in registers; the rest, by reference. */
template <class F>
constexpr bool travels_by_value()
{
    if constexpr (std::is_trivially_copyable_v<F> && std::is_move_constructible_v<F>)
        return sizeof(F) + sizeof(void *) <= FILCH_IMPL_PAYLOAD_SIZE && alignof(F) <= 16;
    else
        return false;
}

template <class F>
using carried = std::conditional_t<travels_by_value<F>(), F, F &&>;

/* The forked half of a join, as it lies in a slot of the fork stack. */
template <class F>
struct fork {
    using result = outcome<result_of<F>>;

    /* Stays in the joiner's frame, and costs nothing unless a thief makes the result in it. */
    union room {
        result stolen;
        room() {}
        ~room() {}
    };

    carried<F> call;
    room *home;

    static fork &in(void *payload) { return *std::launder(static_cast<fork *>(payload)); }

    static void steal(filch_impl_stack *, filch_impl_slot *, void *payload) noexcept
    {
        fork &self = in(payload);
        (new (&self.home->stolen) result)->fill(std::forward<F>(self.call));
    }

    __attribute__((cold, noinline)) static value_of<result_of<F>> collect(room &home)
    {
        struct cleanup {
            result &stolen;
            ~cleanup() { stolen.~result(); }
        } spent{home.stolen};
        return spent.stolen.take();
    }

    __attribute__((always_inline)) static value_of<result_of<F>>
    finish(filch_impl_stack *stack, filch_impl_slot *slot, room &home)
    {
        if (FILCH_IMPL_UNLIKELY(!filch_impl_pop_checked(stack, slot)))
            return collect(home);
        fork self = std::move(in(slot->payload)); /* the call may fork into this slot */
        return impl::evaluate(std::forward<F>(self.call));
    }

    /* The other half threw, and its exception is the one that counts. */
    __attribute__((cold, noinline)) static void
    finish_quietly(filch_impl_stack *stack, filch_impl_slot *slot, room &home) noexcept
    {
        caught_exception(); /* before a wait for the thief, which might never end */
        result ignored;
        ignored.fill([&]() -> decltype(auto) { return finish(stack, slot, home); });
    }
};

/* The thread has no fork stack yet: the library finds it one, or another thread. */
template <class A, class B>
__attribute__((cold, noinline)) join_result<A, B> join_by_library(carried<A> a, carried<B> b)
{
    outcome<result_of<A>> left;
    outcome<result_of<B>> right;
    auto first = [&] { left.fill(std::forward<A>(a)); };
    auto second = [&] { right.fill(std::forward<B>(b)); };
    (filch_join)([](void *call) { (*static_cast<decltype(first) *>(call))(); }, &first,
                 [](void *call) { (*static_cast<decltype(second) *>(call))(); }, &second);
    return {left.take(), right.take()};
}

/* Out of line, so that a recursive caller is small enough to be inlined into it: its base case then
 * costs no call. */
template <class A, class B>
__attribute__((noinline)) join_result<A, B> join(carried<A> a, carried<B> b)
{
    filch_impl_stack *stack = FILCH_IMPL_THIS_STACK();
    if (FILCH_IMPL_UNLIKELY(!stack))
        return impl::join_by_library<A, B>(std::forward<A>(a), std::forward<B>(b));

    typename fork<B>::room home;
    filch_impl_slot *slot = FILCH_IMPL_LOAD(&stack->head, RELAXED);
    new (slot->payload) fork<B>{std::forward<B>(b), &home};
    filch_impl_push(stack, slot, fork<B>::steal);

    bool joining = false;
    try {
        decltype(auto) left = impl::evaluate(std::forward<A>(a));
        joining = true;
        return {std::forward<decltype(left)>(left), fork<B>::finish(stack, slot, home)};
    } catch (...) {
        if (!joining)
            fork<B>::finish_quietly(stack, slot, home);
        throw;
    }
}

} // namespace impl
/** @endcond */

/** Calls `a()` and `b()`, in parallel if a thread is free, as filch_join() does. Both always run to
 * their end; then the exception of `a` is thrown, or else that of `b`.
 * @return A `std::pair` of their results, with `std::monostate` in place of void. */
template <class A, class B>
inline impl::join_result<A, B> join(A &&a, B &&b)
{
    return impl::join<A, B>(std::forward<A>(a), std::forward<B>(b));
}

/** The same for more callables. The leftmost exception is thrown.
 * @return A `std::tuple` of their results. */
template <class A, class B, class C, class... Rest>
auto join(A &&a, B &&b, C &&c, Rest &&...rest)
{
    auto both = filch::join(std::forward<A>(a), [&] {
        return filch::join(std::forward<B>(b), std::forward<C>(c), std::forward<Rest>(rest)...);
    });
    using first = decltype(both.first);
    return std::tuple_cat(std::tuple<first>(std::forward<first>(both.first)),
                          std::move(both.second));
}

} // namespace filch

#endif
