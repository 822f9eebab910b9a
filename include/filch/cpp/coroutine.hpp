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

/* The promise type of a coroutine that returns a future<T>, but for its co_return.
 *
 * The future shares the frame, so that this lasts until the coroutine's caller has got the future.
 * On its way out GCC 16 changes a plain counter in the frame, with which destroying it would race.
 */
template <class T>
class coroutine : public shared_outcome<T> {
public:
    future<T> get_return_object()
    {
        filch_promise *kept = nullptr;
        filch_future *made = nullptr;
        throw_if_error(filch_promise_create(nullptr, &kept, &made));
        promise_.reset(kept);
        own_future_.reset(filch_future_retain(made));
        return futures::adopt(made, owned<source<T>>(this));
    }

    std::suspend_never initial_suspend() const noexcept { return {}; }
    auto final_suspend() noexcept { return ending{{}, *this}; }
    void unhandled_exception() noexcept { this->result.set_exception(caught_exception()); }

    const filch_future *own_future() const noexcept { return own_future_.get(); }

private:
    struct ending : std::suspend_always {
        coroutine &self;

        /* It lets go first, so that the parameters are gone when get() returns. */
        void await_suspend(std::coroutine_handle<> frame) const noexcept
        {
            owned<filch_promise> kept = std::move(self.promise_);
            self.frame_ = frame;
            self.release();
            filch_promise_fulfil(kept.get(), nullptr);
        }
    };

    void destroy() noexcept override { frame_.destroy(); }

    owned<filch_promise> promise_;
    owned<filch_future> own_future_;
    std::coroutine_handle<> frame_;
};

template <class T>
struct returning final : coroutine<T> {
    void return_value(T value) noexcept { this->set_value(std::forward<T>(value)); }
};

template <>
struct returning<void> final : coroutine<void> {
    void return_void() noexcept { set_value({}); }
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
