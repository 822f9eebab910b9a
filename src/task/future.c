/* How a future ends, and what that means to each kind of dependant. */
#include "task/future.h"

#include "task/queueing.h"

static void offer(const struct submitter *submitter, struct task *task)
{
    count_submitted(submitter->scheduler, submitter->producer);
    task_retain(task, REF_PLACE);
    if (!task_offer(submitter, task, TASK_DORMANT))
        uncount_submitted(submitter->scheduler, submitter->producer);
}

/* An outsider may lack a producer. It counts as a task while it is in the pool instead, for a
 * waiter may run the continuation before the offer is complete. False if the pool is closed. */
static bool offer_from_outside(const struct submitter *submitter, struct task *task)
{
    count_submitted(submitter->scheduler, nullptr);
    /* Orders the count before the mode; pairs with the barrier in producers_reveal. */
    fence_after_rmw();
    bool is_open = !scheduler_is(submitter->scheduler, POOL_DRAINING);
    if (is_open)
        offer(submitter, task);
    uncount_submitted(submitter->scheduler, nullptr);
    return is_open;
}

/* Each of these three is true if it has claimed the dependant and set its outcome. */

static bool source_ended(filch_future *continuation)
{
    struct scheduler *scheduler = task_scheduler(&continuation->task);
    struct submitter submitter = submitter_unchecked(scheduler, worker_here(scheduler));
    if (submitter.worker) {
        offer(&submitter, &continuation->task);
        return false;
    }
    if (offer_from_outside(&submitter, &continuation->task) ||
        !task_claim(&continuation->task, TASK_DORMANT))
        return false;
    continuation->status = -ECANCELED;
    return true;
}

static bool one_of_all_ended(struct dependant *all)
{
    annotate_release(&all->missing);
    /* Every input's outcome reaches the thread that tells the last. */
    if (atomic_fetch_sub_explicit(&all->missing, 1, memory_order_acq_rel) != 1 ||
        !task_claim(&all->future.task, TASK_DORMANT))
        return false;
    annotate_acquire(&all->missing);
    all->future.status = 0;
    for (size_t i = 0; i < all->count && !all->future.status; i++)
        all->future.status = all->inputs[i].source->status;
    return true;
}

static bool one_of_any_ended(struct dependant *any, const struct input *input)
{
    if (!task_claim(&any->future.task, TASK_DORMANT))
        return false;
    any->future.status = 0;
    any->future.result = (void *)(uintptr_t)(input - any->inputs);
    return true;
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

/* Adds a chain of inputs, whose last link is `*end`. False if the source has ended. */
static bool add_listeners(filch_future *source, struct input *first, struct input **end)
{
    /* Publishes the inputs, or acquires the outcome; both pair with publish_end. */
    *end = atomic_load_explicit(&source->listeners, memory_order_acquire);
    while (*end != FUTURE_ENDED)
        if (atomic_compare_exchange_weak_explicit(&source->listeners, end, first,
                                                  memory_order_acq_rel, memory_order_acquire))
            return true;
    annotate_acquire(&source->listeners);
    *end = nullptr;
    return false;
}

static bool is_listening(const struct dependant *dependant)
{
    return task_state(&dependant->future.task) == TASK_DORMANT;
}

/* Returns the inputs that it has become the caller's duty to tell, newest first. */
static struct input *prune(filch_future *source)
{
    struct input *list = atomic_load_explicit(&source->listeners, memory_order_relaxed);
    do {
        if (!list || list == FUTURE_ENDED)
            return nullptr;
        /* Pairs with the release in add_listeners. */
    } while (!atomic_compare_exchange_weak_explicit(&source->listeners, &list, nullptr,
                                                    memory_order_acquire, memory_order_relaxed));
    struct input **place = &list;
    int kept = 0;
    for (struct input *input; (input = *place);) {
        if (is_listening(input->dependant)) {
            place = &input->next;
            kept += kept < INT32_MAX;
        } else {
            *place = input->next;
            future_release(&input->dependant->future, REF_PLACE);
        }
    }
    atomic_store_explicit(&source->ends_before_pruning, kept / 2, memory_order_relaxed);
    return list && !add_listeners(source, list, place) ? list : nullptr;
}

static struct input *leave_sources(struct dependant *dependant, struct input *to_tell)
{
    for (size_t i = 0; i < dependant->count; i++) {
        filch_future *source = dependant->inputs[i].source;
        if (!future_has_ended(source) &&
            atomic_fetch_sub_explicit(&source->ends_before_pruning, 1, memory_order_relaxed) <= 0)
            to_tell = prepend_reversed(prune(source), to_tell);
    }
    dependant_unpin(dependant);
    return to_tell;
}

/* Adds the inputs that must now be told to the work list, and returns that. */
static inline struct input *publish_end(filch_future *future, struct input *to_tell)
{
    annotate_release(&future->listeners);
    /* Publishes the outcome to future_has_ended, and acquires the inputs from add_listeners. */
    struct input *listeners =
        atomic_exchange_explicit(&future->listeners, FUTURE_ENDED, memory_order_acq_rel);
    assert(listeners != FUTURE_ENDED);
    /* Orders the end before the waiters; pairs with the fence in waiter_add. */
    fence_after_rmw();
    wake_all(future);
    if (task_is_dependant(&future->task))
        to_tell = leave_sources((struct dependant *)future, to_tell);
    return prepend_reversed(listeners, to_tell);
}

/* Tells the inputs on a work list, each of whose sources has ended. */
static void tell(struct input *list)
{
    while (list) {
        struct input *input = list;
        struct dependant *dependant = input->dependant;
        filch_future *future = &dependant->future;
        annotate_acquire(future);
        list = input->next;
        bool ends = future->task.kind == KIND_CONTINUATION ? source_ended(future)
                    : future->task.kind == KIND_ALL        ? one_of_all_ended(dependant)
                                                           : one_of_any_ended(dependant, input);
        if (ends) {
            task_report_done(&future->task, future->status);
            list = publish_end(future, list);
        }
        future_release(future, REF_PLACE + (ends ? REF_CLAIM : 0));
    }
}

static void count_periodic_end(struct scheduler *scheduler)
{
    annotate_release(quiescence_key(scheduler));
    /* Publishes what `done` wrote; pairs with the acquire in quiescence_reached. */
    atomic_fetch_sub_explicit(&scheduler->periodic_timers, 1, memory_order_release);
    /* Orders the count before the waiters; pairs with the fence in waiter_add. */
    fence_after_rmw();
    quiescence_check(scheduler);
}

void future_end(filch_future *future, int status)
{
    future->status = status;
    struct input *to_tell = publish_end(future, nullptr);
    if (to_tell)
        tell(to_tell);
    if (unlikely(future->task.kind == KIND_PERIODIC))
        count_periodic_end(task_scheduler(&future->task));
}

bool promise_keep(filch_future *future, void *result, int status)
{
    if (!task_claim(&future->task, TASK_DORMANT))
        return false;
    future->result = result;
    future_end(future, status);
    future_release(future, REF_CLAIM);
    return true;
}

void dependant_start(struct dependant *dependant, struct input *inputs, size_t count)
{
    struct task *task = &dependant->future.task;
    atomic_store_explicit(&task->record.refs, REF_CLAIM + REF_HANDLE + count * REF_PLACE,
                          memory_order_relaxed);
    atomic_init(&dependant->pins, 1);
    atomic_init(&dependant->missing, (unsigned)count);
    dependant->count = count;
    dependant->inputs = inputs;
    for (size_t i = 0; i < count; i++) {
        inputs[i].dependant = dependant;
        task_retain(&inputs[i].source->task, REF_HANDLE);
    }
    task_set_state(task, TASK_DORMANT);
    for (size_t i = 0; i < count; i++) {
        if (!is_listening(dependant)) {
            future_release(&dependant->future, (count - i) * REF_PLACE);
            break;
        }
        if (!add_listeners(inputs[i].source, &inputs[i], &inputs[i].next))
            tell(&inputs[i]);
    }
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
    annotate_release(&dependant->pins);
    /* Each holder's use of the sources comes before the last one lets them go. */
    if (atomic_fetch_sub_explicit(&dependant->pins, 1, memory_order_acq_rel) != 1)
        return;
    annotate_acquire(&dependant->pins);
    for (size_t i = 0; i < dependant->count; i++)
        future_release(dependant->inputs[i].source, REF_HANDLE);
}
