/* FFTW on filch and on its own threads. Both run the same plan, made with FFTW_ESTIMATE. */
#include "libraries.h"

#include "support/pooling.h"
#include "support/work.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

#define SIZES "4096", "65536", "1048576", "nested-4096", "nested-65536"

static fftw_plan plan;
static fftw_complex *samples, *spectra[NESTED_CALLS];

static fftw_complex *zeros(size_t points)
{
    size_t size = points * sizeof(fftw_complex);
    return memset(bench_need("memory", fftw_malloc(size)), 0, size);
}

static void transform(size_t index)
{
    fftw_execute_dft(plan, samples, spectra[index]);
}

static void expect_spectrum(const double *actual, const double *expected, size_t points)
{
    for (size_t i = 0; i < 2 * points; i++)
        bench_expect("a value being near the serial one", fabs(actual[i] - expected[i]) < 1e-6,
                     true);
}

static void run(bench_sample *sample)
{
    const char *variant = (const char *[]){SIZES}[sample->variant];
    size_t points = library_size(sample, variant), calls = library_calls(variant);
    bench_size_default_pool(sample);
    bench_check("fftw_init_threads", fftw_init_threads() ? 0 : EAGAIN);
    samples = zeros(points);
    fftw_complex *expected = zeros(points);
    for (size_t i = 0; i < points; i++)
        samples[i][0] = (double)(bench_hash(i) % 201) - 100;
    fftw_plan serial =
        fftw_plan_dft_1d((int)points, samples, expected, FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(serial);
    fftw_destroy_plan(serial);

    if (strcmp(sample->contestant, "filch") == 0)
        bench_check("fftw_use_filch", fftw_use_filch(nullptr) ? 0 : EAGAIN);
    else if (strcmp(sample->contestant, "fftw-threads") == 0)
        fftw_plan_with_nthreads((int)sample->threads);
    plan = fftw_plan_dft_1d((int)points, samples, expected, FFTW_FORWARD, FFTW_ESTIMATE);
    for (size_t i = 0; i < calls; i++)
        spectra[i] = zeros(points);
    sample->values[0] = library_time(sample, calls, transform);

    for (size_t i = 0; i < calls; i++) {
        expect_spectrum((const double *)spectra[i], (const double *)expected, points);
        fftw_free(spectra[i]);
    }
    fftw_destroy_plan(plan);
    fftw_free(expected);
    fftw_free(samples);
}

/* clang-format off */
BENCH_WORKLOAD(fftw,
    .name = "fftw",
    .family = "libraries",
    .summary = "a complex transform of so many points; nested, four at once in a parallel loop",
    .variants = {SIZES},
    .threads = {2},
    .metrics = {{"time", "us"}},
    .targets = {{BENCH_RATIO, 2, .variant = "4096"}, {BENCH_RATIO, 2, .variant = "nested-4096"},
                {BENCH_RATIO, 2, .variant = "nested-65536"}, {BENCH_RATIO, 1 / 1.05}},
    .entries = {{"filch", run}, {"fftw-threads", run}, {"serial", run, .reference = true}})
/* clang-format on */
