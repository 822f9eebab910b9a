/** @file
 * Groups for C++.
 */
#ifndef FILCH_CPP_GROUP_HPP
#define FILCH_CPP_GROUP_HPP

#include <filch/cpp/pool.hpp>
#include <filch/group.h>

namespace filch {

/** How a wait for a group ended, if no task threw. */
enum class group_status {
    done,      /**< Every task ran. */
    cancelled, /**< The group, or one that it is nested in, was cancelled. */
    timeout    /**< This wait ran out, and tasks remain. */
};

/** Owns a filch_group: tasks that are awaited and cancelled together. The first exception cancels
 * the rest, and is thrown by every wait. That, like any cancellation, lasts until reset(). */
class group {
public:
    /** Makes a group in the pool of the calling task, or else the default pool. */
    explicit group(const filch_group_options &options = {}) : group(nullptr, options) {}

    /** Makes a group in `owner`. */
    explicit group(pool &owner, const filch_group_options &options = {})
        : group(owner.native_handle(), options)
    {
    }

    group(const group &) = delete;
    group &operator=(const group &) = delete;

    /** Waits for the tasks, so none of them may do this. If an exception is what destroys the
     * group, it cancels them first. Otherwise an exception of theirs that no wait has thrown calls
     * `std::terminate`. */
    ~group()
    {
        bool is_unwinding = bool(unwinding_);
        if (is_unwinding)
            cancel();
        filch_group_destroy(tasks_.handle);
        if (!is_unwinding && !tasks_.is_excused.load(std::memory_order_relaxed))
            tasks_.thrown.terminate_if_caught();
    }

    /** Queues `f(args...)`, copied or moved as by pool::submit(). Its result is ignored. */
    template <class F, class... Args>
    void submit(F &&f, Args &&...args)
    {
        submit_with({}, std::forward<F>(f), std::forward<Args>(args)...);
    }

    /** Like submit(), with options. */
    template <class F, class... Args>
    void submit_with(const task_options &options, F &&f, Args &&...args)
    {
        filch_task_options in_group = impl::native(options);
        in_group.group = tasks_.handle;
        impl::post(nullptr, in_group, &tasks_,
                   impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
    }

    /** Waits as filch_group_wait() does, then throws the first exception of a task. */
    group_status wait() { return wait_ns(FILCH_FOREVER); }

    /** Like wait(), for at most `timeout`. */
    template <class Rep, class Period>
    group_status wait_for(std::chrono::duration<Rep, Period> timeout)
    {
        return wait_ns(impl::nanoseconds(timeout));
    }

    /** See filch_group_cancel(). */
    void cancel() noexcept { filch_group_cancel(tasks_.handle); }

    /** Forgets the cancellation or exception of an empty group, as filch_group_reset() does. */
    void reset()
    {
        impl::throw_if_error(filch_group_reset(tasks_.handle));
        tasks_.thrown.take();
        tasks_.is_excused.store(false, std::memory_order_relaxed);
    }

    /** The C group, for the rest of the C API. This object still owns it. */
    filch_group *native_handle() const noexcept { return tasks_.handle; }

private:
    struct tasks {
        filch_group *handle = nullptr;
        impl::first_exception thrown;
        std::atomic<bool> is_excused{false}; /* the exception has reached a waiter */

        template <class Call>
        void guard(Call &&call) noexcept
        {
            if (!thrown.guard_task(std::forward<Call>(call)))
                filch_group_cancel(handle);
        }
    };

    group(filch_pool *owner, const filch_group_options &options)
    {
        impl::throw_if_error(filch_group_create_with(owner, &tasks_.handle, &options));
    }

    group_status wait_ns(int64_t timeout)
    {
        int status = filch_group_wait(tasks_.handle, timeout);
        if (status == -ETIMEDOUT)
            return group_status::timeout;
        if (std::exception_ptr thrown = status == -EDEADLK ? nullptr : tasks_.thrown.copy()) {
            tasks_.is_excused.store(true, std::memory_order_relaxed);
            std::rethrow_exception(std::move(thrown));
        }
        if (status != -ECANCELED)
            impl::throw_if_error(status);
        return status == 0 ? group_status::done : group_status::cancelled;
    }

    tasks tasks_;
    impl::unwinding unwinding_;
};

} // namespace filch

#endif
