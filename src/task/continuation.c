/* Continuations: tasks that are queued when a future ends. */
#include "task/future.h"

struct continuation {
    struct dependant dependant;
    struct input input;
};

static void invoke(struct call *call)
{
    struct continuation *continuation = (struct continuation *)call;
    const filch_future *source = continuation->input.source;
    continuation->dependant.future.result =
        ((filch_then_fn)(void (*)(void))call->fn)(call->arg, source->result, source->status);
}

static void offer(const struct caller *caller, struct call *call)
{
    caller_count(caller);
    record_ref(&call->job.record, 1);
    if (!call_offer(caller, call, JOB_DORMANT))
        caller_uncount(caller);
}

/* An outsider passes no gate, as it may lack a port. Instead it counts as a task while it is in the
 * pool, for a waiter may run the continuation before the offer is complete. False if refused. */
static bool offer_from_outside(const struct caller *caller, struct call *call)
{
    caller_count(caller);
    /* Orders the count before the mode; pairs with the barrier in ports_bar_gates. */
    fence_after_rmw();
    bool is_open = !(scheduler_mode(caller->scheduler) & MODE_CLOSED);
    if (is_open)
        offer(caller, call);
    caller_uncount(caller);
    return is_open;
}

static bool source_ended(struct input *input)
{
    filch_future *future = &input->dependant->future;
    struct scheduler *scheduler = call_scheduler(&future->call);
    struct caller caller = caller_unchecked(scheduler, worker_here(scheduler));
    if (caller.worker) {
        offer(&caller, &future->call);
        return false;
    }
    if (offer_from_outside(&caller, &future->call) ||
        !job_change_state(&future->call.job, JOB_DORMANT, NULL))
        return false;
    future->status = -ECANCELED;
    return true;
}

static const struct future_kind continuation_kind = {
    .call = FUTURE_CALL_KIND(struct continuation, call_run, invoke, future_end, true),
    .input_ended = source_ended,
    .needs_every_input = true};

static int then(filch_future *source, filch_future **next, filch_then_fn fn, void *arg,
                const filch_task_options *options)
{
    if (!source || !fn)
        return -EINVAL;
    struct launch launch;
    int error = call_prepare(&launch, pool_of(call_scheduler(&source->call)),
                             &continuation_kind.call, (filch_fn)(void (*)(void))fn, arg, options);
    if (error)
        return error;
    filch_future *future = future_init(launch.call);
    struct continuation *continuation = (struct continuation *)future;
    continuation->input.source = source;
    if (next)
        *next = future;
    dependant_start(&continuation->dependant, &continuation->input, 1);
    if (!next)
        future_release(future, 1);
    caller_leave(&launch.caller);
    return 0;
}

int filch_future_then(filch_future *source, filch_future **next, filch_then_fn fn, void *arg)
{
    if (next)
        *next = NULL;
    return then(source, next, fn, arg, NULL);
}

int filch_future_then_with_sized(filch_future *source, filch_future **next, filch_then_fn fn,
                                 void *arg, const filch_task_options *given, size_t size)
{
    if (next)
        *next = NULL;
    filch_task_options options;
    filch_pool *unused = NULL;
    if (call_read_options(&options, given, size, &unused) || options.group || options.delay_ns)
        return -EINVAL;
    return then(source, next, fn, arg, &options);
}

int(filch_future_then_with)(filch_future *source, filch_future **next, filch_then_fn fn, void *arg,
                            const filch_task_options *options)
{
    return filch_future_then_with_sized(source, next, fn, arg, options, FIRST_OPTIONS_SIZE);
}
