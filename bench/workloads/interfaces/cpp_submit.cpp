/* filch::pool against the usual C++ pool: a mutex, a condition variable and a queue of
 * std::packaged_task. That one is spared the usual std::function, std::bind and std::shared_ptr.
 */
#include "bench.h"
#include "support/tally.h"

#include <filch.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace {
constexpr size_t usual_tasks = 1000000;

template <class Task>
class mutex_pool {
public:
    explicit mutex_pool(unsigned threads)
    {
        while (workers_.size() < threads)
            workers_.emplace_back([this] { work(); });
    }

    ~mutex_pool()
    {
        std::unique_lock held(lock_);
        closing_ = true;
        held.unlock();
        ready_.notify_all();
        for (std::thread &worker : workers_)
            worker.join();
    }

    template <class F>
    auto submit(F f)
    {
        Task task(std::move(f));
        auto result = task.get_future();
        post(std::move(task));
        return result;
    }

    void post(Task task)
    {
        std::unique_lock held(lock_);
        queue_.push_back(std::move(task));
        held.unlock();
        ready_.notify_one();
    }

private:
    void work()
    {
        for (;;) {
            std::unique_lock held(lock_);
            ready_.wait(held, [this] { return closing_ || !queue_.empty(); });
            if (queue_.empty())
                return;
            Task task = std::move(queue_.front());
            queue_.pop_front();
            held.unlock();
            task();
        }
    }

    std::mutex lock_;
    std::condition_variable ready_;
    std::deque<Task> queue_;
    bool closing_ = false;
    std::vector<std::thread> workers_;
};

struct own_pool : filch::pool {
    explicit own_pool(unsigned threads) : pool(filch::config{.parallelism = threads}) {}
};

template <class Pool>
void futures(bench_sample *sample)
{
    Pool pool(sample->threads);
    auto start = [&](uint64_t input) { return pool.submit([input] { return 3 * input; }); };
    size_t total = bench_scaled(sample, usual_tasks);
    size_t at_once = sample->variant == 0 ? total : std::min<size_t>(total, 1000);
    std::vector<decltype(start(0))> results(at_once);

    size_t done = 0;
    bench_start(sample);
    for (; done < total; done += at_once) {
        for (size_t i = 0; i < at_once; i++)
            results[i] = start(done + i);
        for (size_t i = 0; i < at_once; i++)
            bench_expect("a future's result", results[i].get(), 3 * (done + i));
    }
    sample->values[0] = bench_stop(sample) / double(done);
}

template <class Pool, bool Noexcept = false>
void posts(bench_sample *sample)
{
    Pool pool(sample->threads);
    uint64_t tasks = bench_scaled(sample, usual_tasks);
    bench_start(sample);
    for (uint64_t number = 1; number <= tasks; number++)
        pool.post([number]() noexcept(Noexcept) { tally_task(tally_number(number)); });
    tally_wait(tasks);
    sample->values[0] = bench_stop(sample) / double(tasks);
    tally_expect(tasks, 1);
}
} // namespace

/* clang-format off */
BENCH_WORKLOAD(cpp_futures,
    .name = "cpp-futures",
    .family = "interfaces",
    .summary = "a million lambdas submitted with futures, collected at the end or by the thousand",
    .variants = {"all", "thousands"},
    .metrics = {{"time", "ns/future"}},
    .targets = {{BENCH_RATIO, 4, "mutex"}},
    .entries = {
        {"filch", futures<own_pool>},
        {"mutex", futures<mutex_pool<std::packaged_task<uint64_t()>>>, nullptr, "std::packaged_task"},
    })

BENCH_WORKLOAD(cpp_post,
    .name = "cpp-post",
    .family = "interfaces",
    .summary = "a million lambdas submitted without futures",
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 2, "mutex"}},
    .entries = {
        {"filch", posts<own_pool>},
        {"filch-noexcept", posts<own_pool, true>},
        {"mutex", posts<mutex_pool<std::function<void()>>>, nullptr, "std::function"},
    })
/* clang-format on */
