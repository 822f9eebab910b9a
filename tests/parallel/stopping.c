/* What stops an algorithm, and what its group does not take it for. */
#include "common.h"

static filch_pool *pool;
static filch_group *group;
static atomic_int arrivals;

static int make_items_for_ever(void *ctx, void **item)
{
    (void)ctx, (void)item;
    arrivals++;
    return 0;
}

static void *run_endless_pipeline(void *unused)
{
    filch_stage source = {.fn = make_items_for_ever};
    REQUIRE_EQ(filch_pipeline(nullptr, &source, 1, nullptr), -ECANCELED);
    return unused;
}

static int poll_until_cancelled(void *unused)
{
    (void)unused;
    arrivals++;
    WAIT_UNTIL(filch_cancelled());
    return 0;
}

static int run_inner_pipeline(void *unused)
{
    run_endless_pipeline(unused);
    return 0;
}

static int never_run(void *unused)
{
    REQUIRE(unused);
    return 0;
}

static void run_graph_from(int (*first)(void *))
{
    filch_graph *graph;
    REQUIRE_OK(filch_graph_create(nullptr, &graph));
    REQUIRE_OK(filch_graph_add_node(graph, first, nullptr, nullptr, nullptr));
    REQUIRE_OK(filch_graph_add_node(graph, never_run, nullptr, nullptr, nullptr));
    REQUIRE_OK(filch_graph_add_edge(graph, 0, 1));
    REQUIRE_EQ(filch_graph_run(graph), -ECANCELED);
    filch_graph_destroy(graph);
}

static void *run_polling_graph(void *unused)
{
    run_graph_from(poll_until_cancelled);
    return unused;
}

static void *run_pipeline_in_graph(void *unused)
{
    run_graph_from(run_inner_pipeline);
    return unused;
}

TEST_EACH(graphs_and_pipelines_stop_with_the_future_of_their_task, variant, 3 * POOL_KINDS)
{
    void *(*const tasks[])(void *) = {run_endless_pipeline, run_polling_graph,
                                      run_pipeline_in_graph};
    filch_future *future;
    pool = pool_of_kind(variant / 3);
    REQUIRE_OK(filch_async(pool, &future, tasks[variant % 3], nullptr));
    WAIT_UNTIL(arrivals > 0);
    filch_future_cancel(future);
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
    filch_future_release(future);
    filch_pool_destroy(pool);
}

static void *reset_group(void *unused)
{
    REQUIRE_OK(filch_group_reset(group));
    return unused;
}

static void give_up_as_the_group_is_reset(void *ctx, size_t lo, size_t hi)
{
    (void)lo, (void)hi;
    filch_group_cancel(group);
    REQUIRE(filch_cancelled());
    join_thread(spawn_thread(reset_group, ctx));
}

TEST(a_loop_reports_a_cancellation_though_its_group_was_reset_meanwhile)
{
    pool = fixed_pool(2);
    group = group_of(pool);
    REQUIRE_EQ(filch_for_with(pool, 0, 1, give_up_as_the_group_is_reset, nullptr,
                              &(filch_for_options){.group = group}),
               -ECANCELED);
    filch_group_destroy(group);
    filch_pool_destroy(pool);
}

static void require_wait_gives(void *expected, size_t lo, size_t hi)
{
    (void)lo, (void)hi;
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), AS_INT(expected));
}

static void loop_and_wait(void *expected)
{
    REQUIRE_OK(filch_for_with(pool, 0, 1000, require_wait_gives, expected,
                              &(filch_for_options){.grain = 1, .group = group}));
}

TEST_EACH(a_loop_is_no_task_of_its_group_unless_its_caller_is, kind, POOL_KINDS)
{
    pool = pool_of_kind(kind);
    group = group_of(pool);
    loop_and_wait(AS_POINTER(0));
    REQUIRE_OK(filch_group_submit(group, loop_and_wait, AS_POINTER(-EDEADLK)));
    filch_group_destroy(group);
    filch_pool_destroy(pool);
}

static atomic_int slabs_asked_for;

/* Without a record for its job, a caller that cannot take part runs the algorithm from outside. */
static void *refuse_first_slab(void *context, size_t size, size_t alignment)
{
    (void)context;
    void *block = nullptr;
    if (size != (size_t)64 * 1024 || slabs_asked_for++ > 0)
        REQUIRE((block = aligned_allocate(size, alignment)));
    return block;
}

static void release_block(void *context, void *block, size_t size)
{
    (void)context, (void)size;
    aligned_release(block);
}

static void *begin_discard(void *unused)
{
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DISCARD, 0), -ETIMEDOUT);
    return unused;
}

static int discard_and_go_on(void *ctx, void **item)
{
    (void)item;
    join_thread(spawn_thread(begin_discard, ctx));
    return 0;
}

TEST(a_pipeline_that_is_awaited_from_outside_reports_a_discard)
{
    pool = POOL(.max_workers = 1,
                .allocator = {.allocate = refuse_first_slab, .release = release_block});
    filch_stage source = {.fn = discard_and_go_on};
    REQUIRE_EQ(filch_pipeline(pool, &source, 1, &(filch_pipeline_options){.limit = 1}), -ECANCELED);
    REQUIRE_GE(slabs_asked_for, 2);
    filch_pool_destroy(pool);
}
