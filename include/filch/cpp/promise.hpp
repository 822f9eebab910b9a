/** @file
 * Promises for C++.
 */
#ifndef FILCH_CPP_PROMISE_HPP
#define FILCH_CPP_PROMISE_HPP

#include <filch/cpp/pool.hpp>

#include <atomic>

namespace filch {

/** @cond */
namespace impl {

/* A result that its giver and its future each own. Ending the C future publishes it. */
template <class T>
class shared_outcome : public source<T> {
public:
    outcome<T> result;

    void set_value(value_of<T> &&value) noexcept
    {
        result.fill([&]() -> decltype(auto) { return std::forward<value_of<T>>(value); });
    }

    T take(void *, int status) override
    {
        throw_if_error(status);
        return static_cast<T>(result.take());
    }

    void release() noexcept override
    {
        /* The first owner's use comes before the second frees it. */
        if (has_one_owner_.exchange(true, std::memory_order_acq_rel))
            destroy();
    }

private:
    virtual void destroy() noexcept = 0;

    std::atomic<bool> has_one_owner_{false};
};

} // namespace impl
/** @endcond */

/** The right to give a future its result, from any thread. Several threads may try at once, and the
 * first wins. Destroying it without a result cancels the future. */
template <class T>
class promise {
public:
    /** Makes a promise whose continuations run in the pool of the calling task, or else the default
     * pool. */
    promise() : promise(nullptr) {}

    /** Makes a promise whose continuations run in `in`. */
    explicit promise(pool &in) : promise(in.native_handle()) {}

    /** Gives the future, once. */
    future<T> get_future()
    {
        if (!future_.valid())
            throw std::future_error(state_ ? std::future_errc::future_already_retrieved
                                           : std::future_errc::no_state);
        return std::move(future_);
    }

    /** Ends the future with `value`. @return False if it had ended or was cancelled. */
    bool set_value(impl::value_of<T> value)
    {
        return claim() && (state_->set_value(std::forward<impl::value_of<T>>(value)), publish());
    }

    /** The same for a `promise<void>`. */
    bool set_value()
    {
        static_assert(std::is_void_v<T>, "filch: this promise needs a value");
        return set_value({});
    }

    /** Ends the future with an exception, which must not be null. @return As set_value(). */
    bool set_exception(std::exception_ptr thrown)
    {
        impl::throw_if_error(thrown ? 0 : -EINVAL);
        return claim() && (state_->result.set_exception(std::move(thrown)), publish());
    }

private:
    friend class group;

    struct state final : impl::shared_outcome<T> {
        std::atomic<bool> is_claimed{false};

        void destroy() noexcept override { delete this; }
    };

    explicit promise(filch_pool *in, bool may_be_gone = false)
    {
        auto made = std::make_unique<state>();
        filch_promise *kept = nullptr;
        filch_future *awaited = nullptr;
        auto create = [&](filch_pool *at) { return filch_promise_create(at, &kept, &awaited); };
        impl::throw_if_error(may_be_gone ? impl::make_near(in, create) : create(in));
        handle_.reset(kept);
        state_.reset(made.release());
        future_ = impl::futures::adopt(awaited, impl::owned<impl::source<T>>(state_.get()));
    }

    bool claim()
    {
        if (!state_)
            throw std::future_error(std::future_errc::no_state);
        return !state_->is_claimed.exchange(true, std::memory_order_relaxed);
    }

    bool publish() noexcept { return filch_promise_fulfil(handle_.get(), nullptr) == 0; }

    impl::owned<filch_promise> handle_;
    impl::owned<state> state_;
    future<T> future_;
};

} // namespace filch

#endif
