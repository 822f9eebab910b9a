/* Memory: what ten million queued tasks take, and what is still held once they have run. */
#include "support/pooling.h"
#include "support/system.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#define MOST_TASKS 1e7
#define REST_NS (500 * BENCH_MS)

/* Every task that starts before the queue is full waits at this gate. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static _Atomic(bool) gate_open;

static void task(void *number)
{
    if (!atomic_load_explicit(&gate_open, memory_order_relaxed)) {
        pthread_rwlock_rdlock(&gate);
        pthread_rwlock_unlock(&gate);
    }
    tally_task(number);
}

static void run(bench_sample *sample)
{
    /* No more at larger scales: some rivals already need over a gigabyte. */
    double scale = fmin(sample->scale, 1);
    uint64_t tasks = (uint64_t)(MOST_TASKS * scale);
    bench_pool pool = bench_pool_open(sample, task, 0);
    double empty = bench_resident_bytes();

    bench_start(sample);
    pthread_rwlock_wrlock(&gate);
    bench_submit_all(pool, tasks);
    sample->values[0] = (bench_resident_bytes() - empty) / (double)tasks;
    atomic_store_explicit(&gate_open, true, memory_order_relaxed);
    pthread_rwlock_unlock(&gate);
    bench_pool_leave(pool);
    tally_wait(tasks);
    bench_stop(sample);

    bench_sleep((int64_t)(REST_NS * scale));
    sample->values[1] = fmax(0, bench_resident_bytes() - empty) / BENCH_MIB;
    bench_pool_close(pool);
    tally_expect(tasks, 1);
}

/* clang-format off */
BENCH_WORKLOAD(backlog,
    .name = "backlog",
    .family = "submission",
    .summary = "memory for ten million queued tasks, and 500 ms after the last has run",
    .max_runs = 1,
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"queued", "bytes/task"}, {"kept", "MiB", .ideally_zero = true}},
    .targets = {{BENCH_LIMIT, 32, .metric = "queued"}, {BENCH_LIMIT, 4, .metric = "kept"}},
    .entries = {
        {"filch", run},
        {"mutex", run, .note = "stores no function per task"},
        {"glib", BENCH_IF_GLIB(run), .note = "stores no function per task"},
        {"libuv", BENCH_IF_LIBUV(run)},
        {"tbb", BENCH_IF_TBB(run)},
        {"rayon", BENCH_IF_RAYON(run)},
    })
/* clang-format on */
