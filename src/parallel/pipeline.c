/* Pipelines: a ring of `limit` carriers, each of which goes round and round the stages.
 *
 * A carrier may enter a serial stage after two events: it has left the stage before, and the
 * carrier ahead of it has left this one. They meet at a gate, and whichever thread brings the
 * second takes the carrier in. Nobody waits. The first stage is no different: the stage before it
 * is the last.
 */
#include "parallel/ready_list.h"

#include <filch/pipeline.h>

typedef struct carrier {
    step link;
    struct pipeline *line;
    struct carrier *next;
    void *item;
    size_t due;     /* the stage; a carrier that is due at the first holds no item */
    uint64_t spent; /* on this item so far, in ticks, if it is timed */
    bool is_timed;
    _Atomic(bool) gates[]; /* per stage: one of the two events has happened */
} carrier;

typedef struct pipeline {
    task_set tasks;
    filch_stage *stages;
    size_t count;
    alignas(CACHE_LINE) carrier *filling; /* the carrier that the first stage last took */
    size_t made;
} pipeline;

/* True for the second to arrive, which also shuts the gate for the carrier's next round. */
static inline bool arrive(carrier *at, size_t stage)
{
    _Atomic(bool) *gate = &at->gates[stage];
    annotate_release(gate);
    /* The first publishes the item, or the stage's state, to the second. */
    if (!atomic_load_explicit(gate, memory_order_acquire) &&
        !atomic_exchange_explicit(gate, true, memory_order_acq_rel))
        return false;
    annotate_acquire(gate);
    atomic_store_explicit(gate, false, memory_order_relaxed);
    return true;
}

static inline int call_stage(pipeline *line, carrier *at, size_t due)
{
    const filch_stage *stage = &line->stages[due];
    if (due == 0) {
        line->filling = at;
        at->is_timed = ++line->made % STEPS_PER_TIMING == 0;
    }
    if (likely(!at->is_timed))
        return stage->fn(stage->ctx, &at->item);
    uint64_t began = ticks_now();
    int error = stage->fn(stage->ctx, &at->item);
    at->spent = (due ? at->spent : 0) + (ticks_now() - began);
    if (due + 1 == line->count)
        task_set_note_time(&line->tasks, at->spent);
    return error;
}

/* Takes a carrier through one stage, and returns one that may go on. */
FILCH_IMPL_INLINE step *pass_stage(ready_list *own, step *ready)
{
    carrier *at = (carrier *)ready, *next = at->next;
    pipeline *line = at->line;
    size_t due = at->due;
    ready_list_lend(own);
    int error = call_stage(line, at, due);
    ready_list_take_back(own);
    if (unlikely(error)) {
        if (due > 0 || error != FILCH_PIPELINE_END)
            task_set_fail(&line->tasks, error);
        return nullptr;
    }
    bool next_may_enter = !line->stages[due].parallel && arrive(next, due);
    /* A serial stage sets the pace, so it stays on this thread if the item is worth moving. */
    bool stays = next_may_enter && !task_set_is_quick(&line->tasks);
    if (stays)
        prefetch_to_write(next->next, 0);
    due = at->due = due + 1 < line->count ? due + 1 : 0;
    if (!line->stages[due].parallel && !arrive(at, due))
        return next_may_enter ? &next->link : nullptr;
    if (!next_may_enter)
        return ready;
    ready_list_offer(own, stays ? ready : &next->link);
    return stays ? &next->link : ready;
}

static void carry(void *start)
{
    ready_list_work(&((carrier *)start)->line->tasks, start, pass_stage);
}

static carrier *make_ring(pipeline *line, char *memory, size_t limit, size_t carrier_size)
{
    for (size_t i = 0; i < limit; i++) {
        carrier *made = (carrier *)(void *)(memory + i * carrier_size);
        *made = (carrier){.line = line,
                          .next = (carrier *)(void *)(memory + (i + 1) % limit * carrier_size)};
        /* The first carrier follows none and is inside the first stage; the others wait there. */
        atomic_init(&made->gates[0], i != 0);
        for (size_t stage = 1; stage < line->count; stage++)
            atomic_init(&made->gates[stage], i == 0);
    }
    return (carrier *)(void *)memory;
}

/* Items lie in order of age, after the carrier that was filled last. */
static void drop_items(const pipeline *line)
{
    carrier *at = line->filling;
    do {
        at = at->next;
        const filch_stage *stage = &line->stages[at->due];
        if (at->due > 0 && stage->drop)
            stage->drop(stage->ctx, at->item);
    } while (at != line->filling);
}

static int read_stages(pipeline *line, const filch_stage *stages, size_t stage_size)
{
    for (size_t i = 0; i < line->count; i++) {
        int error = read_options(&line->stages[i], sizeof line->stages[i],
                                 (const char *)stages + i * stage_size, stage_size);
        if (error || !line->stages[i].fn)
            return error ? error : -EINVAL;
    }
    return line->stages[0].parallel ? -EINVAL : 0;
}

int filch_pipeline_sized(filch_pool *pool, const filch_stage *stages, size_t count,
                         const filch_pipeline_options *options, size_t stage_size,
                         size_t options_size)
{
    filch_pipeline_options chosen;
    struct algorithm owner;
    int error = read_options(&chosen, sizeof chosen, options, options_size);
    if (error)
        return error;
    if (!stages || count == 0 || count > PTRDIFF_MAX / sizeof *stages ||
        chosen.limit > FILCH_PIPELINE_MAX_LIMIT)
        return -EINVAL;
    error = task_set_open(&owner, pool, chosen.group, chosen.name);
    if (error)
        return error;

    size_t limit = chosen.limit ? chosen.limit : ITEMS_PER_THREAD * algorithm_parallelism(&owner);
    size_t carrier_size = round_up(sizeof(carrier) + count * sizeof(_Atomic(bool)), CACHE_LINE);
    size_t ring_size, bytes;
    if (__builtin_mul_overflow(limit, carrier_size, &ring_size) ||
        __builtin_add_overflow(ring_size, count * sizeof *stages, &bytes))
        return -EINVAL;
    char *memory = pool_allocate_block(owner.pool, bytes, CACHE_LINE);
    if (!memory)
        return -ENOMEM;

    pipeline line = {.tasks = {.task = carry, .quick_ns = QUICK_ITEM},
                     .stages = (filch_stage *)(void *)(memory + ring_size),
                     .count = count};
    error = read_stages(&line, stages, stage_size);
    if (!error) {
        line.filling = make_ring(&line, memory, limit, carrier_size);
        error = task_set_run(&line.tasks, &owner, carry, line.filling);
        if (error)
            drop_items(&line);
    }
    pool_release_block(owner.pool, memory, bytes);
    return error;
}

int(filch_pipeline)(filch_pool *pool, const filch_stage *stages, size_t count,
                    const filch_pipeline_options *options)
{
    return filch_pipeline_sized(pool, stages, count, options, SIZE_THROUGH(filch_stage, drop),
                                SIZE_THROUGH(filch_pipeline_options, group));
}
