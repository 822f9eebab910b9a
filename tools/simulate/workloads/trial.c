/* One trial: a workload, run by one pool on some number of CPUs. tools/filch-simulate starts it.
 *
 * usage: PROGRAM WORKLOAD filch|team|mutex CPUS SCALE EXPLAIN [NAME=NUMBER...]
 * With no arguments it lists the workloads.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

enum { MOST_CPUS = 256, WARM_UP_PER_CPU = 100 * MICROSECOND };

struct trial trial;

struct request {
    const char *runner;
    unsigned runs;
    bool explains;
};

static const struct workload *const lists[] = {fork_workloads, task_workloads, loop_workloads,
                                               flow_workloads, sort_workloads, nullptr};

/* Checking is no part of what is simulated. */
__attribute__((no_sanitize_thread)) static uint64_t sum_of_hashes(size_t lo, size_t hi)
{
    uint64_t sum = 0;
    for (size_t item = lo; item < hi; item++)
        sum += hash(item);
    return sum;
}

void do_items(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    double span = (double)(hi - lo) * (double)trial.workload->item_ns;
    if (trial.workload->cost_rises)
        span *= (double)(lo + hi) / (double)trial.items;
    machine_work(span);
    machine_tally(sum_of_hashes(lo, hi));
}

void do_item(void *number)
{
    do_items(nullptr, (size_t)number, (size_t)number + 1);
}

static void linger(void *unused)
{
    (void)unused;
    machine_work((double)trial.cpus * WARM_UP_PER_CPU);
}

static void start_filch(void)
{
    MUST(filch_pool_create(&trial.pool, &(filch_config){.parallelism = trial.cpus}));
    if (trial.workload->starts_cold)
        return;
    for (unsigned cpu = 0; cpu < trial.cpus; cpu++)
        MUST(filch_submit(trial.pool, linger, nullptr));
    MUST(filch_pool_wait(trial.pool, FILCH_FOREVER));
}

struct times {
    int64_t elapsed, cpu;
};

static void time_run(void (*run)(void), struct times *sum)
{
    const struct workload *workload = trial.workload;
    bool is_filch = run == workload->run;
    if (is_filch && workload->prepare)
        workload->prepare();
    uint64_t expected = workload->item_ns ? sum_of_hashes(0, trial.items) : 0;
    machine_work((double)workload->gap_ns);

    int64_t cpu_before = machine_cpu_time(), began = clock_now();
    run();
    sum->elapsed += clock_now() - began;
    sum->cpu += machine_cpu_time() - cpu_before;
    if (machine_take_tally() != expected)
        fail("wrong answer: an item was skipped or repeated");
    if (is_filch && workload->is_right && !workload->is_right())
        fail("wrong answer");
}

static void *run_trial(void *arg)
{
    const struct request request = *(const struct request *)arg;
    void (*run)(void) = trial.workload->run;
    if (strcmp(request.runner, "filch") == 0) {
        start_filch();
    } else if (strcmp(request.runner, "team") == 0 && trial.workload->has_yardsticks) {
        team_start();
        run = team_run;
    } else if (strcmp(request.runner, "mutex") == 0 && trial.workload->has_yardsticks) {
        mutex_pool_start();
        run = mutex_pool_run;
    } else {
        refuse("'%s' cannot run %s", request.runner, trial.workload->name);
    }

    struct times warm_up = {}, sum = {};
    if (!trial.workload->starts_cold)
        time_run(run, &warm_up);
    if (request.explains)
        machine_begin_explaining();
    unsigned runs = 0;
    do
        time_run(run, &sum);
    while (++runs < request.runs);
    machine_end_explaining();

    printf("times %" PRId64 " %" PRId64 " %" PRId64 " %u\n", sum.elapsed / runs, sum.cpu / runs,
           (int64_t)trial.items * trial.workload->item_ns, runs);
    fflush(stdout);
    _Exit(0);
}

static const struct workload *find_or_list(const char *name)
{
    for (const struct workload *const *list = lists; *list; list++) {
        for (const struct workload *workload = *list; workload->name; workload++) {
            if (!name)
                printf("%s %d %s\n", workload->name, workload->has_yardsticks,
                       workload->description);
            else if (strcmp(name, workload->name) == 0)
                return workload;
        }
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    const struct workload *workload = trial.workload = find_or_list(argv[1]);
    if (argc == 1)
        return 0;
    if (!workload || argc < 6)
        refuse("run this through tools/filch-simulate");
    trial.cpus = (unsigned)number_between("CPUS", argv[3], 1, MOST_CPUS);
    double items = (double)workload->items * number_between("SCALE", argv[4], 0.01, 100);
    trial.items = (size_t)(items * (workload->items_are_per_cpu ? trial.cpus : 1) + 0.5);

    static struct request request;
    request.runner = argv[2];
    request.runs = workload->runs ? workload->runs : 1;
    request.explains = number_between("EXPLAIN", argv[5], 0, 1) != 0;
    machine_run(trial.cpus, argv + 6, run_trial, &request);
}
