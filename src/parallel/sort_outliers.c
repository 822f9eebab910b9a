/* Sorting a part that is in order but for a few outliers, in place and in two passes.
 *
 * 1. Sift. An element that goes before the last one kept is set aside together with that one, as in
 *    Levcopoulos and Petersson's Splitsort. One of the two is out of place, so at most twice as
 *    many are set aside as must be. That leaves a sorted run, and behind it m outliers.
 * 2. The caller sorts the outliers.
 * 3. Merge. The m greatest elements are the last k of the run and all but the first k outliers.
 *    Those k of the run serve as the gap through which the k outliers are merged into the rest of
 *    it. Elements are only swapped, so the gap's own survive, in some order.
 * 4. The caller sorts the last m elements again.
 *
 * As in the kernels, every loop is bounded by counts, whatever the comparison answers.
 */
#include "parallel/sort.h"
#include "policy/sorting.h"

/* The elements that one call of a kernel checks. */
enum { BLOCK = 16 };

static bool goes_before(const sorter *sort, char *base, size_t a, size_t b)
{
    return sort_less(sort, sort_at(sort, base, a), sort_at(sort, base, b));
}

/* The two stretches do not overlap, which lets the compiler use its widest moves. */
static void swap_stretches(const sorter *sort, char *restrict a, char *restrict b, size_t count)
{
    filch_impl_swap_if(true, a, b, count * sort->order.size);
}

static bool looks_sorted(const sorter *sort, char *base, size_t count)
{
    size_t stride = count / ORDER_SAMPLES, descents = 0;
    for (size_t i = 1; i < ORDER_SAMPLES; i++)
        descents += goes_before(sort, base, i * stride, (i - 1) * stride);
    return samples_look_sorted(descents);
}

/* The end of the ascending run that begins at `first`. */
static size_t end_of_run(const sorter *sort, char *base, size_t first, size_t count)
{
    size_t end = first + 1;
    while (count - end >= BLOCK &&
           sort->kernels->in_order(sort_at(sort, base, end - 1), BLOCK + 1, false, &sort->order))
        end += BLOCK;
    while (end < count && !goes_before(sort, base, end, end - 1))
        end++;
    return end;
}

size_t sort_sift(const sorter *sort, char *base, size_t count)
{
    if (count < LEAST_SAMPLED_COUNT || !looks_sorted(sort, base, count))
        return 0;
    size_t kept = 0;
    for (size_t seen = 0; seen < count;) {
        if (kept > 0 && goes_before(sort, base, seen, kept - 1)) {
            kept--;
            seen++;
            if (!outliers_are_few(seen - kept, seen, count))
                return 0;
            continue;
        }
        size_t end = end_of_run(sort, base, seen, count);
        if (kept == seen)
            kept = seen = end;
        for (size_t step; seen < end; kept += step, seen += step) {
            step = smaller(end - seen, seen - kept);
            swap_stretches(sort, sort_at(sort, base, kept), sort_at(sort, base, seen), step);
        }
    }
    return kept;
}

/* The k of step 3. */
static size_t count_crossing(const sorter *sort, char *base, size_t kept, size_t outliers)
{
    size_t lo = 0, hi = smaller(kept, outliers);
    while (lo < hi) {
        size_t k = lo + (hi - lo) / 2;
        if (goes_before(sort, base, kept + k, kept - k - 1))
            lo = k + 1;
        else
            hi = k;
    }
    return lo;
}

/* How many of the first `end` elements do not go after the outlier. It gallops from the end, with
 * a first step of about the distance between two outliers. */
static size_t place_of(const sorter *sort, char *base, size_t end, size_t outlier, size_t step)
{
    for (; step < end && goes_before(sort, base, outlier, end - step); step *= 2)
        end -= step;
    size_t place = end - smaller(step, end);
    for (size_t open = end - place; open > 0; open /= 2) {
        size_t middle = place + open / 2;
        place += goes_before(sort, base, outlier, middle) ? 0 : open - open / 2;
    }
    return place;
}

void sort_merge_outliers(const sorter *sort, char *base, size_t kept, size_t count)
{
    size_t gap = count_crossing(sort, base, kept, count - kept), end = kept - gap;
    for (size_t spacing = kept / (gap + 1) + 1; gap > 0; gap--) {
        size_t outlier = kept + gap - 1, place = place_of(sort, base, end, outlier, spacing);
        while (end > place) {
            size_t step = smaller(end - place, gap);
            end -= step;
            swap_stretches(sort, sort_at(sort, base, end), sort_at(sort, base, end + gap), step);
        }
        sort_swap(sort, sort_at(sort, base, end + gap - 1), sort_at(sort, base, outlier));
    }
}
