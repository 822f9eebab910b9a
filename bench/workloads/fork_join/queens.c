/* N-queens as Cilk's examples have it: a fork for every queen that can be placed. */
#include "support/forking.h"

#include <filch.h>

enum { MIN_SIZE = 6, USUAL_SIZE = 12, MAX_SIZE = 14, MUTEX_CUTOFF = 3 };

static const struct {
    uint64_t solutions, placements;
} known[MAX_SIZE + 1] = {
    [6] = {4, 152},         [7] = {40, 551},         [8] = {92, 2056},
    [9] = {352, 8393},      [10] = {724, 35538},     [11] = {2680, 166925},
    [12] = {14200, 856188}, [13] = {73712, 4674889}, [14] = {365596, 27358552},
};

/* Four bits hold each queen's column, the newest lowest. */
typedef struct {
    uint64_t queens;
    int rows;
    uint64_t solutions;
} board;

static int size;

/* One copy for all, so that no contestant gains by how its loop happens to be laid out. */
__attribute__((noinline, aligned(64))) static unsigned safe_columns(uint64_t queens, int rows)
{
    unsigned safe = 0;
    for (int column = 0; column < size; column++) {
        int distance = 1;
        for (uint64_t rest = queens; distance <= rows; distance++, rest >>= 4) {
            int offset = (int)(rest & 15) - column;
            if (offset == 0 || offset == distance || offset == -distance)
                break;
        }
        safe |= (unsigned)(distance > rows) << column;
    }
    return safe;
}

static uint64_t with_lowest(uint64_t queens, unsigned columns)
{
    return queens << 4 | (uint64_t)__builtin_ctz(columns);
}

static uint64_t count_serially(uint64_t queens, int rows)
{
    if (rows == size)
        return 1;
    uint64_t solutions = 0;
    for (unsigned safe = safe_columns(queens, rows); safe; safe &= safe - 1)
        solutions += count_serially(with_lowest(queens, safe), rows + 1);
    return solutions;
}

static void serial(void *arg)
{
    board *job = arg;
    job->solutions = count_serially(job->queens, job->rows);
}

FILCH_TASK(uint64_t, count, (uint64_t, queens), (int, rows))
{
    if (rows == size)
        return 1;
    int forks = 0;
    for (unsigned safe = safe_columns(queens, rows); safe; safe &= safe - 1, forks++)
        FILCH_FORK(count, with_lowest(queens, safe), rows + 1);
    uint64_t solutions = 0;
    while (forks-- > 0)
        solutions += FILCH_JOIN(count);
    return solutions;
}

static void typed(void *arg)
{
    board *job = arg;
    job->solutions = FILCH_RUN(nullptr, count, job->queens, job->rows);
}

static int forking_rows = MAX_SIZE;

static void by_each(void *arg)
{
    board *job = arg;
    if (job->rows == size || job->rows == forking_rows) {
        serial(job);
        return;
    }
    board children[MAX_SIZE];
    size_t forks = 0;
    for (unsigned safe = safe_columns(job->queens, job->rows); safe; safe &= safe - 1)
        children[forks++] = (board){with_lowest(job->queens, safe), job->rows + 1};
    if (forks > 0)
        bench_forks->each(by_each, children, sizeof *children, forks);
    while (forks-- > 0)
        job->solutions += children[forks].solutions;
}

static void with_cutoff(void *arg)
{
    forking_rows = MUTEX_CUTOFF;
    by_each(arg);
}

static void check(void *arg)
{
    board *job = arg;
    bench_expect("the number of solutions", job->solutions, known[size].solutions);
    job->solutions = 0;
}

static void run(bench_sample *sample)
{
    size_t wanted = bench_scaled(sample, known[USUAL_SIZE].placements);
    for (size = MIN_SIZE; size < MAX_SIZE && known[size].placements < wanted;)
        size++;
    board empty = {};
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){&empty, check, (double)known[size].placements});
}

/* clang-format off */
BENCH_WORKLOAD(queens,
    .name = "n-queens",
    .family = "fork-join",
    .summary = "count the ways to place 12 queens, with a fork per placement",
    .quick = true,
    .metrics = {{"time", "ns/node"}},
    .targets = {{BENCH_RATIO, 1 / 1.05, "serial", .threads = 1},
                {BENCH_RATIO, 1.9, "serial", .threads = 2}},
    .entries = {
        {"filch", run, typed},
        BENCH_FORK_RIVALS(run, by_each, by_each),
        {"mutex-cutoff", run, with_cutoff, "needs a cut-off: serial after 3 rows", .reference = true},
        {"serial", run, serial, .reference = true},
    })
/* clang-format on */
