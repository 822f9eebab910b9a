#include "parallel/fold.h"

int filch_reduce_with_sized(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                            filch_fold_fn fold, filch_combine_fn combine, void *ctx,
                            const filch_reduce_options *options, size_t options_size)
{
    folder folds;
    int error = folder_open(&folds, pool, begin, end, (operation){result, size, fold, combine, ctx},
                            options, options_size);
    if (!error)
        error = folder_reserve(&folds, folds.cut.count);
    if (error)
        return error;

    size_t count = folds.cut.count;
    folder_clear(&folds, count);
    error = split_values(&folds.owner, count, false, fold_blocks, &folds);
    if (error)
        folder_abandon(&folds, count);
    else
        for (size_t block = 0; block < count; block = reach_of(&folds, block))
            value_absorb(&folds, result, block_value(&folds, block));
    folder_release(&folds);
    return error;
}

int(filch_reduce_with)(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                       filch_fold_fn fold, filch_combine_fn combine, void *ctx,
                       const filch_reduce_options *options)
{
    return filch_reduce_with_sized(pool, begin, end, result, size, fold, combine, ctx, options,
                                   SIZE_THROUGH(filch_reduce_options, drop));
}

int filch_reduce(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                 filch_fold_fn fold, filch_combine_fn combine, void *ctx)
{
    return filch_reduce_with(pool, begin, end, result, size, fold, combine, ctx, nullptr);
}
