/* The parallel_gzip example beside pigz, as whole programs on a file in memory. */
#include "bench.h"

#include "support/work.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef BENCH_GZIP_EXAMPLE

enum { USUAL_BYTES = 16 << 20, VOCABULARY = 5000 };

static int memory_file(void)
{
    return bench_need_descriptor("memfd_create", memfd_create("bench", MFD_CLOEXEC));
}

/* Words, the short ones more often, which compress about as well as prose. */
static void fill_with_words(char *text, size_t size)
{
    for (uint64_t at = 0, word = 0; at < size; word++) {
        uint64_t rank = bench_hash(word) % (1 + bench_hash(~word) % VOCABULARY);
        for (uint64_t letters = bench_hash(rank) >> (rank < 100 ? 48 : 28);
             letters > 0 && at < size; letters /= 26)
            text[at++] = (char)('a' + letters % 26);
        if (at < size)
            text[at++] = ' ';
    }
}

/* Runs the program from the start of `in`, and returns a new file with its output. */
static int filter(char *const *command, int in)
{
    int out = memory_file(), status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    bench_check("lseek", lseek(in, 0, SEEK_SET) < 0 ? errno : 0);
    BENCH_CHECK(posix_spawn_file_actions_init(&actions));
    BENCH_CHECK(posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO));
    BENCH_CHECK(posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO));
    bench_check(command[0], posix_spawnp(&child, command[0], &actions, nullptr, command, environ));
    bench_check("waitpid", waitpid(child, &status, 0) < 0 ? errno : 0);
    bench_expect("the program's status", (uint64_t)status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return out;
}

static void run(bench_sample *sample)
{
    size_t size = bench_scaled(sample, USUAL_BYTES);
    char *text = bench_alloc(size, 1), *restored = bench_alloc(size + 1, 1), threads[16];
    fill_with_words(text, size);
    int plain = memory_file();
    bench_expect("the bytes written", (uint64_t)write(plain, text, size), size);
    snprintf(threads, sizeof threads, "%u", sample->threads);
    bench_check("setenv", setenv("FILCH_WORKERS", threads, 1) ? errno : 0);

    char *example[] = {BENCH_GZIP_EXAMPLE, "-6", nullptr},
         *pigz[] = {"pigz", "-6", "-p", threads, nullptr};
    bench_start(sample);
    int packed = filter(strcmp(sample->contestant, "pigz") == 0 ? pigz : example, plain);
    sample->values[0] = bench_stop(sample) / BENCH_MS;
    sample->values[1] = 100.0 * (double)lseek(packed, 0, SEEK_END) / (double)size;

    int unpacked = filter((char *[]){"gzip", "-d", nullptr}, packed);
    bench_expect("the bytes restored", (uint64_t)pread(unpacked, restored, size + 1, 0), size);
    bench_expect("the text being restored", memcmp(text, restored, size) == 0, true);
    free(restored);
    free(text);
}

/* clang-format off */
BENCH_WORKLOAD(gzip_row,
    .name = "gzip",
    .family = "algorithms",
    .summary = "the parallel_gzip example on 16 MiB of text; CPU and memory are not measured",
    .threads = {2},
    .metrics = {{"time", "ms"}, {"size", "%"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {{"filch", run}, {"pigz", BENCH_IF_PIGZ(run)}})
/* clang-format on */

#endif
