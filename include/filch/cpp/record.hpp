/* Keeps a callable, and its result, inside the task's own record. Not for direct use. */
#ifndef FILCH_CPP_RECORD_HPP
#define FILCH_CPP_RECORD_HPP

#include <filch/cpp/outcome.hpp>
#include <filch/cpp/shown.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <tuple>

namespace filch::impl {

template <class F, class Arguments>
struct bound {
    F f;
    Arguments arguments;

    decltype(auto) operator()() { return std::apply(std::move(f), std::move(arguments)); }
};

template <class F, class Arguments>
void show(filch_task_options &options, const bound<F, Arguments> &call) noexcept
{
    impl::show(options, call.f);
}

/* Copies or moves a callable and its arguments into one callable, as std::async does. */
template <class F, class... Args>
auto bind(F &&f, Args &&...args)
{
    static_assert(
        std::is_invocable_v<
            std::decay_t<F>,
            std::tuple_element_t<0, decltype(std::make_tuple(std::forward<Args>(args)))>...>,
        "filch: the callable cannot be called with copies of these arguments; "
        "pass a reference with std::ref");
    if constexpr (sizeof...(Args) == 0 && std::is_class_v<std::decay_t<F>>)
        return std::decay_t<F>(std::forward<F>(f));
    else
        return bound<std::decay_t<F>, decltype(std::make_tuple(std::forward<Args>(args)...))>{
            std::forward<F>(f), std::make_tuple(std::forward<Args>(args)...)};
}

/* A task's copy of its argument. `Extra` lives as long as the record; the callable ends with the
 * task, so that what it captured is gone by the time a waiter returns. */
template <class Call, class Extra>
struct record {
    Extra extra;
    std::optional<Call> call; /* empty if moving it here threw */

    /* The library aligns like malloc; a stricter type is placed further in. */
    static constexpr std::size_t slack()
    {
        return alignof(record) > alignof(std::max_align_t) ? alignof(record) : 0;
    }

    static void *place(void *copy)
    {
        auto misfit = -reinterpret_cast<uintptr_t>(copy) % alignof(record);
        return slack() ? static_cast<char *>(copy) + misfit : copy;
    }

    static record &at(void *copy) { return *std::launder(static_cast<record *>(place(copy))); }
};

/* Gives `options` hooks that move `call` into a task's record, and calls `submit(arg)` to queue it.
 * Throws the library's error, or what the move threw. */
template <class Extra, class Call, class Submit>
void submit_record(filch_task_options &options, Call &call, Submit submit)
{
    using record = impl::record<Call, Extra>;
    struct source {
        Call &call;
        std::exception_ptr failure;
    } from{call, nullptr};

    options.arg_size = sizeof(record) + record::slack();
    options.arg_copy = [](void *copy, void *arg) noexcept {
        auto &given = *static_cast<source *>(arg);
        auto *made = new (record::place(copy)) record;
        try {
            made->call.emplace(std::move(given.call));
        } catch (...) {
            given.failure = caught_exception();
        }
    };
    if constexpr (!std::is_trivially_destructible_v<Call>)
        options.done = [](void *copy, int) noexcept { record::at(copy).call.reset(); };
    if constexpr (!std::is_trivially_destructible_v<Extra>)
        options.arg_drop = [](void *copy) noexcept { record::at(copy).~record(); };

    throw_if_error(submit(&from));
    if (from.failure)
        std::rethrow_exception(from.failure);
}

/* Calls `call` as a task with no future. If it throws, `Owner::stopped(exception)` is called, with
 * null for an exception that only says that the task was cancelled. */
template <class Owner, class Call>
void run_posted(Call &call) noexcept
{
    if (std::exception_ptr thrown = impl::exception_of(std::move(call)))
        Owner::stopped(is_cancellation(thrown) ? nullptr : std::move(thrown));
}

template <class Owner, class Call>
void run_from_record(void *copy) noexcept
{
    if (auto &call = record<Call, std::monostate>::at(copy).call)
        impl::run_posted<Owner>(*call);
}

template <class Owner, class Call>
void run_from_pointer(void *bits) noexcept
{
    alignas(Call) std::byte copy[sizeof bits];
    std::memcpy(copy, &bits, sizeof bits);
    impl::run_posted<Owner>(*std::launder(reinterpret_cast<Call *>(copy)));
}

template <class Owner, class Call>
void post_with(filch_pool *pool, filch_task_options options, Call &&call)
{
    impl::show(options, call);
    impl::submit_record<std::monostate>(options, call, [&](void *arg) {
        return filch_submit_with(pool, (run_from_record<Owner, Call>), arg, &options);
    });
}

/* A dump shows a task with no record as its wrapper, so that must not stand for many functions. */
template <class Call>
inline constexpr bool fits_in_pointer =
    sizeof(Call) <= sizeof(void *) && std::is_trivially_copyable_v<Call>;
template <class F, class Arguments>
inline constexpr bool fits_in_pointer<bound<F, Arguments>> = false;
template <class F>
inline constexpr bool fits_in_pointer<std::reference_wrapper<F>> = false;

/* A callable that fits in a pointer needs no record: it is the argument of a plain task. */
template <class Owner, class Call>
void post(filch_pool *pool, filch_group *group, Call &&call)
{
    filch_task_options options{};
    if constexpr (fits_in_pointer<Call>) {
        void *arg = nullptr;
        if constexpr (!std::is_empty_v<Call>)
            std::memcpy(&arg, std::addressof(call), sizeof call);
        impl::show(options, call);
        throw_if_error(filch_impl_v2_submit(pool, group, run_from_pointer<Owner, Call>, arg,
                                            options.shown_as));
    } else {
        options.group = group;
        impl::post_with<Owner>(pool, options, std::forward<Call>(call));
    }
}

} // namespace filch::impl

#endif
