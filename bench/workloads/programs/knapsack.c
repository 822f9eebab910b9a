/* Branch and bound on 0-1 knapsacks. All tasks prune by the best value so far, so the order in
 * which a runtime explores changes how much work there is.
 */
#include "support/forking.h"
#include "support/work.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ITEMS = 50, USUAL_PROBLEMS = 8, MAX_WEIGHT = 1000, BONUS = 100 };

typedef struct {
    int weight, value;
} item;

typedef struct {
    item items[ITEMS]; /* the most value per weight first */
    int capacity, optimum;
    _Atomic(int) best; /* a bare number that publishes nothing, so relaxed */
} problem;

typedef struct {
    problem *of;
    int next, room, value;
} choice;

static size_t problem_count;

/* What the choice could reach if items could be cut. */
static int bound(choice at)
{
    for (; at.next < ITEMS; at.next++) {
        item candidate = at.of->items[at.next];
        if (candidate.weight > at.room)
            return at.value + candidate.value * at.room / candidate.weight;
        at.room -= candidate.weight;
        at.value += candidate.value;
    }
    return at.value;
}

static void explore(void *arg)
{
    const choice *at = arg;
    int best = atomic_load_explicit(&at->of->best, memory_order_relaxed);
    while (at->value > best &&
           !atomic_compare_exchange_weak_explicit(&at->of->best, &best, at->value,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    if (at->next == ITEMS || bound(*at) <= best)
        return;
    item candidate = at->of->items[at->next];
    choice with = {at->of, at->next + 1, at->room - candidate.weight, at->value + candidate.value};
    choice without = {at->of, at->next + 1, at->room, at->value};
    if (with.room >= 0)
        bench_forks->join(explore, &with, explore, &without);
    else
        explore(&without);
}

static void solve_all(void *arg)
{
    problem *problems = arg;
    for (size_t i = 0; i < problem_count; i++)
        explore(&(choice){&problems[i], 0, problems[i].capacity, 0});
}

static void check(void *arg)
{
    problem *problems = arg;
    for (size_t i = 0; i < problem_count; i++) {
        int best = atomic_exchange_explicit(&problems[i].best, 0, memory_order_relaxed);
        bench_expect("the best value", (uint64_t)best, (uint64_t)problems[i].optimum);
    }
}

static int optimum_by_table(const problem *posed)
{
    int *best = bench_alloc((size_t)posed->capacity + 1, sizeof *best);
    for (const item *each = posed->items; each < posed->items + ITEMS; each++)
        for (int room = posed->capacity; room >= each->weight; room--)
            if (best[room] < best[room - each->weight] + each->value)
                best[room] = best[room - each->weight] + each->value;
    int optimum = best[posed->capacity];
    free(best);
    return optimum;
}

static int lighter_first(const void *a, const void *b)
{
    return ((const item *)a)->weight - ((const item *)b)->weight;
}

/* Values that follow the weights closely make the bound weak and the search long. */
static void pose(problem *posed, uint64_t seed)
{
    int total = 0;
    for (uint64_t i = 0; i < ITEMS; i++) {
        int weight = 1 + (int)(bench_hash(seed * ITEMS + i) % MAX_WEIGHT);
        posed->items[i] = (item){weight, weight + BONUS};
        total += weight;
    }
    qsort(posed->items, ITEMS, sizeof *posed->items, lighter_first);
    posed->capacity = total / 2;
    posed->optimum = optimum_by_table(posed);
}

static void run(bench_sample *sample)
{
    problem_count = bench_scaled(sample, USUAL_PROBLEMS);
    problem *problems = bench_alloc(problem_count, sizeof *problems);
    for (size_t i = 0; i < problem_count; i++)
        pose(&problems[i], i % USUAL_PROBLEMS); /* a larger scale repeats the same ones */
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){problems, check, (double)problem_count});
    free(problems);
}

/* clang-format off */
BENCH_WORKLOAD(knapsack,
    .name = "knapsack",
    .family = "programs",
    .summary = "branch and bound on hard knapsacks, with a fork per choice",
    .metrics = {{"time", "ns/problem"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run, solve_all},
        BENCH_FORK_RIVALS(run, solve_all, solve_all),
        {"serial", run, solve_all, .reference = true},
    })
/* clang-format on */
