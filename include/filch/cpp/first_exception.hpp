/* Keeps the first of the exceptions that many tasks may throw, for those who wait for them. Not for
 * direct use.
 *
 * state: empty -> busy -> full (a task), full -> busy -> empty (a waiter that takes it). Whoever
 * makes it busy owns the exception; the release that ends one turn pairs with the acquire that
 * begins the next. Where nobody takes it, any number of waiters may copy it while it is full.
 */
#ifndef FILCH_CPP_FIRST_EXCEPTION_HPP
#define FILCH_CPP_FIRST_EXCEPTION_HPP

#include <filch/cpp/outcome.hpp>
#include <filch/loop.h>

#include <atomic>

namespace filch::impl {

class first_exception {
public:
    /* Drops it if there is one already. */
    void keep(std::exception_ptr thrown) noexcept
    {
        if (begin_turn(empty)) {
            exception_ = std::move(thrown);
            state_.store(full, std::memory_order_release);
        }
    }

    /* Calls a part of a job that is no longer wanted once one has thrown. True if it returned. */
    template <class Call>
    bool guard(Call &&call) noexcept
    {
        if (FILCH_IMPL_UNLIKELY(caught()))
            return false;
        std::exception_ptr thrown = impl::exception_of(std::forward<Call>(call));
        if (FILCH_IMPL_UNLIKELY(thrown)) {
            keep(std::move(thrown));
            return false;
        }
        return true;
    }

    /* The same inside a running algorithm, which an exception stops along with those nested in it.
     * It is recorded first, so that it comes before what they throw in turn. */
    template <class Call>
    bool guard_step(Call &&call) noexcept
    {
        bool has_returned = guard(std::forward<Call>(call));
        if (!has_returned)
            filch_impl_v2_break();
        return has_returned;
    }

    /* Null if there is none, as for take(). */
    std::exception_ptr copy() const noexcept
    {
        /* Pairs with the release in keep. */
        return state_.load(std::memory_order_acquire) == full ? exception_ : nullptr;
    }

    std::exception_ptr take() noexcept
    {
        if (!caught() || !begin_turn(full))
            return nullptr;
        std::exception_ptr thrown = std::exchange(exception_, nullptr);
        /* Ends the turn; pairs with the acquire in begin_turn. */
        state_.store(empty, std::memory_order_release);
        return thrown;
    }

    /* Ends a job with its exception, or else with the library's error. */
    void conclude(int status)
    {
        if (std::exception_ptr thrown = take())
            std::rethrow_exception(std::move(thrown));
        throw_if_error(status);
    }

    /* For when nobody can wait any more. It is rethrown so that the terminate handler shows it. */
    void terminate_if_caught() noexcept
    {
        try {
            conclude(0);
        } catch (...) {
            std::terminate();
        }
    }

private:
    enum state { empty, busy, full };

    bool caught() const noexcept { return state_.load(std::memory_order_relaxed) != empty; }

    bool begin_turn(state from) noexcept
    {
        /* Pairs with the release that ended the last turn. */
        return state_.compare_exchange_strong(from, busy, std::memory_order_acquire,
                                              std::memory_order_relaxed);
    }

    std::atomic<state> state_{empty};
    std::exception_ptr exception_;
};

/* Tells its owner's destructor whether an exception is what ends the owner's life. */
class unwinding {
public:
    explicit operator bool() const noexcept { return std::uncaught_exceptions() > at_birth_; }

private:
    int at_birth_ = std::uncaught_exceptions();
};

} // namespace filch::impl

#endif
