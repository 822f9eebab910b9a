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

/* Gives the value of a future that has no task, and so no record to keep it in. */
template <class T>
struct source {
    virtual ~source() = default;
    /* Called once at most, with what filch_future_get gave. */
    virtual T take(void *result, int status) = 0;
    virtual void release() noexcept { delete this; }
};

struct releaser {
    void operator()(filch_future *spent) const noexcept { filch_future_release(spent); }
    void operator()(filch_promise *spent) const noexcept { filch_promise_release(spent); }

    template <class T>
    void operator()(source<T> *spent) const noexcept
    {
        spent->release();
    }
};

template <class T>
using owned = std::unique_ptr<T, releaser>;

/* Calls `make(pool)`. A future may outlive its pool, and then the default one serves. */
template <class Make>
int make_near(filch_pool *pool, Make make)
{
    int status = make(pool);
    return status == -ESHUTDOWN ? make(nullptr) : status;
}

} // namespace impl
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
        future spent = std::move(*this);
        if (spent.source_)
            return spent.source_->take(result, status);
        impl::throw_if_error(status);
        return static_cast<T>(static_cast<impl::outcome<T> *>(result)->take());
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
        return follow<with_value<std::decay_t<F>>>(std::forward<F>(f));
    }

    /** Like then(), for an error: if get() would throw, `f(std::exception_ptr)` gives the result in
     * its place, or throws in turn. A result skips `f` and is passed on. */
    template <class F>
    future recover(F &&f)
    {
        return follow<with_error<std::decay_t<F>>>(std::forward<F>(f));
    }

    /** The C future. To C, a task that threw has ended well, and its result is not for use. */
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

    /* In both, `f` comes first, so that `from` has not moved yet if moving `f` throws. */

    template <class F>
    struct with_value {
        F f;
        future from;

        decltype(auto) operator()()
        {
            if constexpr (std::is_void_v<T>)
                return from.get(), std::invoke(std::move(f));
            else /* decays at once, since it may refer to the argument */
                return static_cast<impl::result_of<F, T>>(std::invoke(std::move(f), from.get()));
        }
    };

    template <class F>
    struct with_error {
        F f;
        future from;

        T operator()()
        {
            std::exception_ptr thrown;
            try {
                return from.get();
            } catch (...) {
                thrown = impl::caught_exception();
            }
            return std::invoke(std::move(f), std::move(thrown));
        }
    };

    template <class Call, class F>
    auto follow(F &&f)
    {
        filch_future *first = native_handle();
        Call call{std::forward<F>(f), std::move(*this)};
        filch_task_options options{};
        impl::show(options, call.f);
        try {
            return future<impl::result_of<Call>>::template start<void *, int>(
                options, call,
                [first](auto... rest) { return filch_future_then_with(first, rest...); });
        } catch (...) {
            *this = std::move(call.from);
            throw;
        }
    }

    /* The C future's result is the outcome in the task's record, which the future keeps alive. */
    template <class Call, class... Unused>
    static void *execute(void *copy, Unused...) noexcept
    {
        auto &task = impl::record<Call, impl::outcome<T>>::at(copy);
        if (task.call)
            task.extra.fill(std::move(*task.call));
        return &task.extra;
    }

    template <class... Unused, class Call, class Submit>
    static future start(filch_task_options &options, Call &call, Submit submit)
    {
        future started;
        impl::submit_record<impl::outcome<T>>(options, call, [&](void *arg) {
            filch_future *made = nullptr;
            int status = submit(&made, execute<Call, Unused...>, arg, &options);
            started.handle_.reset(made);
            return status;
        });
        return started;
    }

    std::future_status wait_ns(int64_t timeout) const
    {
        int status = filch_future_get(native_handle(), nullptr, timeout);
        bool ended = status == 0 || (status != -ETIMEDOUT && ready()) || impl::in_time(status);
        return ended ? std::future_status::ready : std::future_status::timeout;
    }

    impl::owned<filch_future> handle_;
    impl::owned<impl::source<T>> source_; /* null for a task's future */
};

/** @cond */
struct impl::futures {
    template <class Call>
    static auto submit(filch_pool *pool, filch_task_options options, Call call)
    {
        impl::show(options, call);
        return future<result_of<Call>>::start(
            options, call, [pool](auto... rest) { return filch_async_with(pool, rest...); });
    }

    template <class T>
    static future<T> adopt(filch_future *handle, owned<source<T>> value) noexcept
    {
        future<T> made;
        made.handle_.reset(handle);
        made.source_ = std::move(value);
        return made;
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
