/* Runs FFTW and libjxl on filch from wherever a program might call them, and compares each result
 * with the library's serial one. */
#include "adapters.h"
#include "pictures.h"

#include <complex.h>
#include <err.h>
#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* libjxl shares out a picture in squares of 256 pixels. */
enum { POINTS = 1 << 16, SIDE = 520, NESTED_CALLS = 3, THREADS = 4 };

static fftw_complex *samples, *serial_spectrum;
static fftw_plan plan;
static bytes serial_file, serial_pixels;

static void require(bool holds, const char *what)
{
    if (!holds)
        errx(EXIT_FAILURE, "wrong: %s", what);
}

static fftw_complex *zeros(void)
{
    fftw_complex *points = fftw_alloc_complex(POINTS);
    require(points, "no memory");
    return memset(points, 0, POINTS * sizeof *points);
}

static fftw_plan make_plan(void)
{
    return fftw_plan_dft_1d(POINTS, samples, serial_spectrum, FFTW_FORWARD, FFTW_ESTIMATE);
}

static void find_serial_results(void)
{
    samples = zeros();
    serial_spectrum = zeros();
    for (int i = 0; i < POINTS; i++)
        samples[i] = (double)(i % 17 + (i == 1)) + (double)(i % 5) * (double complex)I;
    fftw_plan serial = make_plan();
    fftw_execute(serial);
    fftw_destroy_plan(serial);
    serial_file = picture_encode(SIDE, (picture_runner){});
    serial_pixels = picture_decode(serial_file, SIDE, (picture_runner){});
}

static void use_libraries(void)
{
    /* A parallel plan factors the transform in another way, so it rounds differently. */
    fftw_complex *spectrum = zeros();
    fftw_execute_dft(plan, samples, spectrum);
    for (int i = 0; i < POINTS; i++)
        require(cabs(spectrum[i] - serial_spectrum[i]) < 1e-6, "the spectrum");
    fftw_free(spectrum);

    picture_runner runner = {jxl_run_on_filch, nullptr};
    require(bytes_match(picture_encode(SIDE, runner), serial_file), "the compressed picture");
    require(bytes_match(picture_decode(serial_file, SIDE, runner), serial_pixels), "the pixels");
}

static void in_a_loop(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi; i++)
        use_libraries();
}

static void in_a_cancelled_task(void *group)
{
    filch_group_cancel(group);
    require(filch_cancelled(), "the task is not cancelled");
    use_libraries();
}

int main(void)
{
    require(!filch_default_pool_configure(&(filch_config){.parallelism = THREADS}), "the pool");
    require(fftw_init_threads(), "FFTW's threads");
    find_serial_results();
    require(fftw_use_filch(nullptr), "FFTW's threads");
    plan = make_plan();
    char *steps = fftw_sprint_plan(plan);
    require(strstr(steps, "-thr-"), "the plan is serial");
    free(steps);

    use_libraries();
    puts("from main: right");

    require(!filch_for(nullptr, 0, NESTED_CALLS, in_a_loop, nullptr), "the outer loop");
    puts("nested in a loop: right");

    filch_group *group;
    require(!filch_group_create(nullptr, &group), "making a group");
    require(!filch_group_submit(group, in_a_cancelled_task, group), "submitting");
    require(filch_group_wait(group, FILCH_FOREVER) == -ECANCELED, "the group's status");
    filch_group_destroy(group);
    puts("in a cancelled task: right");

    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        use_libraries();
        _exit(EXIT_SUCCESS);
    }
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "the forked child");
    puts("after fork: right");
}
