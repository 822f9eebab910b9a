/* A million pending timers: the cost of starting and cancelling them, and how late one more is. */
#include "bench.h"
#include "support/percentile.h"
#include "support/system.h"
#include "support/work.h"

#include <filch.h>
#if BENCH_HAVE_LIBUV
#include <uv.h>
#endif

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>

enum { USUAL_TIMERS = 1000000, USUAL_SHOTS = 100, HOUR_MS = 3600000 };

/* A prime above any count of timers, so that stepping by it visits each once, out of order. */
#define SCATTER UINT64_C(2654435761)
#define REST_NS (500 * BENCH_MS)

typedef struct {
    void (*start)(size_t index);
    void (*cancel)(size_t index);
    void (*finish)(void);
} timer_kind;

static size_t count;

static uint64_t delay_ms(size_t index)
{
    return HOUR_MS + bench_hash(index) % HOUR_MS;
}

static void never(void *unused)
{
    (void)unused;
    bench_wrong("the number of timers that fired early", 1, 0);
}

static void measure_churn(bench_sample *sample, timer_kind kind, double resident_before)
{
    bench_start(sample);
    int64_t began = bench_now();
    for (size_t i = 0; i < count; i++)
        kind.start(i);
    int64_t started = bench_now();
    for (size_t i = 0; i < count; i++)
        kind.cancel(i * SCATTER % count);
    sample->values[0] = (double)(started - began) / (double)count;
    sample->values[1] = (double)(bench_now() - started) / (double)count;
    bench_stop(sample);

    kind.finish();
    bench_sleep((int64_t)(REST_NS * fmin(sample->scale, 1)));
    sample->values[2] = fmax(0, bench_resident_bytes() - resident_before) / BENCH_MIB;
}

static filch_pool *pool;
static filch_timer **handles;

static void start_filch(size_t index)
{
    int64_t delay = (int64_t)delay_ms(index) * BENCH_MS;
    BENCH_CHECK(filch_timer_start(pool, &handles[index], never, nullptr, delay, 0));
}

static void cancel_filch(size_t index)
{
    BENCH_CHECK(filch_timer_cancel(handles[index]));
    filch_timer_release(handles[index]);
}

static void finish_filch(void)
{
    BENCH_CHECK(filch_pool_wait(pool, FILCH_FOREVER)); /* a timer still pending would hang it */
    free(handles);
}

static void open_filch(const bench_sample *sample)
{
    count = bench_scaled(sample, USUAL_TIMERS);
    handles = bench_alloc(count, sizeof *handles);
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = sample->threads}));
}

static void churn_filch(bench_sample *sample)
{
    open_filch(sample);
    measure_churn(sample, (timer_kind){start_filch, cancel_filch, finish_filch},
                  bench_resident_bytes());
    BENCH_CHECK(filch_pool_destroy(pool));
}

#if BENCH_HAVE_LIBUV
static uv_loop_t loop;
static uv_timer_t *uv_timers;

static void never_uv(uv_timer_t *timer)
{
    never(timer);
}

static void start_uv(size_t index)
{
    BENCH_CHECK(uv_timer_init(&loop, &uv_timers[index]));
    BENCH_CHECK(uv_timer_start(&uv_timers[index], never_uv, delay_ms(index), 0));
}

static void cancel_uv(size_t index)
{
    uv_close((uv_handle_t *)&uv_timers[index], nullptr);
}

static void finish_uv(void)
{
    uv_run(&loop, UV_RUN_DEFAULT);
    BENCH_CHECK(uv_loop_close(&loop));
    free(uv_timers);
}

static void churn_uv(bench_sample *sample)
{
    count = bench_scaled(sample, USUAL_TIMERS);
    uv_timers = bench_alloc(count, sizeof *uv_timers);
    BENCH_CHECK(uv_loop_init(&loop));
    measure_churn(sample, (timer_kind){start_uv, cancel_uv, finish_uv}, bench_resident_bytes());
}
#endif

/* `shoot` waits a millisecond, and returns the time at which it got to act. */
static void measure_lateness(bench_sample *sample, int64_t (*shoot)(void))
{
    size_t shots = bench_scaled(sample, USUAL_SHOTS);
    double *late_us = bench_alloc(shots, sizeof *late_us);
    bench_start(sample);
    for (size_t i = 0; i < shots; i++) {
        int64_t due = bench_now() + BENCH_MS;
        late_us[i] = (double)(shoot() - due) / BENCH_US;
        bench_expect("the number of timers that fired early", late_us[i] < 0, 0);
    }
    bench_stop(sample);
    sample->values[0] = bench_percentile(late_us, shots, 50);
    free(late_us);
}

static sem_t fired;

static void stamp(void *fired_at)
{
    *(int64_t *)fired_at = bench_now();
    sem_post(&fired);
}

static int64_t shoot_filch(void)
{
    int64_t fired_at = 0;
    BENCH_CHECK(filch_timer_start(pool, nullptr, stamp, &fired_at, BENCH_MS, 0));
    sem_wait(&fired);
    return fired_at;
}

static void lateness_filch(bench_sample *sample)
{
    sem_init(&fired, 0, 0);
    open_filch(sample);
    for (size_t i = 0; i < count; i++)
        start_filch(i);
    measure_lateness(sample, shoot_filch);
    for (size_t i = 0; i < count; i++)
        cancel_filch(i);
    finish_filch();
    BENCH_CHECK(filch_pool_destroy(pool));
}

static int64_t shoot_nanosleep(void)
{
    bench_sleep(BENCH_MS);
    return bench_now();
}

static void lateness_nanosleep(bench_sample *sample)
{
    measure_lateness(sample, shoot_nanosleep);
}

/* clang-format off */
BENCH_WORKLOAD(churn,
    .name = "timers",
    .family = "tasks",
    .summary = "start a million timers, cancel them in another order, and rest 500 ms",
    .max_runs = 3,
    .threads = {2},
    .metrics = {{"start", "ns/timer"}, {"cancel", "ns/timer"},
                {"kept", "MiB", .ideally_zero = true}},
    .targets = {{BENCH_LIMIT, 4, .metric = "kept"}, {BENCH_RATIO, 1, "libuv", .metric = "start"},
                {BENCH_RATIO, 1, "libuv", .metric = "cancel"}},
    .entries = {
        {"filch", churn_filch},
        {"libuv", BENCH_IF_LIBUV(churn_uv), .note = "one thread, and one array for all handles"},
    })

BENCH_WORKLOAD(lateness,
    .name = "timer-lateness",
    .family = "tasks",
    .summary = "how late a timer of 1 ms runs while a million others are pending",
    .max_runs = 3,
    .threads = {2},
    .metrics = {{"median lateness", "us"}},
    .targets = {{BENCH_RATIO, 0.5, "nanosleep"}},
    .entries = {
        {"filch", lateness_filch},
        {"nanosleep", lateness_nanosleep, .note = "a bare clock_nanosleep", .reference = true},
    })
/* clang-format on */
