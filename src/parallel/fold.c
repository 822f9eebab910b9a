#include "parallel/fold.h"

int folder_open(folder *folds, filch_pool *pool, size_t begin, size_t end, operation op,
                const filch_reduce_options *options, size_t options_size)
{
    if (!op.result || op.size == 0 || !op.fold || !op.combine || begin > end)
        return -EINVAL;
    int error = read_options(&folds->options, sizeof folds->options, options, options_size);
    if (error)
        return error;
    size_t grain = folds->options.grain;
    folds->op = op;
    folds->cut = blocks_of(begin, end, grain ? grain : usual_block_length(end - begin, op.size));
    folds->first = 0;
    folds->reach = nullptr;
    return algorithm_open(&folds->owner, pool, OPTIONS_OF(folds->options, op.fold));
}

int folder_reserve(folder *folds, size_t window)
{
    size_t size = folds->op.size, most;
    if (size > PTRDIFF_MAX || window > PTRDIFF_MAX ||
        __builtin_mul_overflow(window + FOLD_SPARE_VALUES, size + sizeof(size_t), &most))
        return -EINVAL;
    size_t value_bytes = round_up((window + FOLD_SPARE_VALUES) * size, sizeof(size_t));
    bool needs_reach = folds->options.adaptive || folds->options.drop;
    folds->bytes = value_bytes + (needs_reach ? window * sizeof(size_t) : 0);
    if (folds->bytes <= FOLD_INLINE_BYTES && alignment_for(size) <= CACHE_LINE)
        folds->values = folds->inline_room;
    else
        folds->values = pool_allocate_block(folds->owner.pool, folds->bytes, alignment_for(size));
    if (!folds->values)
        return -ENOMEM;
    if (needs_reach)
        folds->reach = (size_t *)(void *)(folds->values + value_bytes);
    return 0;
}

void folder_release(folder *folds)
{
    if (folds->values != folds->inline_room)
        pool_release_block(folds->owner.pool, folds->values, folds->bytes);
}

void folder_clear(folder *folds, size_t window)
{
    if (folds->reach)
        memset(folds->reach, 0, window * sizeof *folds->reach);
}

void fold_blocks(void *ctx, size_t lo, size_t hi)
{
    const folder *folds = ctx;
    alignas(CACHE_LINE) char nearby[CACHE_LINE];
    bool works_nearby = values_are_small_bytes(folds);
    if (works_nearby)
        for (size_t at = 0; at < smaller((hi - lo) * folds->op.size, FOLD_INLINE_BYTES);
             at += CACHE_LINE)
            prefetch_to_write(block_value(folds, lo), at);
    size_t step = folds->options.adaptive ? hi - lo : 1;
    for (size_t block = lo; block < hi; block += step) {
        void *value = works_nearby ? nearby : block_value(folds, block);
        value_copy(folds, value, folds->op.result);
        fold_with(folds, folds->op.fold, value, block, block + step);
        if (works_nearby)
            value_copy(folds, block_value(folds, block), nearby);
        if (folds->reach)
            folds->reach[block] = block + step;
    }
}

void folder_abandon(folder *folds, size_t window)
{
    for (size_t block = 0; folds->reach && block < window; block++)
        if (folds->reach[block])
            value_drop(folds, block_value(folds, block));
}
