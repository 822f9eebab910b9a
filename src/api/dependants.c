/* The calls of filch/future.h that make futures depend on others. */
#include <string.h>

#include "api/calls.h"

enum { MOST_INPUTS = 1 << 30 };

struct continuation {
    struct dependant dependant;
    struct input input;
};

static int then(filch_future *source, filch_future **next, filch_then_fn fn, void *arg,
                const filch_task_options *options)
{
    if (!source || !fn)
        return -EINVAL;
    struct launch launch;
    int error =
        task_prepare(&launch, thread_self(), task_scheduler(&source->task),
                     (struct task_request){KIND_CONTINUATION, sizeof(struct continuation),
                                           (filch_fn)(void (*)(void))fn, arg, nullptr, options});
    if (error)
        return error;
    filch_future *future = future_init(launch.task);
    struct continuation *continuation = (struct continuation *)future;
    continuation->input.source = source;
    if (next)
        *next = future;
    dependant_start(&continuation->dependant, &continuation->input, 1);
    if (!next)
        future_release(future, REF_HANDLE);
    submitter_leave(&launch.submitter);
    return 0;
}

int filch_future_then(filch_future *source, filch_future **next, filch_then_fn fn, void *arg)
{
    if (next)
        *next = nullptr;
    return then(source, next, fn, arg, nullptr);
}

int filch_future_then_with_sized(filch_future *source, filch_future **next, filch_then_fn fn,
                                 void *arg, const filch_task_options *given, size_t size)
{
    if (next)
        *next = nullptr;
    filch_task_options options;
    filch_pool *unused = nullptr;
    if (read_task_options(&options, given, size, &unused) || options.group || options.delay_ns)
        return -EINVAL;
    return then(source, next, fn, arg, &options);
}

int(filch_future_then_with)(filch_future *source, filch_future **next, filch_then_fn fn, void *arg,
                            const filch_task_options *options)
{
    return filch_future_then_with_sized(source, next, fn, arg, options, FIRST_OPTIONS_SIZE);
}

static void copy_nothing(void *copy, void *arg)
{
    (void)copy;
    (void)arg;
}

static bool are_usable(enum task_kind kind, filch_future *const *sources, size_t count)
{
    if (count > MOST_INPUTS || (uint64_t)count * sizeof(struct input) > PTRDIFF_MAX ||
        (count ? !sources : kind == KIND_ANY))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!sources[i])
            return false;
    return true;
}

/* The inputs take the place of the argument's copy. */
static int compose(filch_pool *pool, enum task_kind kind, filch_future **composed,
                   filch_future *const *sources, size_t count)
{
    if (!composed)
        return -EINVAL;
    filch_task_options options = {.arg_size = count * sizeof(struct input),
                                  .arg_copy = copy_nothing};
    struct task_request request = {
        kind, sizeof(struct dependant), nullptr, (void *)sources, nullptr, &options};
    struct launch launch;
    int error =
        are_usable(kind, sources, count) ? prepare_in_pool(&launch, pool, request) : -EINVAL;
    if (error) {
        *composed = nullptr;
        return error;
    }
    filch_future *future = future_init(launch.task);
    struct input *inputs = launch.task->arg;
    for (size_t i = 0; i < count; i++)
        inputs[i].source = sources[i];
    dependant_start((struct dependant *)future, inputs, count);
    if (!count)
        promise_keep(future, nullptr, 0);
    *composed = future;
    submitter_leave(&launch.submitter);
    return 0;
}

int filch_future_all(filch_pool *pool, filch_future **future, filch_future *const *inputs,
                     size_t count)
{
    return compose(pool, KIND_ALL, future, inputs, count);
}

int filch_future_any(filch_pool *pool, filch_future **future, filch_future *const *inputs,
                     size_t count)
{
    return compose(pool, KIND_ANY, future, inputs, count);
}

/* The futures that a cancellation has yet to reach, each with a reference. */
struct upstream {
    const filch_allocator *allocator;
    filch_future **futures;
    size_t count, capacity;
};

static void free_upstream(const struct upstream *upstream)
{
    if (upstream->futures)
        memory_release(upstream->allocator, upstream->futures,
                       upstream->capacity * sizeof *upstream->futures);
}

static bool has_room(struct upstream *upstream)
{
    if (upstream->count < upstream->capacity)
        return true;
    size_t capacity = 2 * upstream->capacity + 8;
    filch_future **grown = memory_allocate(upstream->allocator, capacity * sizeof *grown);
    if (!grown)
        return false;
    if (upstream->futures)
        memcpy(grown, upstream->futures, upstream->count * sizeof *grown);
    free_upstream(upstream);
    upstream->futures = grown;
    upstream->capacity = capacity;
    return true;
}

static int cancel_and_list_sources(filch_future *future, struct upstream *upstream)
{
    struct dependant *dependant = (struct dependant *)future;
    bool is_pinned = task_is_dependant(&future->task) && dependant_pin(dependant);
    int outcome = filch_future_cancel(future);
    for (size_t i = 0; is_pinned && i < dependant->count; i++) {
        filch_future *source = dependant->inputs[i].source;
        /* Only a lack of memory makes this recurse to any depth. */
        if (task_is_dependant(&source->task) && has_room(upstream))
            upstream->futures[upstream->count++] = filch_future_retain(source);
        else
            filch_impl_v2_cancel_upstream(source);
    }
    if (is_pinned)
        dependant_unpin(dependant);
    return outcome;
}

int filch_impl_v2_cancel_upstream(filch_future *future)
{
    struct upstream upstream = {.allocator = &task_scheduler(&future->task)->options.allocator};
    int outcome = cancel_and_list_sources(future, &upstream);
    while (upstream.count) {
        filch_future *next = upstream.futures[--upstream.count];
        cancel_and_list_sources(next, &upstream);
        filch_future_release(next);
    }
    free_upstream(&upstream);
    return outcome;
}
