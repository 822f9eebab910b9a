/* Uses each template of the header once, to be compiled as C++17. */
#include <filch.hpp>

#include <list>

static_assert(__cplusplus == 201703L);

void use_everything(filch::pool &pool, std::list<int> &list, std::vector<int> &numbers)
{
    auto one = [] { return 1; };
    auto ignore = [](int) {};
    pool.post([]() noexcept {});
    pool.post(ignore, 1);
    filch::group(pool).submit(std::function<int()>(one));
    filch::graph(pool).add(one);
    pool.run([&] { return filch::join(one, one, one); });

    filch::promise<int> promise;
    promise.set_value(1);
    std::vector<filch::future<int>> parts;
    parts.push_back(pool.submit(one).then(std::negate<>()).recover([](const auto &) { return 0; }));
    filch::when_all(filch::when_all(filch::when_any(std::move(parts)).get().rest),
                    promise.get_future());

    filch::parallel_for_each(list, ignore);
    filch::parallel_reduce(0, 1, 0, std::negate<>(), std::plus<>());
    filch::parallel_sort(numbers.begin(), numbers.end());
    pool.shutdown_for(std::chrono::seconds(1));
}
