/* Decoding JPEG XL on filch and on libjxl's two runners. A runner of libjxl's serves one call at a
 * time, so each of the nested calls has its own, made beforehand.
 */
#include "libraries.h"

#include "../examples/libraries/pictures.h"
#include "support/pooling.h"

#include <jxl/resizable_parallel_runner.h>
#include <jxl/thread_parallel_runner.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SIZES "64", "512", "1024", "nested-64", "nested-512"

static uint32_t side;
static bytes file, expected;
static picture_runner runners[NESTED_CALLS];

static void decode(size_t index)
{
    bench_expect("the pixels being the serial run's",
                 bytes_match(picture_decode(file, side, runners[index]), expected), true);
}

/* libjxl's runners last as long as the sample's process. */
static picture_runner make_runner(const bench_sample *sample)
{
    if (strcmp(sample->contestant, "filch") == 0)
        return (picture_runner){jxl_run_on_filch, nullptr};
    if (strcmp(sample->contestant, "jxl-threads") == 0)
        return (picture_runner){JxlThreadParallelRunner,
                                JxlThreadParallelRunnerCreate(nullptr, sample->threads)};
    if (strcmp(sample->contestant, "jxl-resizable") == 0) {
        void *runner = bench_need("a runner", JxlResizableParallelRunnerCreate(nullptr));
        uint32_t suggested = JxlResizableParallelRunnerSuggestThreads(side, side);
        JxlResizableParallelRunnerSetThreads(runner, MIN(suggested, sample->threads));
        return (picture_runner){JxlResizableParallelRunner, runner};
    }
    return (picture_runner){};
}

static void run(bench_sample *sample)
{
    const char *variant = (const char *[]){SIZES}[sample->variant];
    size_t calls = library_calls(variant);
    side = (uint32_t)library_size(sample, variant);
    bench_size_default_pool(sample);
    file = picture_encode(side, (picture_runner){});
    expected = picture_decode(file, side, (picture_runner){});
    for (size_t i = 0; i < calls; i++)
        runners[i] = make_runner(sample);
    sample->values[0] = library_time(sample, calls, decode);
    free(expected.data);
    free(file.data);
}

/* clang-format off */
BENCH_WORKLOAD(jxl,
    .name = "jxl",
    .family = "libraries",
    .summary = "decode a square picture of this side; nested, four at once in a parallel loop",
    .variants = {SIZES},
    .threads = {2},
    .metrics = {{"time", "us"}},
    .targets = {{BENCH_RATIO, 2, "jxl-threads", .variant = "64"},
                {BENCH_RATIO, 2, "jxl-threads", .variant = "nested-64"},
                {BENCH_RATIO, 2, "jxl-threads", .variant = "nested-512"}, {BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run},
        {"jxl-threads", run},
        {"jxl-resizable", run, .note = "sized as it suggests"},
        {"serial", run, .reference = true},
    })
/* clang-format on */
