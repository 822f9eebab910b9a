/* All-of and any-of: futures without a task, whose inputs take the place of the argument's copy. */
#include "task/future.h"

/* References are counted in 32 bits. */
enum { MOST_INPUTS = 1 << 30 };

struct composite {
    struct dependant dependant;
    _Atomic(size_t) missing;
};

static bool claim(struct dependant *dependant)
{
    return job_change_state(&dependant->future.call.job, JOB_DORMANT, NULL);
}

static bool one_of_all_ended(struct input *input)
{
    struct dependant *all = input->dependant;
    _Atomic(size_t) *missing = &((struct composite *)all)->missing;
    annotate_release(missing);
    /* Every input's outcome reaches the thread that tells the last. */
    if (atomic_fetch_sub_explicit(missing, 1, memory_order_acq_rel) != 1 || !claim(all))
        return false;
    annotate_acquire(missing);
    all->future.status = 0;
    for (size_t i = 0; i < all->count && !all->future.status; i++)
        all->future.status = all->inputs[i].source->status;
    return true;
}

static bool one_of_any_ended(struct input *input)
{
    struct dependant *any = input->dependant;
    if (!claim(any))
        return false;
    any->future.status = 0;
    any->future.result = (void *)(uintptr_t)(input - any->inputs);
    return true;
}

static const struct future_kind all_kind = {
    .call = FUTURE_CALL_KIND(struct composite, NULL, NULL, future_end, true),
    .input_ended = one_of_all_ended,
    .needs_every_input = true};

static const struct future_kind any_kind = {
    .call = FUTURE_CALL_KIND(struct composite, NULL, NULL, future_end, true),
    .input_ended = one_of_any_ended};

static void copy_nothing(void *copy, void *arg)
{
    (void)copy;
    (void)arg;
}

static bool are_usable(const struct future_kind *kind, filch_future *const *sources, size_t count)
{
    if (count > MOST_INPUTS || (count ? !sources : !kind->needs_every_input))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!sources[i])
            return false;
    return true;
}

static int compose(filch_pool *pool, const struct future_kind *kind, filch_future **composed,
                   filch_future *const *sources, size_t count)
{
    if (!composed)
        return -EINVAL;
    filch_task_options options = {.arg_size = count * sizeof(struct input),
                                  .arg_copy = copy_nothing};
    struct launch launch;
    int error = are_usable(kind, sources, count)
                    ? call_prepare(&launch, pool, &kind->call, NULL, (void *)sources, &options)
                    : -EINVAL;
    if (error) {
        *composed = NULL;
        return error;
    }
    filch_future *future = future_init(launch.call);
    struct composite *composite = (struct composite *)future;
    struct input *inputs = launch.call->arg;
    for (size_t i = 0; i < count; i++)
        inputs[i].source = sources[i];
    atomic_init(&composite->missing, count);
    atomic_store_explicit(&launch.call->job.record.refs, 2 + (uint32_t)count, memory_order_relaxed);
    dependant_start(&composite->dependant, inputs, count);
    if (!count && claim(&composite->dependant)) {
        future_end(launch.call, 0);
        future_release(future, 1);
    }
    *composed = future;
    caller_leave(&launch.caller);
    return 0;
}

int filch_future_all(filch_pool *pool, filch_future **future, filch_future *const *inputs,
                     size_t count)
{
    return compose(pool, &all_kind, future, inputs, count);
}

int filch_future_any(filch_pool *pool, filch_future **future, filch_future *const *inputs,
                     size_t count)
{
    return compose(pool, &any_kind, future, inputs, count);
}
