/* Making a call that has options, and letting go of what they gave it. */
#include "task/call.h"

enum { BIG_ARG_HEADER = CACHE_LINE }; /* holds the size of the allocation */

int call_read_options(filch_task_options *options, const filch_task_options *given, size_t size,
                      filch_pool **pool)
{
    if (!sized_read(options, sizeof *options, given, size) ||
        options->priority < FILCH_PRIORITY_LOW || options->priority > FILCH_PRIORITY_HIGH ||
        options->delay_ns < 0 || options->wait_ns < 0 ||
        (!options->arg_size && (options->arg_copy || options->arg_drop)))
        return -EINVAL;
    if (!options->group)
        return 0;
    filch_pool *groups_pool = pool_of(scheduler_of(&options->group->record));
    if (*pool && *pool != groups_pool)
        return -EINVAL;
    *pool = groups_pool;
    return 0;
}

static void *allocate_big_arg(const struct scheduler *scheduler, size_t arg_size)
{
    if (arg_size > PTRDIFF_MAX - BIG_ARG_HEADER)
        return NULL;
    size_t *header = memory_allocate(&scheduler->options.allocator, BIG_ARG_HEADER + arg_size);
    if (!header)
        return NULL;
    *header = BIG_ARG_HEADER + arg_size;
    return (char *)header + BIG_ARG_HEADER;
}

static void release_big_arg(const struct scheduler *scheduler, void *copy)
{
    size_t *header = (size_t *)(void *)((char *)copy - BIG_ARG_HEADER);
    memory_release(&scheduler->options.allocator, header, *header);
}

static struct call *allocate(const struct caller *caller, const struct call_kind *kind, void *arg,
                             const filch_task_options *options)
{
    bool has_extras = options->done || options->arg_drop || options->name || options->delay_ns;
    bool is_big = options->arg_size > FILCH_INLINE_ARG_SIZE;
    size_t size = kind->size + (has_extras ? sizeof(struct call_extras) : 0);

    void *big_arg = is_big ? allocate_big_arg(caller->scheduler, options->arg_size) : NULL;
    if (is_big && !big_arg)
        return NULL;
    struct call *call = call_allocate(caller, kind, size + (is_big ? 0 : options->arg_size));
    if (!call) {
        if (big_arg)
            release_big_arg(caller->scheduler, big_arg);
        return NULL;
    }
    call->job.traits =
        (uint8_t)((has_extras ? CALL_HAS_EXTRAS : 0) | (options->delay_ns ? CALL_IS_TIMED : 0) |
                  (is_big ? CALL_HAS_BIG_ARG : 0));
    call->arg = is_big ? big_arg : options->arg_size ? (char *)call + size : arg;
    return call;
}

static void apply(struct call *call, void *arg, const filch_task_options *options)
{
    if (options->priority != FILCH_PRIORITY_NORMAL)
        call->job.rank = options->priority == FILCH_PRIORITY_HIGH ? RANK_HIGH : RANK_LOW;
    struct call_extras *extras = call_extras(call);
    if (extras)
        *extras = (struct call_extras){options->done, options->arg_drop, options->name,
                                       deadline_after(options->delay_ns)};
    if (options->arg_copy)
        options->arg_copy(call->arg, arg);
    else if (options->arg_size)
        memcpy(call->arg, arg, options->arg_size);
}

struct call *call_create_with(const struct caller *caller, const struct call_kind *kind, void *arg,
                              const filch_task_options *options, int *error)
{
    static const filch_task_options defaults;
    options = options ? options : &defaults;
    if (options->arg_size && !arg) {
        *error = -EINVAL;
        return NULL;
    }
    bool takes_room = caller_is_limited(caller) && !options->delay_ns && !kind->ignores_limit;
    int64_t timeout = options->no_wait ? -1 : options->wait_ns ? options->wait_ns : FILCH_FOREVER;
    if (takes_room && (*error = room_take(caller->scheduler, timeout)))
        return NULL;

    struct call *call = allocate(caller, kind, arg, options);
    if (!call) {
        if (takes_room)
            room_give(caller->scheduler);
        *error = -ENOMEM;
        return NULL;
    }
    if (takes_room)
        call->job.traits |= CALL_TAKES_ROOM;
    apply(call, arg, options);
    return call;
}

void call_drop_arg(struct call *call)
{
    struct call_extras *extras = call_extras(call);
    if (extras && extras->arg_drop) {
        extras->arg_drop(call->arg);
        extras->arg_drop = NULL;
    }
}

void call_destroy(struct job *job, struct worker *worker)
{
    struct call *call = (struct call *)job;
    call_drop_arg(call);
    if (job->traits & CALL_HAS_BIG_ARG)
        release_big_arg(call_scheduler(call), call->arg);
    if (job->traits & CALL_HOLDS_GROUP)
        group_release(call->group, worker);
}
