/** @file
 * Sorting. filch/loop.h has the rules common to all algorithms.
 *
 * No input takes more than O(n log n) comparisons. Several threads compare at once, and elements
 * are moved as bytes. Whatever the comparison answers, and whatever the call returns, the array
 * ends up with the elements it began with, and nothing outside it is touched.
 */
#ifndef FILCH_SORT_H
#define FILCH_SORT_H

#include <filch/impl/sort.h>

/** Negative if `*a` goes before `*b`, positive if after, and otherwise zero, as for `qsort_r`. */
typedef int (*filch_compare_fn)(const void *a, const void *b, void *ctx);

/** Options of a sort. Zero in any field means its default. */
typedef struct {
    bool stable; /**< Sort as filch_stable_sort() does. */
    /** Stop when this group does. With a NULL pool, the sort runs in the group's pool. */
    filch_group *group;
    bool cancellable; /**< Stop early if the calling task is cancelled. */
    const char *name; /**< Shown in dumps and traces; not copied. */
} filch_sort_options;

/** Sorts `count` elements of `size` bytes in place, as `qsort_r` would. Equal elements end in any
 * order. It allocates nothing.
 * @return 0; `-EINVAL` for a NULL `compare`, a NULL `base` with elements, a zero `size`, or an
 * array of more than `PTRDIFF_MAX` bytes. */
FILCH_API int filch_sort(filch_pool *pool, void *base, size_t count, size_t size,
                         filch_compare_fn compare, void *ctx);

/** Like filch_sort(), but equal elements keep their order. It borrows as much memory as the array
 * takes, and `compare` sees elements there too.
 * @return Also `-ENOMEM`, and the array is unchanged. */
FILCH_API int filch_stable_sort(filch_pool *pool, void *base, size_t count, size_t size,
                                filch_compare_fn compare, void *ctx);

/** Like filch_sort(), with options.
 * @return Also `-ECANCELED`, the group's error, and `-EINVAL` for another pool's group. */
FILCH_API int filch_sort_with(filch_pool *pool, void *base, size_t count, size_t size,
                              filch_compare_fn compare, void *ctx,
                              const filch_sort_options *options);

/** `FILCH_DEFINE_SORT(name, type, less);` defines, for this file, a sort whose comparison inlines:
 *
 *     int name(filch_pool *pool, type *base, size_t count, void *ctx,
 *              const filch_sort_options *options);
 *
 * It works as filch_sort_with(). `less(const type *a, const type *b, void *ctx)`, a function or a
 * macro, says whether `*a` goes strictly before `*b`. */
#define FILCH_DEFINE_SORT(name, type, less) FILCH_IMPL_DEFINE_SORT(name, type, less)

/** @cond */
FILCH_API int filch_sort_with_sized(filch_pool *pool, void *base, size_t count, size_t size,
                                    filch_compare_fn compare, void *ctx,
                                    const filch_sort_options *options, size_t options_size);
#define filch_sort_with(...) filch_sort_with_sized(__VA_ARGS__, sizeof(filch_sort_options))

FILCH_API int filch_impl_v1_sort(filch_pool *pool, void *base, size_t count,
                                 const filch_impl_sort_kernels *kernels, filch_impl_order order,
                                 const filch_sort_options *options, size_t options_size);
/** @endcond */

#endif
