#include "parallel/every_algorithm.h"

static void take_steps(void *ctx, size_t lo, size_t hi)
{
    job *work = ctx;
    for (size_t i = lo; i < hi; i++) {
        increment(&work->begun);
        work->step(work->arg);
    }
}

typedef struct {
    job *work;
    size_t count;
} share;

static void halve_by_joins(void *arg)
{
    const share *whole = arg;
    share left = {whole->work, whole->count / 2};
    share right = {whole->work, whole->count - left.count};
    if (left.count == 0)
        take_steps(whole->work, 0, whole->count);
    else
        filch_join(halve_by_joins, &left, halve_by_joins, &right);
}

FILCH_TASK(void, halve_by_forks, (job *, work), (size_t, count))
{
    if (count < 2) {
        take_steps(work, 0, count);
        return;
    }
    FILCH_FORK(halve_by_forks, work, count / 2);
    FILCH_CALL(halve_by_forks, work, count - count / 2);
    FILCH_JOIN(halve_by_forks);
}

static void take_indexed_steps(void *work, unsigned index, size_t lo, size_t hi)
{
    (void)index;
    take_steps(work, lo, hi);
}

static void take_tile(void *work, size_t row_lo, size_t row_hi, size_t column_lo, size_t column_hi)
{
    take_steps(work, 0, (row_hi - row_lo) * (column_hi - column_lo));
}

/* A sort takes a step every so many comparisons, until all are taken. */
enum { KEYS_PER_STEP = 128, COMPARISONS_PER_STEP = 1024 };

typedef struct {
    job *work;
    atomic_int steps_left;
} sorting;

static void take_step_if_left(sorting *sort)
{
    if (atomic_fetch_sub_explicit(&sort->steps_left, 1, memory_order_relaxed) > 0)
        take_steps(sort->work, 0, 1);
}

static int compare_keys(const void *a, const void *b, void *sort)
{
    static thread_local unsigned comparisons;
    if (comparisons++ % COMPARISONS_PER_STEP == 0)
        take_step_if_left(sort);
    return *(const int *)a - *(const int *)b;
}

static int run_sort(job *work, size_t steps)
{
    size_t count = steps * KEYS_PER_STEP;
    int *keys = zeroed(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (int)(scramble(i) % count);
    sorting sort = {work, work->count};
    filch_sort_options options = {.stable = work->by == BY_STABLE_SORT,
                                  .group = work->group,
                                  .cancellable = work->cancellable};
    int status =
        filch_sort_with(work->pool, keys, count, sizeof *keys, compare_keys, &sort, &options);
    for (size_t i = 1; status == 0 && i < count; i++)
        REQUIRE_LE(keys[i - 1], keys[i]);
    while (status == 0 && sort.steps_left > 0)
        take_step_if_left(&sort);
    free(keys);
    return status;
}

static void add_length(void *unused, void *total, size_t lo, size_t hi)
{
    (void)unused;
    *(size_t *)total += hi - lo;
}

static void add_steps(void *work, void *total, size_t lo, size_t hi)
{
    take_steps(work, lo, hi);
    add_length(nullptr, total, lo, hi);
}

static void add_totals(void *unused, void *left, const void *right)
{
    add_length(unused, left, 0, *(const size_t *)right);
}

static int run_fold(job *work, size_t count)
{
    size_t total = 0;
    filch_reduce_options options = {
        .grain = 1, .group = work->group, .cancellable = work->cancellable};
    int status = work->by == BY_SCAN
                     ? filch_scan_with(work->pool, 0, count, &total, sizeof total, add_length,
                                       add_totals, add_steps, work, &options)
                     : filch_reduce_with(work->pool, 0, count, &total, sizeof total, add_steps,
                                         add_totals, work, &options);
    REQUIRE_EQ(total, status == 0 ? count : 0);
    return status;
}

static int take_node(void *work)
{
    take_steps(work, 0, 1);
    return 0;
}

static int run_graph(job *work)
{
    filch_graph *graph;
    REQUIRE_OK(filch_graph_create(work->pool, &graph));
    for (int i = 0; i < work->count; i++)
        REQUIRE_OK(filch_graph_add_node(graph, take_node, work, nullptr, nullptr));
    int status = filch_graph_run_with(graph, &(filch_graph_options){.group = work->group});
    filch_graph_destroy(graph);
    return status;
}

static int make_item(void *left, void **item)
{
    (void)item;
    return (*(int *)left)-- > 0 ? 0 : FILCH_PIPELINE_END;
}

static int take_item(void *work, void **item)
{
    (void)item;
    return take_node(work);
}

static int run_pipeline(job *work)
{
    int left = work->count;
    filch_stage stages[] = {{.fn = make_item, .ctx = &left},
                            {.fn = take_item, .ctx = work, .parallel = true}};
    return filch_pipeline(work->pool, stages, COUNT_OF(stages),
                          &(filch_pipeline_options){.group = work->group});
}

static int dispatch(job *work)
{
    size_t count = (size_t)work->count;
    filch_for_options ranges = {.group = work->group, .cancellable = work->cancellable};
    filch_for_2d_options tiles = {
        .tile_rows = 1, .group = work->group, .cancellable = work->cancellable};
    switch (work->by) {
    case BY_JOINS:
        filch_run(work->pool, halve_by_joins, &(share){work, count});
        return 0;
    case BY_TYPED_FORKS:
        FILCH_RUN(work->pool, halve_by_forks, work, count);
        return 0;
    case BY_INDEXED_LOOP:
        return filch_for_indexed(work->pool, 0, count, 4, take_indexed_steps, work);
    case BY_LOOP:
        return filch_for_with(work->pool, 0, count, take_steps, work, &ranges);
    case BY_TILES:
        return filch_for_2d_with(work->pool, 0, count, 0, 1, take_tile, work, &tiles);
    case BY_SORT:
    case BY_STABLE_SORT:
        return run_sort(work, count);
    case BY_REDUCE:
    case BY_SCAN:
        return run_fold(work, count);
    case BY_GRAPH:
        return run_graph(work);
    default:
        return run_pipeline(work);
    }
}

int job_run(job *work)
{
    work->begun = 0;
    int status = dispatch(work);
    if (status == 0)
        REQUIRE_EQ(work->begun, work->count);
    return status;
}

void job_complete(void *work)
{
    REQUIRE_OK(job_run(work));
}
