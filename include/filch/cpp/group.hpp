/** @file
 * Groups for C++.
 */
#ifndef FILCH_CPP_GROUP_HPP
#define FILCH_CPP_GROUP_HPP

#include <filch/cpp/promise.hpp>
#include <filch/group.h>

namespace filch {

class group;

/** Options of a group; filch_group_options describes them. Zero means none. */
struct group_options {
    unsigned limit = 0;                 /**< The most tasks that run at once. */
    bool detached = false;              /**< Nest in no group. */
    group *parent = nullptr;            /**< Nest in this group, instead of the calling task's. */
    std::chrono::nanoseconds timeout{}; /**< The group fails this long after it was made. */
    std::size_t queue_limit = 0;        /**< The most outside submissions that may be queued. */
};

/** How a wait for a group ended, if it did not throw. */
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
    explicit group(const group_options &options = {}) : handle_(create(nullptr, native(options))) {}

    /** Makes a group in `owner`. */
    explicit group(pool &owner, const group_options &options = {})
        : handle_(create(owner.native_handle(), native(options)))
    {
    }

    /** The same with the C options. As templates, these two leave a braced list to the others. */
    template <class = void>
    explicit group(const filch_group_options &options) : handle_(create(nullptr, options))
    {
    }

    /** The same, in `owner`. */
    template <class = void>
    explicit group(pool &owner, const filch_group_options &options)
        : handle_(create(owner.native_handle(), options))
    {
    }

    group(const group &) = delete;
    group &operator=(const group &) = delete;

    /** Waits for the tasks, unless the group was closed or one of them does this. If an exception
     * is what destroys the group, it cancels them first. Otherwise an exception of theirs that no
     * wait has thrown calls `std::terminate`. */
    ~group()
    {
        filch_group *handle = native_handle();
        if (handle && unwinding_) {
            cancel();
            if (ending *end = ending::make(handle))
                end->is_excused.store(true, std::memory_order_relaxed);
        }
        filch_group_destroy(handle);
    }

    /** Queues `f(args...)`, copied or moved as by pool::submit(). Its result is ignored. */
    template <class F, class... Args>
    void submit(F &&f, Args &&...args)
    {
        impl::post<ending>(nullptr, open_handle(),
                           impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
    }

    /** Like submit(), with options. */
    template <class F, class... Args>
    void submit_with(const task_options &options, F &&f, Args &&...args)
    {
        filch_task_options in_group = impl::native(options);
        in_group.group = open_handle();
        impl::post_with<ending>(nullptr, in_group,
                                impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
    }

    /** Waits as filch_group_wait() does, then throws the first exception of a task. A group that
     * has passed its deadline throws a `std::system_error` with the value `FILCH_EEXPIRED`. */
    group_status wait() { return wait_ns(FILCH_FOREVER); }

    /** Like wait(), for at most `timeout`. */
    template <class Rep, class Period>
    group_status wait_for(std::chrono::duration<Rep, Period> timeout)
    {
        return wait_ns(impl::nanoseconds(timeout));
    }

    /** See filch_group_cancel(). */
    void cancel() noexcept { filch_group_cancel(native_handle()); }

    /** Forgets the cancellation or exception of an empty group, as filch_group_reset() does. */
    void reset()
    {
        filch_group *handle = open_handle();
        impl::throw_if_error(filch_group_reset(handle));
        if (ending *end = ending::find(handle)) {
            end->thrown.take();
            end->is_excused.store(false, std::memory_order_relaxed);
        }
    }

    /** Gives up the tasks without waiting, as filch_group_close() does. From then on cancel() does
     * nothing, and the other calls throw `ESHUTDOWN`. Only its tasks may use the group meanwhile.
     * @return A future that ends after the last task, as wait() would. */
    [[nodiscard]] future<group_status> close()
    {
        filch_group *handle = open_handle();
        ending *end = ending::make(handle);
        impl::throw_if_error(end ? 0 : -ENOMEM);
        end->closed = promise<group_status>(filch_impl_v2_group_pool(handle), true);
        future<group_status> emptied = end->closed->get_future();
        handle_.store(nullptr, std::memory_order_relaxed);
        filch_group_close(handle, nullptr);
        return emptied;
    }

    /** The C group, for the rest of the C API; null once closed. This object still owns it. */
    filch_group *native_handle() const noexcept { return handle_.load(std::memory_order_relaxed); }

private:
    /* The C group owns it, since tasks may outlive this object. Most groups never need one. */
    struct ending : filch_impl_attachment {
        impl::first_exception thrown;
        std::atomic<bool> is_excused{false}; /* the exception has reached a waiter */
        std::optional<promise<group_status>> closed;

        ending() noexcept : filch_impl_attachment{finish} {}

        static ending *find(filch_group *handle, ending *offered = nullptr) noexcept
        {
            return static_cast<ending *>(filch_impl_v2_attach(handle, offered));
        }

        /* Finds or makes it; null if there is no memory. */
        __attribute__((cold, noinline)) static ending *make(filch_group *handle) noexcept
        {
            ending *offered = new (std::nothrow) ending, *found = find(handle, offered);
            if (found != offered)
                delete offered;
            return found;
        }

        static void stopped(std::exception_ptr error) noexcept
        {
            filch_group *handle = filch_impl_v2_own_group();
            ending *end = error ? make(handle) : nullptr;
            int status = error && !end ? -ENOMEM : -ECANCELED;
            if (end)
                end->thrown.keep(std::move(error));
            filch_group_fail(handle, status);
        }

        static void finish(filch_impl_attachment *attachment, int status) noexcept
        {
            std::unique_ptr<ending> self(static_cast<ending *>(attachment));
            if (self->closed) {
                self->closed->state_->result.fill(
                    [&] { return self->thrown.conclude(0), status_of(status); });
                self->closed->publish();
            } else if (!self->is_excused.load(std::memory_order_relaxed)) {
                self->thrown.terminate_if_caught();
            }
        }
    };

    static filch_group_options native(const group_options &options)
    {
        filch_group_options made{};
        made.limit = options.limit;
        made.detached = options.detached;
        made.parent = options.parent ? options.parent->open_handle() : nullptr;
        made.timeout_ns = options.timeout.count();
        made.queue_limit = options.queue_limit;
        return made;
    }

    static filch_group *create(filch_pool *owner, const filch_group_options &options)
    {
        filch_group *made = nullptr;
        impl::throw_if_error(filch_group_create_with(owner, &made, &options));
        return made;
    }

    static group_status status_of(int status)
    {
        if (status != -ECANCELED)
            impl::throw_if_error(status);
        return status == 0 ? group_status::done : group_status::cancelled;
    }

    filch_group *open_handle() const
    {
        filch_group *handle = native_handle();
        impl::throw_if_error(handle ? 0 : -ESHUTDOWN);
        return handle;
    }

    group_status wait_ns(int64_t timeout)
    {
        filch_group *handle = open_handle();
        int status = filch_group_wait(handle, timeout);
        if (status == -ETIMEDOUT)
            return group_status::timeout;
        ending *end = status == 0 || status == -EDEADLK ? nullptr : ending::find(handle);
        if (std::exception_ptr thrown = end ? end->thrown.copy() : nullptr) {
            end->is_excused.store(true, std::memory_order_relaxed);
            std::rethrow_exception(std::move(thrown));
        }
        return status_of(status);
    }

    std::atomic<filch_group *> handle_; /* its tasks may look while it is being closed */
    impl::unwinding unwinding_;
};

} // namespace filch

#endif
