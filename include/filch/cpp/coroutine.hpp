/** @file
 * Coroutines, from C++20 on: any coroutine may `co_await` a filch::future, and one may return it.
 */
#ifndef FILCH_CPP_COROUTINE_HPP
#define FILCH_CPP_COROUTINE_HPP

#include <filch/cpp/promise.hpp>

#if defined(__cpp_impl_coroutine) && __has_include(<coroutine>)
#include <coroutine>

namespace filch {

/** @cond */
namespace impl {

/* The promise type of a coroutine that returns a future<T>, but for its co_return. */
template <class T>
class coroutine {
public:
    future<T> get_return_object()
    {
        future<T> made = promise_.get_future();
        own_future_.reset(filch_future_retain(made.native_handle()));
        return made;
    }

    std::suspend_never initial_suspend() const noexcept { return {}; }
    auto final_suspend() noexcept { return ending{{}, *this}; }
    void unhandled_exception() noexcept
    {
        promise_.state_->result.set_exception(caught_exception());
    }

    const filch_future *own_future() const noexcept { return own_future_.get(); }

protected:
    void store(value_of<T> &&value) noexcept { promise_.store(std::forward<value_of<T>>(value)); }

private:
    /* The coroutine's parameters are gone before its future ends, as a task's are. */
    struct ending : std::suspend_always {
        coroutine &self;

        void await_suspend(std::coroutine_handle<> frame) const noexcept
        {
            promise<T> kept = std::move(self.promise_);
            frame.destroy();
            kept.publish();
        }
    };

    promise<T> promise_;
    owned<filch_future> own_future_;
};

template <class T>
struct returning : coroutine<T> {
    returning() {} /* no aggregate, or it would be made from the coroutine's arguments */
    void return_value(T value) noexcept { this->store(std::forward<T>(value)); }
};

template <>
struct returning<void> : coroutine<void> {
    returning() {}
    void return_void() noexcept { store({}); }
};

template <class T>
class awaiter {
public:
    explicit awaiter(future<T> &awaited) noexcept : awaited_(awaited) {}

    bool await_ready() const noexcept { return false; }

    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> frame)
    {
        if constexpr (requires { []<class U>(const coroutine<U> &) {}(frame.promise()); })
            own_future_ = frame.promise().own_future();
        if (awaited_.ready())
            return false;
        frame_ = frame;
        filch_task_options options{};
        options.done = resume_if_cancelled;
        /* A frame begins with the address of its coroutine's code. */
        std::memcpy(&options.shown_as, frame.address(), sizeof options.shown_as);
        /* If this succeeds, the awaiter may be gone by the time it returns. */
        throw_if_error(
            filch_future_then_with(awaited_.native_handle(), nullptr, resume, this, &options));
        return true;
    }

    T await_resume()
    {
        if (is_cancelled_ || (own_future_ && filch_future_ready(own_future_)))
            throw_error(-ECANCELED);
        return awaited_.get();
    }

private:
    static void *resume(void *self, void *, int) noexcept
    {
        static_cast<awaiter *>(self)->frame_.resume();
        return nullptr;
    }

    /* A coroutine that was never resumed would leak, and its waiters would hang. */
    static void resume_if_cancelled(void *self, int status) noexcept
    {
        if (status != 0) {
            static_cast<awaiter *>(self)->is_cancelled_ = true;
            resume(self, nullptr, status);
        }
    }

    future<T> &awaited_;
    std::coroutine_handle<> frame_;
    const filch_future *own_future_ = nullptr; /* ends early only if it is cancelled */
    bool is_cancelled_ = false;
};

} // namespace impl
/** @endcond */

/** Does what future::get() would, but holds no thread. Unless the future is ready, the coroutine
 * goes on as a task of the future's pool; if that task is cancelled, this throws as get() would. */
template <class T>
impl::awaiter<T> operator co_await(future<T> &awaited) noexcept
{
    return impl::awaiter<T>(awaited);
}

/** The same for a temporary. */
template <class T>
impl::awaiter<T> operator co_await(future<T> &&awaited) noexcept
{
    return impl::awaiter<T>(awaited);
}

} // namespace filch

/** @cond */
template <class T, class... Args>
struct std::coroutine_traits<filch::future<T>, Args...> {
    using promise_type = filch::impl::returning<T>;
};
/** @endcond */

#endif
#endif
