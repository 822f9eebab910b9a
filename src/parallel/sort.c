/* The sorting calls, and the kernels for comparisons that come as a function pointer. */
#include "parallel/sort.h"

static inline bool by_compare(const void *a, const void *b, const filch_impl_order *order)
{
    return order->compare(a, b, order->ctx) < 0;
}

FILCH_IMPL_SORT_KERNELS(size_4, 4, by_compare)
FILCH_IMPL_SORT_KERNELS(size_8, 8, by_compare)
FILCH_IMPL_SORT_KERNELS(size_16, 16, by_compare)
FILCH_IMPL_SORT_KERNELS(any_size, 0, by_compare)

static const filch_impl_sort_kernels *kernels_for(size_t size)
{
    static const filch_impl_sort_kernels for_4 = FILCH_IMPL_SORT_TABLE(size_4, by_compare);
    static const filch_impl_sort_kernels for_8 = FILCH_IMPL_SORT_TABLE(size_8, by_compare);
    static const filch_impl_sort_kernels for_16 = FILCH_IMPL_SORT_TABLE(size_16, by_compare);
    static const filch_impl_sort_kernels for_any = FILCH_IMPL_SORT_TABLE(any_size, by_compare);
    return size == 4 ? &for_4 : size == 8 ? &for_8 : size == 16 ? &for_16 : &for_any;
}

typedef struct {
    sorter sort;
    char *base;
    size_t count;
    bool stable;
    int error;
} request;

static void sort_request(filch_impl_stack *stack, filch_impl_slot *head, void *arg)
{
    (void)stack, (void)head;
    request *asked = arg;
    if (algorithm_status(asked->sort.owner) ||
        sort_single_run(&asked->sort, asked->base, asked->count))
        return;
    if (asked->stable)
        asked->error = sort_by_merging(&asked->sort, asked->base, asked->count);
    else
        sort_quick(&asked->sort, asked->base, asked->count);
}

int filch_impl_v1_sort(filch_pool *pool, void *base, size_t count,
                       const filch_impl_sort_kernels *kernels, filch_impl_order order,
                       const filch_sort_options *options, size_t options_size)
{
    if (order.size == 0 || count > PTRDIFF_MAX / order.size || (!base && count > 0))
        return -EINVAL;
    filch_sort_options chosen;
    struct algorithm owner;
    int error = read_options(&chosen, sizeof chosen, options, options_size);
    if (!error)
        error = algorithm_open(&owner, pool, OPTIONS_OF(chosen, order.compare));
    if (error)
        return error;

    request asked = {{&owner, kernels, order}, base, count, chosen.stable, 0};
    int stopped = count > 1 ? algorithm_run(&owner, sort_request, &asked) : 0;
    return asked.error ? asked.error : stopped;
}

int filch_sort_with_sized(filch_pool *pool, void *base, size_t count, size_t size,
                          filch_compare_fn compare, void *ctx, const filch_sort_options *options,
                          size_t options_size)
{
    if (!compare)
        return -EINVAL;
    return filch_impl_v1_sort(pool, base, count, kernels_for(size),
                              (filch_impl_order){size, ctx, compare}, options, options_size);
}

int(filch_sort_with)(filch_pool *pool, void *base, size_t count, size_t size,
                     filch_compare_fn compare, void *ctx, const filch_sort_options *options)
{
    return filch_sort_with_sized(pool, base, count, size, compare, ctx, options,
                                 SIZE_THROUGH(filch_sort_options, group));
}

int filch_sort(filch_pool *pool, void *base, size_t count, size_t size, filch_compare_fn compare,
               void *ctx)
{
    return filch_sort_with(pool, base, count, size, compare, ctx, nullptr);
}

int filch_stable_sort(filch_pool *pool, void *base, size_t count, size_t size,
                      filch_compare_fn compare, void *ctx)
{
    return filch_sort_with(pool, base, count, size, compare, ctx,
                           &(filch_sort_options){.stable = true});
}
