/** @file
 * Pools for C++.
 */
#ifndef FILCH_CPP_POOL_HPP
#define FILCH_CPP_POOL_HPP

#include <filch/cpp/first_exception.hpp>
#include <filch/cpp/future.hpp>
#include <filch/fork.h>
#include <filch/pool.h>
#include <filch/stats.h>

#include <algorithm>

namespace filch {

/** How to make a pool. Start from `filch::config{}`, which is all defaults. */
using config = filch_config;

/** Options of one task; filch_task_options describes them. */
struct task_options {
    filch_priority priority = FILCH_PRIORITY_NORMAL; /**< How often it is picked before others. */
    std::chrono::nanoseconds delay{};                /**< Queue it only after this long. */
    const char *name = nullptr;                      /**< For dumps and traces; not copied. */
    bool no_wait = false;            /**< Throw instead of waiting for room in the queue. */
    std::chrono::nanoseconds wait{}; /**< Wait at most this long for room; zero is for ever. */
};

/** @cond */
namespace impl {
inline filch_task_options native(const task_options &options)
{
    filch_task_options made{};
    made.priority = options.priority;
    made.delay_ns = options.delay.count();
    made.name = options.name;
    made.no_wait = options.no_wait;
    made.wait_ns = options.wait.count();
    return made;
}
} // namespace impl
/** @endcond */

/** Owns a filch_pool. Its tasks may refer to it, so it cannot be copied or moved. Any thread may
 * call its members. */
class pool {
public:
    /** Makes a pool as filch_pool_create() does. */
    explicit pool(const config &settings = {})
    {
        auto made = std::make_unique<posted>();
        impl::throw_if_error(filch_pool_create(&handle_, &settings));
        *filch_impl_v2_pool_data(handle_) = posted_ = made.release();
    }

    /** Makes a classic pool of up to `threads` workers, which does not grow when they block.
     * With 1, tasks run one at a time and in order. 0 gives the default configuration. */
    explicit pool(std::size_t threads) : pool(fixed(threads)) {}

    pool(const pool &) = delete;
    pool &operator=(const pool &) = delete;

    /** Runs all that is queued, then joins every thread. In one of the pool's own tasks it returns
     * at once, and the pool does that by itself. An exception of a posted task that no wait has
     * thrown calls `std::terminate`, unless another exception is what destroys the pool. */
    ~pool()
    {
        posted_->is_excused = bool(unwinding_);
        if (filch_pool_shutdown(handle_, FILCH_DRAIN, FILCH_FOREVER) == -EDEADLK) {
            filch_pool_close(handle_, posted::end, posted_);
        } else {
            filch_pool_destroy(handle_);
            posted::end(posted_);
        }
    }

    /** Queues `f(args...)` and gives its future. The callable and the arguments are copied or moved
     * as by `std::async`, and destroyed before the future is ready. */
    template <class F, class... Args>
    auto submit(F &&f, Args &&...args)
    {
        return submit_with({}, std::forward<F>(f), std::forward<Args>(args)...);
    }

    /** Like submit(), with options. */
    template <class F, class... Args>
    auto submit_with(const task_options &options, F &&f, Args &&...args)
    {
        return impl::futures::submit(handle_, impl::native(options),
                                     impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
    }

    /** Like submit(), with no future. The next wait() or shutdown() throws the first exception. */
    template <class F, class... Args>
    void post(F &&f, Args &&...args)
    {
        impl::post<posted>(handle_, nullptr,
                           impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
    }

    /** Like post(), with options. */
    template <class F, class... Args>
    void post_with(const task_options &options, F &&f, Args &&...args)
    {
        impl::post_with<posted>(handle_, impl::native(options),
                                impl::bind(std::forward<F>(f), std::forward<Args>(args)...));
    }

    /** Calls `f()` in this pool, as filch_run() does, and gives its result. Joins inside it use
     * this pool. */
    template <class F>
    impl::result_of<F> run(F &&f)
    {
        impl::outcome<impl::result_of<F>> result;
        auto call = [&] { result.fill(std::forward<F>(f)); };
        filch_run(handle_, [](void *arg) { (*static_cast<decltype(call) *>(arg))(); }, &call);
        return static_cast<impl::result_of<F>>(result.take());
    }

    /** Waits as filch_pool_wait() does, then throws the first exception of a posted task. */
    void wait() { settle(filch_pool_wait(handle_, FILCH_FOREVER)); }

    /** Like wait(), for at most `timeout`. @return False if the time ran out. */
    template <class Rep, class Period>
    bool wait_for(std::chrono::duration<Rep, Period> timeout)
    {
        return settle(filch_pool_wait(handle_, impl::nanoseconds(timeout)));
    }

    /** Shuts down as filch_pool_shutdown() does, and ends like wait(). */
    void shutdown(filch_shutdown_mode mode = FILCH_DRAIN)
    {
        settle(filch_pool_shutdown(handle_, mode, FILCH_FOREVER));
    }

    /** Like shutdown(), for at most `timeout`.
     * @return False if the time ran out; the shutdown goes on, and a discard may follow. */
    template <class Rep, class Period>
    bool shutdown_for(std::chrono::duration<Rep, Period> timeout,
                      filch_shutdown_mode mode = FILCH_DRAIN)
    {
        return settle(filch_pool_shutdown(handle_, mode, impl::nanoseconds(timeout)));
    }

    /** See filch_pool_pause(). */
    void pause() { impl::throw_if_error(filch_pool_pause(handle_)); }

    /** See filch_pool_resume(). */
    void resume() { impl::throw_if_error(filch_pool_resume(handle_)); }

    /** See filch_pool_resize(). */
    void resize(unsigned min_workers, unsigned max_workers)
    {
        impl::throw_if_error(filch_pool_resize(handle_, min_workers, max_workers));
    }

    /** How many threads run tasks at once. */
    unsigned parallelism() const noexcept { return filch_pool_parallelism(handle_); }

    /** See filch_pool_stats(). */
    filch_stats stats() const
    {
        filch_stats reading{};
        impl::throw_if_error(filch_pool_stats(handle_, &reading));
        return reading;
    }

    /** The C pool, for the rest of the C API. This object still owns it. */
    filch_pool *native_handle() const noexcept { return handle_; }

private:
    /* What posted tasks refer to. They may outlive a pool object that one of them destroys. */
    struct posted {
        impl::first_exception thrown;
        bool is_excused = false;

        static void stopped(std::exception_ptr error) noexcept
        {
            if (error)
                static_cast<posted *>(*filch_impl_v2_pool_data(nullptr))
                    ->thrown.keep(std::move(error));
        }

        static void end(void *arg) noexcept
        {
            std::unique_ptr<posted> self(static_cast<posted *>(arg));
            if (!self->is_excused)
                self->thrown.terminate_if_caught();
        }
    };

    static config fixed(std::size_t threads)
    {
        config settings{};
        settings.max_workers = unsigned(std::min<std::size_t>(threads, FILCH_MAX_WORKERS + 1));
        settings.parallelism = settings.max_workers;
        return settings;
    }

    bool settle(int status)
    {
        if (!impl::in_time(status))
            return false;
        posted_->thrown.conclude(0);
        return true;
    }

    filch_pool *handle_ = nullptr;
    posted *posted_ = nullptr;
    impl::unwinding unwinding_;
};

/** Sets the configuration of the default pool, as filch_default_pool_configure() does. Once that
 * pool exists, it throws `std::errc::device_or_resource_busy`. */
inline void configure_default_pool(const config &settings)
{
    impl::throw_if_error(filch_default_pool_configure(&settings));
}

/** Declares, for as long as it lives, that the calling task blocks: see filch_blocking_begin(). */
class blocking {
public:
    blocking() noexcept { filch_blocking_begin(); }
    blocking(const blocking &) = delete;
    blocking &operator=(const blocking &) = delete;
    ~blocking() { filch_blocking_end(); }
};

/** Whether the calling task should stop early: see filch_cancelled(). */
inline bool cancelled() noexcept
{
    return filch_cancelled();
}

} // namespace filch

#endif
