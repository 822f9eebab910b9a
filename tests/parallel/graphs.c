#include "common.h"

#include <sys/mman.h>

enum { MAX_INPUTS = 4 };

typedef struct cell {
    const struct cell *inputs[MAX_INPUTS];
    size_t input_count;
    int error;
    int runs;
    uint64_t value;
} cell;

static uint64_t value_of(const cell *self)
{
    uint64_t value = (uint64_t)self->runs;
    for (size_t i = 0; i < self->input_count; i++)
        value = scramble(value ^ self->inputs[i]->value);
    return value;
}

static int evaluate(void *arg)
{
    cell *self = arg;
    self->runs++;
    self->value = value_of(self);
    return self->error;
}

static filch_graph *graph_of(filch_pool *pool, size_t count, int (*fn)(void *), void *args,
                             size_t arg_size)
{
    filch_graph *graph;
    REQUIRE_OK(filch_graph_create(pool, &graph));
    for (size_t i = 0; i < count; i++) {
        filch_node node;
        REQUIRE_OK(filch_graph_add_node(graph, fn, args ? (char *)args + i * arg_size : nullptr,
                                        nullptr, &node));
        REQUIRE_EQ(node, i);
    }
    return graph;
}

static void link_cells(filch_graph *graph, cell *cells, size_t before, size_t after)
{
    REQUIRE_OK(filch_graph_add_edge(graph, before, after));
    cells[after].inputs[cells[after].input_count++] = &cells[before];
}

/* Edges lead to lower numbers, so counting down is the serial equivalent. */
static void check_run(filch_graph *graph, cell *cells, size_t count)
{
    int *runs_before = zeroed(count, sizeof(int)), expected = 0;
    for (size_t i = 0; i < count; i++)
        runs_before[i] = cells[i].runs;
    int status = filch_graph_run(graph);
    for (size_t i = count; i-- > 0;) {
        bool due = true;
        for (size_t k = 0; k < cells[i].input_count; k++)
            due &= filch_graph_node_status(graph, (size_t)(cells[i].inputs[k] - cells)) == 0;
        REQUIRE_EQ(cells[i].runs - runs_before[i], due);
        REQUIRE_EQ(filch_graph_node_status(graph, i), due ? cells[i].error : -ECANCELED);
        REQUIRE(!due || cells[i].value == value_of(&cells[i]));
        if (due && cells[i].error)
            expected = cells[i].error;
    }
    REQUIRE_EQ(status, expected);
    free(runs_before);
}

static void check_random_graph(filch_pool *pool, uint64_t *seed)
{
    size_t count = random_size(seed, 12), reach = 1 + random_size(seed, 10);
    cell *cells = zeroed(count, sizeof *cells);
    filch_graph *graph = graph_of(pool, count, evaluate, cells, sizeof *cells);
    for (size_t i = 0; i < count; i++) {
        for (size_t inputs = random_below(seed, MAX_INPUTS + 1); inputs > 0; inputs--) {
            size_t input = i + 1 + random_below(seed, reach);
            if (input < count)
                link_cells(graph, cells, input, i);
        }
    }
    for (int run = 0; run < 5; run++) {
        for (size_t i = 0; i < count; i++)
            cells[i].error = run / 2 == 1 && random_below(seed, 50) == 0 ? (int)i + 1 : 0;
        check_run(graph, cells, count);
    }
    filch_graph_destroy(graph);
    free(cells);
}

TEST_EACH(graphs_match_serial_code_and_failure_skips_only_dependants, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(200); round++)
        check_random_graph(pool, &seed);
    filch_pool_destroy(pool);
}

static int run_inner_graph(void *seed)
{
    check_random_graph(nullptr, seed);
    return 0;
}

TEST_EACH(graphs_nest, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seeds[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    filch_graph *graph = graph_of(pool, COUNT_OF(seeds), run_inner_graph, seeds, sizeof *seeds);
    REQUIRE_OK(filch_graph_run(graph));
    filch_graph_destroy(graph);
    filch_pool_destroy(pool);
}

static int count_run(void *counter)
{
    increment(counter);
    return 0;
}

static void run_graph(void *graph)
{
    REQUIRE_OK(filch_graph_run(graph));
}

/* Width 1 is a chain; at 2, each step offers a node to another thread. */
TEST_EACH(a_million_nodes_in_a_row_need_no_deep_stack, extra_width, 2)
{
    filch_pool *pool = POOL(.parallelism = 2, .stack_size = UNDER_SANITIZER ? 1 << 20 : 1 << 16);
    size_t count = SCALED(1000000), width = 1 + (size_t)extra_width;
    atomic_int runs = 0;
    filch_graph *graph = graph_of(pool, count, count_run, &runs, 0);
    for (size_t i = width; i < count; i++)
        for (size_t k = 0; k < width; k++)
            REQUIRE_OK(filch_graph_add_edge(graph, i / width * width - 1 - k, i));
    REQUIRE_OK(filch_submit(pool, run_graph, graph));
    filch_pool_destroy(pool);
    REQUIRE_EQ(atomic_load(&runs), count);
    filch_graph_destroy(graph);
}

static int meet_others(void *arrived)
{
    meet(arrived);
    return 0;
}

TEST_EACH(independent_nodes_run_at_once, behind_a_root, 2)
{
    filch_pool *pool = fixed_pool(3);
    meeting arrived = {.expected = 3};
    filch_graph *graph = graph_of(pool, 3, meet_others, &arrived, 0);
    REQUIRE_OK(filch_graph_add_node(graph, nullptr, nullptr, nullptr, nullptr));
    for (size_t i = 0; behind_a_root && i < 3; i++)
        REQUIRE_OK(filch_graph_add_edge(graph, 3, i));
    REQUIRE_OK(filch_graph_run(graph));
    filch_graph_destroy(graph);
    filch_pool_destroy(pool);
}

TEST(slow_nodes_run_at_once_after_many_quick_ones)
{
    enum { QUICK = 1000 };
    filch_pool *pool = fixed_pool(3);
    atomic_int runs = 0;
    meeting arrived = {.expected = 3};
    filch_graph *graph = graph_of(pool, QUICK, count_run, &runs, 0);
    for (size_t i = 1; i < QUICK + 3; i++) {
        if (i >= QUICK)
            REQUIRE_OK(filch_graph_add_node(graph, meet_others, &arrived, nullptr, nullptr));
        REQUIRE_OK(filch_graph_add_edge(graph, i < QUICK ? i - 1 : QUICK - 1, i));
    }
    for (int round = 0; round < 20; round++) {
        atomic_store(&arrived.arrived, 0);
        REQUIRE_OK(filch_graph_run(graph));
    }
    filch_graph_destroy(graph);
    filch_pool_destroy(pool);
}

TEST(a_cycle_is_refused_naming_a_node_on_it)
{
    enum { COUNT = 9 };
    for (size_t first = 0; first < COUNT; first++) {
        for (size_t last = first; last < COUNT; last++) {
            atomic_int runs = 0;
            filch_graph *graph = graph_of(nullptr, COUNT, count_run, &runs, 0);
            REQUIRE_OK(filch_graph_check(graph, nullptr));
            REQUIRE_OK(filch_graph_add_edge(graph, last, first));
            for (size_t i = 1; i < COUNT; i++)
                REQUIRE_OK(filch_graph_add_edge(graph, i - 1, i));
            filch_node on_cycle = COUNT;
            REQUIRE_EQ(filch_graph_check(graph, &on_cycle), -ELOOP);
            REQUIRE(first <= on_cycle && on_cycle <= last);
            REQUIRE_EQ(filch_graph_run(graph), -ELOOP);
            REQUIRE_EQ(atomic_load(&runs), 0);
            filch_graph_destroy(graph);
        }
    }
}

static int fail_group(void *group)
{
    filch_group_fail(group, SOME_ERROR);
    return 0;
}

TEST_EACH(a_group_stops_a_run_and_the_graph_runs_again, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    filch_graph_options options = {.group = group_of(pool)};
    atomic_int runs = 0;
    filch_graph *graph = graph_of(pool, 2, count_run, &runs, 0);
    REQUIRE_OK(filch_graph_add_node(graph, fail_group, options.group, nullptr, nullptr));
    REQUIRE_OK(filch_graph_add_edge(graph, 0, 2));
    REQUIRE_OK(filch_graph_add_edge(graph, 0, 1));
    REQUIRE_OK(filch_graph_add_edge(graph, 2, 1));
    REQUIRE_EQ((filch_graph_run_with)(graph, &options), SOME_ERROR);
    REQUIRE_EQ(atomic_load(&runs), 1);
    REQUIRE_EQ(filch_graph_node_status(graph, 1), -ECANCELED);
    REQUIRE_OK(filch_graph_run(graph));
    REQUIRE_EQ(atomic_load(&runs), 3);
    filch_graph_destroy(graph);
    filch_group_destroy(options.group);
    filch_pool_destroy(pool);
}

static int meddle(void *graph)
{
    REQUIRE_EQ(filch_graph_run(graph), -EBUSY);
    REQUIRE_EQ(filch_graph_check(graph, nullptr), -EBUSY);
    REQUIRE_EQ(filch_graph_add_edge(graph, 0, 0), -EBUSY);
    REQUIRE_EQ(filch_graph_node_status(graph, 0), -EBUSY);
    return filch_graph_add_node(graph, nullptr, nullptr, nullptr, nullptr);
}

TEST(an_empty_graph_runs_and_misuse_is_refused)
{
    filch_graph *graph = graph_of(nullptr, 0, nullptr, nullptr, 0);
    REQUIRE_OK(filch_graph_run(graph));
    REQUIRE_EQ(filch_graph_add_edge(graph, 0, 0), -EINVAL);
    REQUIRE_EQ(filch_graph_node_status(graph, 0), -EINVAL);
    REQUIRE(!filch_graph_node_name(graph, 0));
    REQUIRE_OK(filch_graph_add_node(graph, meddle, graph, nullptr, nullptr));
    REQUIRE_EQ(filch_graph_node_status(graph, 0), -ECANCELED);
    REQUIRE_EQ(filch_graph_run(graph), -EBUSY);
    REQUIRE_EQ(filch_graph_run(nullptr), -EINVAL);
    REQUIRE_EQ(filch_graph_create(nullptr, nullptr), -EINVAL);
    filch_graph_destroy(graph);
    filch_graph_destroy(nullptr);
}

TEST(a_graph_survives_each_failed_allocation)
{
    enum { COUNT = 40 };
    int error = -ENOMEM;
    for (long granted = 0; error; granted++) {
        test_heap heap = {};
        filch_pool *pool = POOL(.parallelism = 2, .allocator = heap_allocator(&heap));
        atomic_int runs = 0;
        filch_graph *graph;
        heap_fail_after(&heap, granted);
        error = filch_graph_create(pool, &graph);
        for (size_t i = 0; i < COUNT && !error; i++) {
            error =
                filch_graph_add_node(graph, count_run, &runs, i % 16 ? nullptr : "name", nullptr);
            if (!error && i > 0)
                error = filch_graph_add_edge(graph, 0, i);
        }
        if (!error)
            error = filch_graph_run(graph);
        REQUIRE(error ? error == -ENOMEM : atomic_load(&runs) == COUNT);
        heap_recover(&heap);
        if (graph)
            REQUIRE_OK(filch_graph_run(graph));
        filch_graph_destroy(graph);
        filch_pool_destroy(pool);
        REQUIRE_EQ(atomic_load(&heap.live_blocks), 0);
    }
}

/* The text lasts until the next call. */
static const char *dot_of(filch_graph *graph)
{
    static char text[256];
    FILE *out = fdopen(memfd_create("dot", 0), "w+b");
    REQUIRE(out);
    REQUIRE_OK(filch_graph_write_dot(graph, out));
    REQUIRE_OK(fseek(out, 0, SEEK_SET));
    text[fread(text, 1, sizeof text - 1, out)] = '\0';
    fclose(out);
    return text;
}

TEST(graphviz_gets_names_as_plain_text)
{
    char name[] = "a \"b\"];\\N\n&lt;\t\xc3\xa9\xff\\";
    filch_graph *graph = graph_of(nullptr, 1, nullptr, nullptr, 0);
    REQUIRE_OK(filch_graph_add_node(graph, nullptr, nullptr, name, nullptr));
    REQUIRE_OK(filch_graph_add_edge(graph, 1, 0));
    ck_assert_str_eq(filch_graph_node_name(graph, 1), name);
    name[0] = 'x';
    const char *text = dot_of(graph);
    ck_assert_str_eq(text,
                     "digraph {\n    0;\n"
                     "    1 [label=\"a \\\"b\\\"];\\\\N\\n&amp;lt;\\\\x09\xc3\xa9\\\\xff\\\\\"];\n"
                     "    1 -> 0;\n}\n");

    FILE *out = fdopen(memfd_create("dot", 0), "r");
    REQUIRE(out);
    REQUIRE_EQ(filch_graph_write_dot(graph, out), -EIO);
    fclose(out);
    filch_graph_destroy(graph);
}

TEST(graphviz_gets_no_surrogate_or_overlong_character)
{
    filch_graph *graph = graph_of(nullptr, 0, nullptr, nullptr, 0);
    REQUIRE_OK(filch_graph_add_node(graph, nullptr, nullptr, "\xed\xa0\x80\xe0\x80\x80", nullptr));
    const char *text = dot_of(graph);
    REQUIRE(strstr(text, "\\\\xed\\\\xa0\\\\x80\\\\xe0\\\\x80\\\\x80"));
    filch_graph_destroy(graph);
}
