/* Sorting random keys. */
#include "workload.h"

static uint64_t *keys, sum_of_keys;

static int compare(const void *a, const void *b, void *unused)
{
    (void)unused;
    machine_note_comparison();
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* It is not simulated, so the keys stay in the caches where the last sort left them. */
__attribute__((no_sanitize_thread)) static void shuffle(void)
{
    if (!keys)
        keys = machine_allocate(trial.items * sizeof *keys);
    uint64_t seed = sum_of_keys;
    sum_of_keys = 0;
    for (size_t i = 0; i < trial.items; i++)
        sum_of_keys += keys[i] = hash(seed + i);
}

__attribute__((no_sanitize_thread)) static bool keys_are_sorted(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < trial.items; i++) {
        if (i > 0 && keys[i - 1] > keys[i])
            return false;
        sum += keys[i];
    }
    return sum == sum_of_keys;
}

static void run_sort(void)
{
    MUST(filch_sort(trial.pool, keys, trial.items, sizeof *keys, compare, nullptr));
}

static void run_stable_sort(void)
{
    MUST(filch_stable_sort(trial.pool, keys, trial.items, sizeof *keys, compare, nullptr));
}

const struct workload sort_workloads[] = {
    {"sort", "a sort of 1,000,000 random keys", 1000000, .prepare = shuffle, .run = run_sort,
     .is_right = keys_are_sorted},
    {"stable-sort", "a stable sort of the same", 1000000, .prepare = shuffle,
     .run = run_stable_sort, .is_right = keys_are_sorted},
    {}};
