/* Adaptive integration by trapezoids: tiny tasks in a tree whose shape depends on the data. */
#include "contestants/native.h"
#include "support/forking.h"

#include <filch.h>

#include <math.h>

#define UPPER_LIMIT 100.0
#define USUAL_TOLERANCE 1e-11

typedef struct {
    double area;
    uint64_t splits;
} estimate;

static uint64_t expected_splits;

static double height(double x)
{
    return (x * x + 1) * x;
}

/* Stores the finer estimate of the area between a and b, and says whether it is good enough. */
static bool settles(double a, double fa, double b, double fb, double fm, double tolerance,
                    double *fine)
{
    double coarse = (fa + fb) * (b - a) / 2;
    *fine = (fa + 2 * fm + fb) * (b - a) / 4;
    return fabs(*fine - coarse) <= tolerance;
}

static estimate add(estimate left, estimate right)
{
    return (estimate){left.area + right.area, left.splits + right.splits + 1};
}

static void store(area_job *job, estimate found)
{
    job->area = found.area;
    job->splits = found.splits;
}

static estimate integrate_serially(double a, double fa, double b, double fb, double tolerance)
{
    double m = (a + b) / 2, fm = height(m), area;
    if (settles(a, fa, b, fb, fm, tolerance, &area))
        return (estimate){area, 0};
    return add(integrate_serially(a, fa, m, fm, tolerance),
               integrate_serially(m, fm, b, fb, tolerance));
}

static void serial(void *arg)
{
    area_job *job = arg;
    store(job, integrate_serially(job->left, job->left_height, job->right, job->right_height,
                                  job->tolerance));
}

FILCH_TASK(estimate, integrate, (double, a), (double, fa), (double, b), (double, fb),
           (double, tolerance))
{
    double m = (a + b) / 2, fm = height(m), area;
    if (settles(a, fa, b, fb, fm, tolerance, &area))
        return (estimate){area, 0};
    FILCH_FORK(integrate, m, fm, b, fb, tolerance);
    estimate left = FILCH_CALL(integrate, a, fa, m, fm, tolerance);
    return add(left, FILCH_JOIN(integrate));
}

static void typed(void *arg)
{
    area_job *job = arg;
    store(job, FILCH_RUN(nullptr, integrate, job->left, job->left_height, job->right,
                         job->right_height, job->tolerance));
}

static void by_join(void *arg)
{
    area_job *job = arg;
    double m = (job->left + job->right) / 2, fm = height(m);
    if (settles(job->left, job->left_height, job->right, job->right_height, fm, job->tolerance,
                &job->area))
        return;
    area_job left = {job->left, job->left_height, m, fm, job->tolerance};
    area_job right = {m, fm, job->right, job->right_height, job->tolerance};
    bench_forks->join(by_join, &left, by_join, &right);
    store(job, add((estimate){left.area, left.splits}, (estimate){right.area, right.splits}));
}

/* Compilers may round differently, so neither figure need match to the last place. */
static void check(void *arg)
{
    area_job *job = arg;
    double exact = pow(UPPER_LIMIT, 4) / 4 + pow(UPPER_LIMIT, 2) / 2;
    bench_expect("the area in ppm of the exact one", (uint64_t)round(1e6 * job->area / exact),
                 1000000);
    bench_expect("the splits in percent of the serial run's",
                 (uint64_t)round(100 * (double)job->splits / (double)expected_splits), 100);
    store(job, (estimate){0, 0});
}

static void run(bench_sample *sample)
{
    /* A trapezoid's error goes with the cube of its width. */
    double tolerance = fmin(1e-3, USUAL_TOLERANCE / pow(sample->scale, 3));
    area_job job = {0, height(0), UPPER_LIMIT, height(UPPER_LIMIT), tolerance};
    serial(&job);
    expected_splits = job.splits;
    check(&job);
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){&job, check, (double)expected_splits});
}

/* clang-format off */
BENCH_WORKLOAD(integrate,
    .name = "integrate",
    .family = "programs",
    .summary = "adaptive integration of a cubic, with a fork per split",
    .metrics = {{"time", "ns/fork"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run, typed},
        BENCH_FORK_RIVALS(run, by_join, bench_rayon_integrate),
        {"serial", run, serial, .reference = true},
    })
/* clang-format on */
