/* filch::graph. */
#include "helpers.hpp"

TEST(a_graph_runs_in_order_again_and_again)
{
    filch::pool pool(3);
    int top = 0, left = 0, right = 0, bottom = 0;
    {
        filch::graph graph(pool);
        auto last = graph.add([&, own = counted()] { bottom = left + right; }, "bottom");
        auto first = graph.add([&, runs = 0]() mutable { top = ++runs; });
        for (int *side : {&left, &right}) {
            auto middle = graph.add([&, side, factor = boxed(10)] { *side = *factor * top; });
            graph.add_edge(first, middle);
            graph.add_edge(middle, last);
        }
        for (int run = 1; run <= 200; run++) {
            graph.run();
            REQUIRE_EQ(bottom, 20 * run);
        }
        REQUIRE(filch_graph_node_name(graph.native_handle(), last) == std::string("bottom"));
        REQUIRE_EQ(error_of([&] { graph.add_edge(first, 4); }), EINVAL);
        graph.add_edge(last, first);
        REQUIRE_EQ(error_of([&] { graph.run(); }), ELOOP);
    }
    REQUIRE_EQ(counted::alive, 0);
}

TEST(an_exception_stops_one_run_of_a_graph)
{
    filch::pool pool(2);
    filch::graph graph(pool);
    bool throws = true;
    flag inside;
    int ends = 0;
    auto thrower = graph.add([&] {
        inside.await();
        if (throws)
            throw fault{3};
    });
    graph.add([&] {
        inside.raise();
        if (throws)
            filch::parallel_for(0, 9, [](int) { await_cancellation(); });
    });
    graph.add_edge(thrower, graph.add([&] { ends++; }));
    REQUIRE_EQ(fault_of([&] { graph.run(); }), 3);
    REQUIRE_EQ(ends, 0);
    throws = false;
    graph.run();
    REQUIRE_EQ(ends, 1);
}

TEST_EACH(a_graph_stops_with_its_group_or_its_caller, by_option, 2)
{
    filch::pool pool, other;
    filch::group group(by_option ? pool : other);
    filch::graph graph(pool);
    auto first = graph.add([&] { group.cancel(); });
    graph.add_edge(first, graph.add([] { REQUIRE(false); }));
    if (by_option)
        REQUIRE_EQ(error_of([&] { graph.run({.group = &group}); }), ECANCELED);
    else
        group.submit([&] { REQUIRE_EQ(error_of([&] { graph.run(); }), ECANCELED); });
    group.wait();
}

TEST(a_running_graph_refuses_changes_and_runs)
{
    filch::graph graph;
    graph.add([&] {
        REQUIRE_EQ(error_of([&] { graph.add([own = counted()] {}); }), EBUSY);
        graph.run();
    });
    REQUIRE_EQ(error_of([&] { graph.run(); }), EBUSY);
    REQUIRE_EQ(counted::alive, 0);
}
