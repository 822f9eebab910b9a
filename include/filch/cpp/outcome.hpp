/* Carries results, exceptions and errors across the C library. Not for direct use. */
#ifndef FILCH_CPP_OUTCOME_HPP
#define FILCH_CPP_OUTCOME_HPP

#include <filch/fork.h>
#include <filch/task.h>

#include <chrono>
#include <exception>
#include <functional>
#include <system_error>
#include <type_traits>
#include <utility>
#include <variant>

namespace filch::impl {

[[noreturn]] __attribute__((cold, noinline)) inline void throw_error(int status)
{
    throw std::system_error(-status, std::generic_category(), filch_strerror(status));
}

inline void throw_if_error(int status)
{
    if (status != 0)
        throw_error(status);
}

/* For a `catch (...)`. What it has caught is no C++ exception if glibc is unwinding a thread that
 * ends. That can be neither carried to a waiter nor let through the library. */
__attribute__((cold, noinline)) inline std::exception_ptr caught_exception() noexcept
{
    std::exception_ptr thrown = std::current_exception();
    if (!thrown)
        filch_impl_v1_misuse("in C++", "was ended by pthread_exit, pthread_cancel or an exception "
                                       "of another language");
    return thrown;
}

/* Calls `call`, and gives what it threw, or null. The handler has ended by then, so this thread has
 * let go of the exception before a waiter can look at it. */
template <class Call>
std::exception_ptr exception_of(Call &&call) noexcept
{
    try {
        static_cast<void>(std::forward<Call>(call)());
        return nullptr;
    } catch (...) {
        return caught_exception();
    }
}

/* Whether the exception only says that the calling task was cancelled, which is no failure. */
__attribute__((cold, noinline)) inline bool
is_cancellation(const std::exception_ptr &thrown) noexcept
{
    if (!filch_cancelled())
        return false;
    try {
        std::rethrow_exception(thrown);
    } catch (const std::system_error &error) {
        return error.code() == std::errc::operation_canceled ||
               error.code() == std::error_code(ESHUTDOWN, std::generic_category());
    } catch (...) {
        return false;
    }
}

/* Checks the status of a timed wait; false if the time ran out. */
inline bool in_time(int status)
{
    if (status == -ETIMEDOUT)
        return false;
    throw_if_error(status);
    return true;
}

/* Saturates, where a duration_cast of hours::max() would overflow. */
template <class Rep, class Period>
int64_t nanoseconds(std::chrono::duration<Rep, Period> time)
{
    double count = std::chrono::duration<double, std::nano>(time).count();
    if (!(count > 0))
        return 0;
    if (count >= 9e18)
        return FILCH_FOREVER;
    return std::chrono::ceil<std::chrono::nanoseconds>(time).count();
}

/* What is kept of a call's result: an rvalue reference would dangle, so its object is moved. */
template <class Call, class... Args>
using result_of =
    std::conditional_t<std::is_lvalue_reference_v<std::invoke_result_t<Call, Args...>>,
                       std::invoke_result_t<Call, Args...>,
                       std::decay_t<std::invoke_result_t<Call, Args...>>>;

template <class Result>
using value_of = std::conditional_t<std::is_void_v<Result>, std::monostate, Result>;

/* A value that a container can hold. */
template <class Result>
using stored =
    std::conditional_t<std::is_reference_v<Result>,
                       std::reference_wrapper<std::remove_reference_t<Result>>, value_of<Result>>;

/* Calls `call`, with std::monostate in place of a void result. */
template <class Call>
inline value_of<result_of<Call>> evaluate(Call &&call)
{
    if constexpr (std::is_void_v<result_of<Call>>) {
        std::forward<Call>(call)();
        return {};
    } else {
        return std::forward<Call>(call)();
    }
}

/* A call's result or exception. One thread fills it; after that, one thread takes it. */
template <class Result>
class outcome {
public:
    template <class Call>
    void fill(Call &&call) noexcept
    {
        try {
            state_.template emplace<value>(impl::evaluate(std::forward<Call>(call)));
        } catch (...) {
            set_exception(caught_exception());
        }
    }

    void set_exception(std::exception_ptr thrown) noexcept
    {
        state_.template emplace<exception>(std::move(thrown));
    }

    value_of<Result> take()
    {
        if (auto *result = std::get_if<value>(&state_))
            return std::move(*result);
        std::rethrow_exception(std::exchange(*std::get_if<exception>(&state_), nullptr));
    }

private:
    enum { exception, value };
    std::variant<std::exception_ptr, stored<Result>> state_;
};

} // namespace filch::impl

#endif
