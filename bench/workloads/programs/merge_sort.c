/* Merge sort with a parallel merge, in the manner of Cilk's. */
#include "support/forking.h"
#include "support/work.h"

#include <stdlib.h>

enum { USUAL_KEYS = 1000000, INSERTION_UP_TO = 16, SERIAL_MERGE_UP_TO = 2048 };

typedef struct {
    const uint64_t *a, *b;
    size_t a_count, b_count;
    uint64_t *out;
} merge_job;

/* Sorts `keys` into `out`, and leaves them as they were for the next repeat. */
typedef struct {
    const uint64_t *keys;
    uint64_t *out, *scratch;
    size_t count;
} sort_job;

static void merge_serially(merge_job job)
{
    const uint64_t *a_end = job.a + job.a_count, *b_end = job.b + job.b_count;
    while (job.a < a_end && job.b < b_end) {
        bool take_b = *job.b < *job.a;
        *job.out++ = take_b ? *job.b : *job.a;
        job.a += !take_b;
        job.b += take_b;
    }
    while (job.a < a_end)
        *job.out++ = *job.a++;
    while (job.b < b_end)
        *job.out++ = *job.b++;
}

static size_t count_below(const uint64_t *keys, size_t count, uint64_t bound)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (keys[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void merge(void *arg)
{
    merge_job job = *(merge_job *)arg;
    if (job.a_count + job.b_count <= SERIAL_MERGE_UP_TO) {
        merge_serially(job);
        return;
    }
    if (job.a_count < job.b_count)
        job = (merge_job){job.b, job.a, job.b_count, job.a_count, job.out};
    size_t i = job.a_count / 2, j = count_below(job.b, job.b_count, job.a[i]);
    merge_job low = {job.a, job.b, i, j, job.out};
    merge_job high = {job.a + i, job.b + j, job.a_count - i, job.b_count - j, job.out + i + j};
    bench_forks->join(merge, &low, merge, &high);
}

static void insertion_sort(const sort_job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        size_t place = i;
        for (; place > 0 && job->out[place - 1] > job->keys[i]; place--)
            job->out[place] = job->out[place - 1];
        job->out[place] = job->keys[i];
    }
}

static void sort(void *arg)
{
    const sort_job *job = arg;
    if (job->count <= INSERTION_UP_TO) {
        insertion_sort(job);
        return;
    }
    size_t half = job->count / 2;
    sort_job low = {job->keys, job->scratch, job->out, half};
    sort_job high = {job->keys + half, job->scratch + half, job->out + half, job->count - half};
    bench_forks->join(sort, &low, sort, &high);
    merge(&(merge_job){low.out, high.out, low.count, high.count, job->out});
}

/* Reading it all would be timed too, so only the last repeat is checked in full. */
static void check_ends(void *arg)
{
    const sort_job *job = arg;
    bench_expect("the order of the ends", job->out[0] <= job->out[job->count - 1], true);
}

static void check_all(const sort_job *job)
{
    uint64_t inversions = 0, before = 0, after = 0;
    for (size_t i = 0; i < job->count; i++) {
        inversions += i > 0 && job->out[i - 1] > job->out[i];
        before += bench_hash(job->keys[i]);
        after += bench_hash(job->out[i]);
    }
    bench_expect("the number of keys out of order", inversions, 0);
    bench_expect("the checksum of the keys", after, before);
}

static void run(bench_sample *sample)
{
    size_t count = bench_scaled(sample, USUAL_KEYS) + SERIAL_MERGE_UP_TO;
    uint64_t *all = bench_alloc(3 * count, sizeof *all);
    for (size_t i = 0; i < 3 * count; i++)
        all[i] = bench_hash(i);
    sort_job job = {all, all + count, all + 2 * count, count};
    sample->values[0] = bench_time_forks(sample, (bench_fork_job){&job, check_ends, (double)count});
    check_all(&job);
    free(all);
}

/* clang-format off */
BENCH_WORKLOAD(merge_sort,
    .name = "merge-sort",
    .family = "programs",
    .summary = "sort a million random keys, forking down to 16",
    .metrics = {{"time", "ns/key"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run, sort},
        BENCH_FORK_RIVALS(run, sort, sort),
        {"serial", run, sort, .reference = true},
    })
/* clang-format on */
