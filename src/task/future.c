/* Futures of tasks, and how any future ends. */
#include "task/future.h"

static void invoke_async(struct call *call)
{
    ((filch_future *)call)->result = ((void *(*)(void *))(void (*)(void))call->fn)(call->arg);
}

static const struct future_kind async_kind = {
    .call = FUTURE_CALL_KIND(filch_future, call_run, invoke_async, future_end, false)};

FORCE_INLINE int async(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg,
                       const filch_task_options *options)
{
    struct launch launch;
    int error =
        call_prepare(&launch, pool, &async_kind.call, (filch_fn)(void (*)(void))fn, arg, options);
    if (unlikely(error))
        return error;
    *future = future_init(launch.call);
    call_launch(&launch, options ? options->group : NULL);
    return 0;
}

int filch_async(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg)
{
    if (future)
        *future = NULL;
    return future && fn ? async(pool, future, fn, arg, NULL) : -EINVAL;
}

int filch_async_with_sized(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg,
                           const filch_task_options *given, size_t size)
{
    if (future)
        *future = NULL;
    filch_task_options options;
    int error = future && fn ? call_read_options(&options, given, size, &pool) : -EINVAL;
    return error ? error : async(pool, future, fn, arg, &options);
}

int(filch_async_with)(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg,
                      const filch_task_options *options)
{
    return filch_async_with_sized(pool, future, fn, arg, options, FIRST_OPTIONS_SIZE);
}

void future_wake_waiters(struct call *call)
{
    lot_signal(call);
    if (atomic_load_explicit(&((filch_future *)call)->visit, memory_order_relaxed))
        lot_signal(&broad_wait_key);
}

/* Returns the listeners, newest first. */
static struct input *announce_end(filch_future *future)
{
    annotate_release(&future->listeners);
    /* Publishes the outcome to future_has_ended, and acquires the inputs that listen added. */
    struct input *listeners =
        atomic_exchange_explicit(&future->listeners, FUTURE_ENDED, memory_order_acq_rel);
    fence_after_rmw();
    future_wake_waiters(&future->call);
    if (future_kind(future)->input_ended)
        dependant_unpin((struct dependant *)future);
    return listeners;
}

static struct input *prepend_reversed(struct input *newest_first, struct input *list)
{
    while (newest_first) {
        struct input *older = newest_first->next;
        newest_first->next = list;
        list = newest_first;
        newest_first = older;
    }
    return list;
}

/* Tells the inputs on a work list, each of whose sources has ended. */
static void tell(struct input *list)
{
    while (list) {
        struct input *input = list;
        filch_future *dependant = &input->dependant->future;
        annotate_acquire(dependant);
        list = input->next;
        bool ends = future_kind(dependant)->input_ended(input);
        if (ends) {
            call_report_done(&dependant->call, dependant->status);
            list = prepend_reversed(announce_end(dependant), list);
        }
        future_release(dependant, ends ? 2 : 1);
    }
}

void future_end(struct call *call, int status)
{
    filch_future *future = (filch_future *)call;
    future->status = status;
    struct input *listeners = announce_end(future);
    if (listeners)
        tell(prepend_reversed(listeners, NULL));
}

static void listen(struct input *input)
{
    _Atomic(struct input *) *listeners = &input->source->listeners;
    /* Publishes the input, or acquires the outcome; both pair with announce_end. */
    input->next = atomic_load_explicit(listeners, memory_order_acquire);
    while (input->next != FUTURE_ENDED)
        if (atomic_compare_exchange_weak_explicit(listeners, &input->next, input,
                                                  memory_order_acq_rel, memory_order_acquire))
            return;
    annotate_acquire(listeners);
    input->next = NULL;
    tell(input);
}

void dependant_start(struct dependant *dependant, struct input *inputs, size_t count)
{
    atomic_init(&dependant->pins, 1);
    dependant->count = count;
    dependant->inputs = inputs;
    for (size_t i = 0; i < count; i++) {
        inputs[i].dependant = dependant;
        filch_future_retain(inputs[i].source);
    }
    job_set_state(&dependant->future.call.job, JOB_DORMANT);
    for (size_t i = 0; i < count; i++)
        listen(&inputs[i]);
}

bool dependant_pin(struct dependant *dependant)
{
    unsigned pins = atomic_load_explicit(&dependant->pins, memory_order_relaxed);
    while (pins &&
           !atomic_compare_exchange_weak_explicit(&dependant->pins, &pins, pins + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    return pins != 0;
}

void dependant_unpin(struct dependant *dependant)
{
    /* Each holder's use of the sources comes before the last one lets them go. */
    if (atomic_fetch_sub_explicit(&dependant->pins, 1, memory_order_acq_rel) == 1)
        for (size_t i = 0; i < dependant->count; i++)
            future_release(dependant->inputs[i].source, 1);
}

bool filch_future_ready(const filch_future *future)
{
    return !future || future_has_ended(future);
}

int filch_future_cancel(filch_future *future)
{
    if (!future)
        return -EINVAL;
    if (future_has_ended(future))
        return -EALREADY;
    if (scheduler_is_orphaned(call_scheduler(&future->call)))
        return -ESHUTDOWN;
    if (call_cancel(&future->call))
        return 0;
    return future_has_ended(future) ? -EALREADY : -EBUSY;
}

filch_future *filch_future_retain(filch_future *future)
{
    if (future)
        record_ref(&future->call.job.record, 1);
    return future;
}

void filch_future_release(filch_future *future)
{
    if (future)
        future_release(future, 1);
}
