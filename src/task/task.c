/* The memory of a task: what its options need, and letting go of it. */
#include "task/task.h"

#include <string.h>

#include "task/scope.h"

enum { BIG_ARG_HEADER = CACHE_LINE }; /* holds the size of the allocation */

static void *allocate_big_arg(const struct scheduler *scheduler, size_t arg_size)
{
    if (arg_size > PTRDIFF_MAX - BIG_ARG_HEADER)
        return nullptr;
    size_t *header = memory_allocate(&scheduler->options.allocator, BIG_ARG_HEADER + arg_size);
    if (!header)
        return nullptr;
    *header = BIG_ARG_HEADER + arg_size;
    return (char *)header + BIG_ARG_HEADER;
}

static void release_big_arg(const struct scheduler *scheduler, void *copy)
{
    size_t *header = (size_t *)(void *)((char *)copy - BIG_ARG_HEADER);
    memory_release(&scheduler->options.allocator, header, *header);
}

struct task *task_allocate_with(struct scheduler *scheduler, struct producer *producer,
                                enum task_kind kind, size_t kind_size,
                                const filch_task_options *options)
{
    bool has_extras = options->done || options->arg_drop || options->name || options->delay_ns;
    bool is_big = options->arg_size > FILCH_INLINE_ARG_SIZE;
    kind_size += options->shown_as ? TASK_ALIGNMENT : 0;
    size_t size =
        task_aligned(kind_size + (has_extras ? sizeof(struct task_extras) : 0) +
                     (options->delay_ns && options->group ? sizeof(struct delay_links) : 0));

    void *big_arg = is_big ? allocate_big_arg(scheduler, options->arg_size) : nullptr;
    if (is_big && !big_arg)
        return nullptr;
    struct task *task = task_allocate(scheduler, producer, kind, kind_size,
                                      size + (is_big ? 0 : options->arg_size));
    if (!task) {
        if (big_arg)
            release_big_arg(scheduler, big_arg);
        return nullptr;
    }
    task->traits =
        (uint8_t)((has_extras ? TASK_HAS_EXTRAS : 0) | (options->delay_ns ? TASK_IS_TIMED : 0) |
                  (is_big ? TASK_HAS_BIG_ARG : 0) | (options->shown_as ? TASK_IS_WRAPPER : 0) |
                  (options->arg_drop && task_is_future(task) ? TASK_DROPS_ARG : 0));
    task->arg = is_big ? big_arg : (char *)task + size;
    return task;
}

void task_apply_options(struct task *task, void *arg, const filch_task_options *options)
{
    if (options->priority != FILCH_PRIORITY_NORMAL)
        task->priority = options->priority == FILCH_PRIORITY_HIGH ? PRIORITY_HIGH : PRIORITY_LOW;
    if (options->shown_as)
        *task_shown(task) = options->shown_as;
    struct task_extras *extras = task_extras(task);
    if (extras)
        *extras = (struct task_extras){options->done, options->arg_drop, options->name,
                                       deadline_after(options->delay_ns)};
    if (!options->arg_size)
        task->arg = arg;
    else if (options->arg_copy)
        options->arg_copy(task->arg, arg);
    else
        memcpy(task->arg, arg, options->arg_size);
}

/* The argument of an all-of or any-of is its inputs, which lists of listeners may still hold. */
static bool arg_lasts_with_record(const struct task *task)
{
    return task->kind == KIND_ALL || task->kind == KIND_ANY;
}

/* Drops the references, unless they include the last owner's. False if they do. */
static bool release_unless_last_owner(struct task *task, uint64_t refs)
{
    /* Each owner's use of the argument comes before the last one drops it. */
    uint64_t seen = atomic_load_explicit(&task->record.refs, memory_order_acquire);
    while (seen / REF_OWNER != refs / REF_OWNER)
        if (atomic_compare_exchange_weak_explicit(&task->record.refs, &seen, seen - refs,
                                                  memory_order_acq_rel, memory_order_acquire))
            return true;
    return false;
}

void task_release_slowly(struct task *task, struct worker *worker, uint64_t refs)
{
    bool has_big_arg = task->traits & TASK_HAS_BIG_ARG;
    annotate_release(task);
    if (refs >= REF_OWNER) {
        if (release_unless_last_owner(task, refs))
            return;
        annotate_acquire(task);
        if (task->traits & TASK_DROPS_ARG)
            task_extras(task)->arg_drop(task->arg);
        if (has_big_arg && !arg_lasts_with_record(task))
            release_big_arg(task_scheduler(task), task->arg);
        annotate_release(task);
    }
    if (!record_unref(&task->record, refs))
        return;
    annotate_acquire(task);
    if (has_big_arg && arg_lasts_with_record(task))
        release_big_arg(task_scheduler(task), task->arg);
    if (task->traits & TASK_HOLDS_GROUP)
        scope_release(scope_of_group(task->group));
    worker_free_record(worker, &task->record);
}

struct task *task_list_take(_Atomic(struct task *) *list)
{
    struct task *reversed = nullptr;
    /* Pairs with the release in task_list_push. */
    struct task *task = atomic_load_explicit(list, memory_order_relaxed)
                            ? atomic_exchange_explicit(list, nullptr, memory_order_acquire)
                            : nullptr;
    while (task) {
        struct task *older = task->next;
        task->next = reversed;
        reversed = task;
        task = older;
    }
    return reversed;
}

void task_list_release(struct task *first)
{
    for (struct task *task = first, *next; task; task = next) {
        next = task->next;
        task_release(task, nullptr, REF_PLACE);
    }
}
