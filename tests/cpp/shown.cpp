/* What dumps and traces call C++ tasks. Each is compared with the C task of the same function. */
#include "helpers.hpp"

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

namespace {
std::atomic<int> tally;

/* Their bodies differ, or the linker might merge them. */
template <int Amount>
void add()
{
    tally += Amount;
}

struct adder {
    void member() { tally += 100; }
    void operator()() const { tally += 200; }
};

/* The file that `write(path)` leaves. */
template <class Write>
std::string written_by(Write write)
{
    auto path = std::filesystem::temp_directory_path() /
                ("filch-shown-" + std::to_string(std::random_device()()));
    write(path.string().c_str());
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    std::filesystem::remove(path);
    return text;
}

/* How the one task that `submit` queues is shown: its place in the program, such as "+0x1a40". */
template <class Submit>
std::string place_of(bool in_dump, Submit submit)
{
    std::string text = written_by([&](const char *path) {
        REQUIRE(in_dump || filch_trace_start(path, nullptr) == 0);
        filch::pool pool(1);
        pool.pause();
        submit(pool);
        if (in_dump) {
            FILE *file = std::fopen(path, "w");
            REQUIRE(file && filch_pool_dump(pool.native_handle(), fileno(file)) == 0);
            std::fclose(file);
        }
        pool.shutdown();
        REQUIRE(in_dump || filch_trace_stop() == 0);
    });
    size_t start = text.find("+0x");
    REQUIRE(start != text.npos);
    return text.substr(start, text.find_first_not_of("0123456789abcdef", start + 3) - start);
}

/* In a dump, which never calls the function. */
template <class Pointer>
std::string place_in_c(Pointer pointer)
{
    uintptr_t address;
    std::memcpy(&address, &pointer, sizeof address);
    auto code = reinterpret_cast<filch_fn>(address);
    return place_of(true, [&](filch::pool &pool) {
        REQUIRE_OK(filch_submit(pool.native_handle(), code, &tally));
    });
}
} // namespace

TEST_EACH(a_task_is_shown_as_its_own_function_or_lambda, in_dump, 2)
{
    auto is_shown_as = [in_dump](auto code, auto submit) {
        return place_of(in_dump, submit) == place_in_c(code);
    };
    auto lambda = [] { tally += 300; };
    REQUIRE(place_in_c(add<1>) != place_in_c(add<2>));
    REQUIRE(is_shown_as(add<1>, [](filch::pool &pool) { pool.submit(add<1>); }));
    REQUIRE(is_shown_as(add<2>, [](filch::pool &pool) { pool.submit(add<2>); }));
    REQUIRE(is_shown_as(add<3>, [](filch::pool &pool) { pool.post(std::function(add<3>)); }));
    REQUIRE(is_shown_as(add<4>, [](filch::pool &pool) {
        filch::group group(pool);
        group.submit(add<4>);
        auto emptied = group.close();
    }));
    /* A dump only counts what an outside thread's continuation leaves in the mailbox. */
    REQUIRE(in_dump || is_shown_as(add<5>, [](filch::pool &pool) {
                filch::promise<void> promise(pool);
                promise.set_value();
                promise.get_future().then(add<5>);
            }));
    REQUIRE(
        is_shown_as(&adder::member, [](filch::pool &pool) { pool.post(&adder::member, adder()); }));
    REQUIRE(is_shown_as(&adder::operator(), [](filch::pool &pool) { pool.submit(adder()); }));
    REQUIRE(is_shown_as(&decltype(lambda)::operator(),
                        [&](filch::pool &pool) { pool.submit(std::ref(lambda)); }));
}

TEST(a_task_with_no_record_is_shown_as_itself_in_a_trace_and_as_its_own_wrapper_in_a_dump)
{
    auto post = [](filch::pool &pool) { pool.post(adder()); };
    auto post_another = [](filch::pool &pool) { pool.post([] { tally += 400; }); };
    auto submit_to_group = [](filch::pool &pool) {
        filch::group group(pool);
        group.submit(adder());
        auto emptied = group.close();
    };
    REQUIRE(place_of(false, post) == place_in_c(&adder::operator()));
    REQUIRE(place_of(false, submit_to_group) == place_in_c(&adder::operator()));
    REQUIRE(place_of(true, post) != place_of(true, post_another));
}

TEST(names_reach_the_trace)
{
    auto lambda = [] {};
    std::string trace = written_by([&](const char *path) {
        REQUIRE_OK(filch_trace_start(path, nullptr));
        filch::pool pool;
        pool.submit(std::function(lambda)).get();
        pool.submit_with({.name = "my task"}, std::function(lambda)).get();
        filch::parallel_for(pool, 0, 9, [](int) {}, {.name = "my loop"});
        filch::graph graph(pool);
        graph.add(lambda);
        graph.run({.name = "my graph"});
        pool.shutdown();
        REQUIRE_OK(filch_trace_stop());
    });
    for (const char *name : {typeid(lambda).name(), "my task", "my loop", "my graph"})
        REQUIRE(trace.contains(name));
}
