/** @file
 * Waiting for several futures in C++.
 *
 * These take the futures over, so cancelling the one that they give cancels its unfinished parts.
 * The parts may belong to any pools. No task is queued: the values are gathered by whoever gets
 * them.
 */
#ifndef FILCH_CPP_WHEN_HPP
#define FILCH_CPP_WHEN_HPP

#include <filch/cpp/future.hpp>

#include <vector>

namespace filch {

/** What when_any() gives. */
template <class T>
struct first_of {
    std::size_t index;           /**< Which part ended first. */
    impl::value_of<T> value;     /**< Its result, with `std::monostate` in place of void. */
    std::vector<future<T>> rest; /**< The other parts, in order, to be awaited or cancelled. */
};

/** @cond */
namespace impl {

/* The future that `compose`, a C call, makes of `inputs`. Its value is `gather(result, status)`. */
template <class T, class Compose, class Inputs, class Gather>
future<T> composed(Compose compose, const Inputs &inputs, Gather gather)
{
    struct gatherer final : source<T> {
        Gather gather;
        explicit gatherer(Gather &&given) : gather(std::move(given)) {}
        T take(void *result, int status) override { return gather(result, status); }
    };
    owned<source<T>> value(new gatherer(std::move(gather)));
    filch_future *made = nullptr;
    auto create = [&](filch_pool *pool) {
        return compose(pool, &made, std::data(inputs), std::size(inputs));
    };
    throw_if_error(impl::make_near(
        std::size(inputs) ? filch_impl_v2_future_pool(inputs[0]) : nullptr, create));
    return futures::adopt(made, std::move(value));
}

template <class T>
std::vector<filch_future *> handles_of(const std::vector<future<T>> &parts)
{
    std::vector<filch_future *> handles;
    handles.reserve(parts.size());
    for (const future<T> &part : parts)
        handles.push_back(part.native_handle());
    return handles;
}

/* A part may still be running if the whole was cancelled. */
template <class T>
value_of<T> value_of_part(future<T> &part, int status_of_whole)
{
    if (status_of_whole != 0 && !part.ready())
        throw_error(status_of_whole);
    return impl::evaluate([&]() -> T { return part.get(); });
}

} // namespace impl
/** @endcond */

/** Gives a future that ends when every part has. Its result is the vector of theirs, or void if
 * theirs is; or it throws what the first part in the vector threw. */
template <class T>
auto when_all(std::vector<future<T>> parts)
{
    using values = std::vector<impl::stored<T>>;
    using result = std::conditional_t<std::is_void_v<T>, void, values>;
    std::vector<filch_future *> inputs = impl::handles_of(parts);
    return impl::composed<result>(filch_future_all, inputs,
                                  [parts = std::move(parts)](void *, int status) mutable -> result {
                                      values all;
                                      all.reserve(parts.size());
                                      for (future<T> &part : parts)
                                          all.push_back(impl::value_of_part(part, status));
                                      impl::throw_if_error(status);
                                      if constexpr (!std::is_void_v<T>)
                                          return all;
                                  });
}

/** The same for futures of any types. The result is a tuple, with `std::monostate` for void. */
template <class First, class... Rest>
auto when_all(future<First> first, future<Rest>... rest)
{
    using result = std::tuple<impl::value_of<First>, impl::value_of<Rest>...>;
    filch_future *inputs[] = {first.native_handle(), rest.native_handle()...};
    auto parts = std::make_tuple(std::move(first), std::move(rest)...);
    return impl::composed<result>(
        filch_future_all, inputs, [parts = std::move(parts)](void *, int status) mutable {
            result all = std::apply(
                [=](auto &...part) { return result{impl::value_of_part(part, status)...}; }, parts);
            impl::throw_if_error(status);
            return all;
        });
}

/** Gives a future that ends as soon as one part has, and throws what that part threw. The others go
 * on. No parts throw `std::errc::invalid_argument`. */
template <class T>
future<first_of<T>> when_any(std::vector<future<T>> parts)
{
    std::vector<filch_future *> inputs = impl::handles_of(parts);
    return impl::composed<first_of<T>>(
        filch_future_any, inputs, [parts = std::move(parts)](void *result, int status) mutable {
            impl::throw_if_error(status);
            auto index = reinterpret_cast<uintptr_t>(result);
            future<T> first = std::move(parts[index]);
            parts.erase(parts.begin() + std::ptrdiff_t(index));
            return first_of<T>{index, impl::value_of_part(first, 0), std::move(parts)};
        });
}

} // namespace filch

#endif
