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
    timeout    /**< Tasks remain. */
};

/** Owns a filch_group: tasks that are awaited and cancelled together. The first exception cancels
 * the rest, and is thrown by wait(). The group can then be used again. */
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

    /** Waits for the tasks, so none of them may do this. An exception that wait() has not collected
     * is dropped. */
    ~group() { filch_group_destroy(tasks_.handle); }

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

    /** The C group, for the rest of the C API. This object still owns it. */
    filch_group *native_handle() const noexcept { return tasks_.handle; }

private:
    struct tasks {
        filch_group *handle = nullptr;
        impl::first_exception thrown;

        template <class Call>
        void guard(Call &&call) noexcept
        {
            auto unless_cancelled = [&] {
                try {
                    static_cast<void>(std::forward<Call>(call)());
                } catch (const std::system_error &error) {
                    /* A loop that stops because this group was cancelled has not failed. */
                    if (error.code() != std::errc::operation_canceled || !cancelled())
                        throw;
                    filch_group_cancel(handle); /* a discard does not mark the group */
                }
            };
            if (!thrown.guard(unless_cancelled))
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
        if (status == -ETIMEDOUT && timeout != FILCH_FOREVER)
            return group_status::timeout;
        if (status != -ECANCELED)
            impl::throw_if_error(status);
        tasks_.thrown.rethrow();
        return status == 0 ? group_status::done : group_status::cancelled;
    }

    tasks tasks_;
};

} // namespace filch

#endif
