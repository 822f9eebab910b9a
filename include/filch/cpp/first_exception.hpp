/* Keeps the first of the exceptions that many tasks may throw, until a waiter rethrows it. Not for
 * direct use.
 *
 * state: empty -> busy -> full (a task), full -> busy -> empty (a waiter). Whoever makes it busy
 * owns the exception; the release that ends one turn pairs with the acquire that begins the next.
 */
#ifndef FILCH_CPP_FIRST_EXCEPTION_HPP
#define FILCH_CPP_FIRST_EXCEPTION_HPP

#include <filch/cpp/outcome.hpp>

#include <atomic>

namespace filch::impl {

class first_exception {
public:
    /* Calls `call`; false if it threw. */
    template <class Call>
    bool guard(Call &&call) noexcept
    {
        std::exception_ptr thrown;
        try {
            static_cast<void>(std::forward<Call>(call)());
            return true;
        } catch (...) {
            thrown = std::current_exception();
        }
        /* Outside the handler, so that this thread has let go of it before a waiter can look. */
        if (begin_turn(empty)) {
            exception_ = std::move(thrown);
            state_.store(full, std::memory_order_release);
        }
        return false;
    }

    /* For parts of a job that is no longer wanted once one has thrown. */
    template <class Call>
    void guard_unless_caught(Call &&call) noexcept
    {
        if (__builtin_expect(!caught(), 1))
            guard(std::forward<Call>(call));
    }

    void rethrow()
    {
        if (!caught() || !begin_turn(full))
            return;
        std::exception_ptr thrown = std::exchange(exception_, nullptr);
        /* Ends the turn; pairs with the acquire in begin_turn. */
        state_.store(empty, std::memory_order_release);
        std::rethrow_exception(std::move(thrown));
    }

    /* Ends a job with its exception, or else with the library's error. */
    void conclude(int status)
    {
        rethrow();
        throw_if_error(status);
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

} // namespace filch::impl

#endif
