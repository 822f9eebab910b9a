/** @file
 * Typed futures for C++.
 */
#ifndef FILCH_CPP_FUTURE_HPP
#define FILCH_CPP_FUTURE_HPP

#include <filch/cpp/record.hpp>
#include <filch/future.h>

#include <future>
#include <memory>

/** The C++ API. */
namespace filch {

/** @cond */
namespace impl {
struct futures;
}
/** @endcond */

/** The result of a task, or the exception that it threw. Like `std::future` it is move-only and
 * gives its result once; using it afterwards throws `std::future_error`. Destroying it neither
 * waits for the task nor stops it. It may outlive its pool. */
template <class T>
class future {
public:
    /** Whether it still has a result to give. */
    bool valid() const noexcept { return handle_ != nullptr; }

    /** Whether get() would return or throw at once. */
    bool ready() const { return filch_future_ready(native_handle()); }

    /** Waits as filch_future_get() does, and gives the result or throws the task's exception.
     * A task that was cancelled gives a `std::system_error` of `std::errc::operation_canceled`. */
    T get()
    {
        void *result = nullptr;
        int status = filch_future_get(native_handle(), &result, FILCH_FOREVER);
        if (status != 0 && !ready())
            impl::throw_error(status);
        handle spent = std::move(handle_);
        return take(result, status);
    }

    /** Waits until the task has ended or was cancelled. */
    void wait() const { wait_ns(FILCH_FOREVER); }

    /** Like wait(), for at most `timeout`. @return `ready` or `timeout`. */
    template <class Rep, class Period>
    std::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const
    {
        return wait_ns(impl::nanoseconds(timeout));
    }

    /** Like wait(), until `deadline` at the latest. @return `ready` or `timeout`. */
    template <class Clock, class Duration>
    std::future_status wait_until(std::chrono::time_point<Clock, Duration> deadline) const
    {
        using span = std::chrono::duration<long double>;
        return wait_for(span(deadline.time_since_epoch()) - span(Clock::now().time_since_epoch()));
    }

    /** Cancels the task, and the unfinished ones that it was to follow. One that is running sees
     * filch::cancelled(). @return True if this future's own task will never run. */
    bool cancel() { return filch_impl_v2_cancel_upstream(native_handle()) == 0; }

    /** Runs `f(result)`, or `f()` after a void task, as a task once this one has ended, and gives
     * the future of that in place of this one. An exception or a cancellation skips `f` and is
     * passed on. */
    template <class F>
    auto then(F &&f)
    {
        auto call = [f = std::forward<F>(f)](void *result, int status) mutable -> decltype(auto) {
            if constexpr (std::is_void_v<T>)
                return take(result, status), std::invoke(std::move(f));
            else /* decays at once, since it may refer to the argument */
                return static_cast<impl::result_of<std::decay_t<F>, T>>(
                    std::invoke(std::move(f), take(result, status)));
        };
        using next_future = future<impl::result_of<decltype(call), void *, int>>;
        next_future next = next_future::template start<void *, int>(
            {}, call, [this](filch_future **made, filch_then_fn run, void *arg, auto *options) {
                return filch_future_then_with(native_handle(), made, run, arg, options);
            });
        handle_.reset();
        return next;
    }

    /** The C future, for filch_future_all() and filch_future_any(). Its result is not for use. */
    filch_future *native_handle() const
    {
        if (!handle_)
            throw std::future_error(std::future_errc::no_state);
        return handle_.get();
    }

private:
    template <class>
    friend class future;
    friend struct impl::futures;

    struct release {
        void operator()(filch_future *spent) const noexcept { filch_future_release(spent); }
    };
    using handle = std::unique_ptr<filch_future, release>;

    /* The C future's result is the outcome in the task's record, which the future keeps alive. */
    template <class Call, class... Inputs>
    static void *execute(void *copy, Inputs... inputs) noexcept
    {
        auto &task = impl::record<Call, impl::outcome<T>>::at(copy);
        if (task.call)
            task.extra.fill([&]() -> decltype(auto) { return std::move(*task.call)(inputs...); });
        return &task.extra;
    }

    template <class... Inputs, class Call, class Submit>
    static future start(const filch_task_options &options, Call &call, Submit submit)
    {
        future started;
        impl::submit_record<impl::outcome<T>>(options, call, [&](void *arg, auto *hooked) {
            filch_future *made = nullptr;
            int status = submit(&made, execute<Call, Inputs...>, arg, hooked);
            started.handle_.reset(made);
            return status;
        });
        return started;
    }

    static T take(void *result, int status)
    {
        impl::throw_if_error(status);
        return static_cast<T>(static_cast<impl::outcome<T> *>(result)->take());
    }

    std::future_status wait_ns(int64_t timeout) const
    {
        int status = filch_future_get(native_handle(), nullptr, timeout);
        bool ended = status == 0 || (status != -ETIMEDOUT && ready()) || impl::in_time(status);
        return ended ? std::future_status::ready : std::future_status::timeout;
    }

    handle handle_;
};

/** @cond */
struct impl::futures {
    template <class Call>
    static auto submit(filch_pool *pool, const filch_task_options &options, Call call)
    {
        return future<result_of<Call>>::start(
            options, call,
            [pool](filch_future **made, void *(*run)(void *), void *arg, auto *hooked) {
                return filch_async_with(pool, made, run, arg, hooked);
            });
    }
};
/** @endcond */

/** Like pool::submit(), in the pool of the calling task or else the default pool. */
template <class F, class... Args>
auto submit(F &&f, Args &&...args)
{
    return impl::futures::submit(nullptr, {},
                                 impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
}

} // namespace filch

#endif
