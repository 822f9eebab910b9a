/* Waiting for a future, the *target*. Outsiders and timed waits only sleep. A worker helps:
 *
 * 1. In one *round* it walks the target and the unfinished futures that it depends on, depth first,
 *    and runs each whose task it can claim. Where a future depends on a group's other tasks,
 *    because it is over the group's limit or stands for the group's end, it runs those.
 * 2. It writes the round's number into each future below the target, so as to visit it only once.
 *    That also says that the future is *watched*. For a group, `line_is_watched` says so.
 * 3. It sleeps after a whole round has found nothing, and is woken when the target is queued or
 *    ends.
 * 4. Whoever queues a watched future leaves it to the pool. Only if that has no thread to spare are
 *    the waiters woken for another round (scheduler/notify.h).
 *
 * The waiter says that it watches before it reads a state, and whoever queues changes the state
 * before reading that, each with a full fence between. So one of them sees the other.
 */
#include <string.h>

#include "scheduler/notify.h"
#include "scheduler/wait.h"
#include "task/future.h"
#include "task/help.h"
#include "task/stopping.h"

struct step {
    filch_future *future;
    size_t next_input;
    bool is_pinned;
    bool is_needed; /* the wait cannot end without it */
};

struct walk {
    filch_future *target;
    uint32_t round;
    size_t depth, capacity;
    struct step *steps;
    struct step first_steps[4];

    struct scan scan; /* of the group that the innermost step depends on */
    struct claimed claimed;
    bool is_deadlocked;
};

static const filch_allocator *allocator_of(const struct walk *walk)
{
    return &task_scheduler(&walk->target->task)->options.allocator;
}

static void free_steps(struct walk *walk)
{
    if (walk->steps != walk->first_steps)
        memory_release(allocator_of(walk), walk->steps, walk->capacity * sizeof *walk->steps);
}

static bool make_room(struct walk *walk)
{
    if (walk->depth < walk->capacity)
        return true;
    struct step *steps = memory_allocate(allocator_of(walk), 4 * walk->capacity * sizeof *steps);
    if (!steps)
        return false;
    memcpy(steps, walk->steps, walk->depth * sizeof *steps);
    free_steps(walk);
    walk->steps = steps;
    walk->capacity *= 4;
    return true;
}

/* Whether the future may have to wait for other tasks of its group. */
static bool depends_on_group(const filch_future *future)
{
    const struct task *task = &future->task;
    return (task->traits & TASK_HOLDS_GROUP) && (task->group->limit || task_is_end_of_group(task));
}

/* Without memory to go deeper, what lies there is left to other workers. */
static void step_into(struct walk *walk, filch_future *future, bool is_needed)
{
    if (future_has_ended(future) || !make_room(walk))
        return;
    bool is_input = future != walk->target, needs_group = depends_on_group(future);
    if (is_input && atomic_load_explicit(&future->round, memory_order_relaxed) == walk->round)
        return;
    if (is_input)
        atomic_store_explicit(&future->round, walk->round, memory_order_relaxed);
    if (needs_group)
        atomic_store_explicit(&future->task.group->line_is_watched, true, memory_order_relaxed);
    /* Orders the marks before the state; pairs with the fences in task_offer and offer_next. */
    if (is_input || needs_group)
        fence_full();
    bool is_pinned = task_is_dependant(&future->task) && dependant_pin((struct dependant *)future);
    walk->steps[walk->depth++] = (struct step){future, 0, is_pinned, is_needed};
}

static void step_out(struct walk *walk)
{
    struct step *step = &walk->steps[--walk->depth];
    walk->scan = (struct scan){};
    if (step->is_pinned)
        dependant_unpin((struct dependant *)step->future);
}

/* An input of an any-of may take far longer than the wait, so it is a last resort. */
static bool wants_inputs(const struct step *step)
{
    const struct task *task = &step->future->task;
    return step->is_pinned && step->next_input < ((const struct dependant *)task)->count &&
           task_state(task) == TASK_DORMANT &&
           (task->kind != KIND_ANY || !may_leave_work(this_thread.context->scheduler));
}

/* A future that is over its group's limit depends on the group's tasks that are ahead of it. */
static bool claim_ahead_in_line(struct walk *walk, const struct step *step, struct worker *worker)
{
    filch_group *group = step->future->task.group;
    walk->is_deadlocked = step->is_needed && group->limit == 1 && thread_runs_task_of(group);
    /* While there is a vacancy it is only delayed, and depends on none of them. */
    return walk->is_deadlocked || (!atomic_load_explicit(&group->vacancies, memory_order_relaxed) &&
                                   help_is_wanted(worker, nullptr) &&
                                   scan_next(&walk->scan, group, worker, &walk->claimed));
}

static bool claim_from_closed_group(struct walk *walk, const struct step *step,
                                    struct worker *worker)
{
    filch_group *group = step->future->task.group;
    walk->is_deadlocked = step->is_needed && thread_is_in_group(group);
    return walk->is_deadlocked || (help_is_wanted(worker, nullptr) &&
                                   scan_next(&walk->scan, group, worker, &walk->claimed));
}

/* True if it has claimed a task, or found that the wait can never end. */
static bool examine(struct walk *walk, const struct step *step)
{
    struct task *task = &step->future->task;
    struct worker *worker = worker_here(task_scheduler(task));
    void *state = task_state(task);
    if (worker && state == TASK_MAILED && help_claim_from_mailbox(&walk->claimed, worker, task))
        return true;
    if (worker && state_is_queued(state))
        return help_is_wanted(worker, nullptr) && help_claim(&walk->claimed, worker, task, state);
    if (worker && state == TASK_DORMANT && task_is_end_of_group(task))
        return claim_from_closed_group(walk, step, worker);
    if (worker && (state == TASK_OVER_LIMIT || state == TASK_DELAYED) &&
        depends_on_group(step->future))
        return claim_ahead_in_line(walk, step, worker);
    return walk->is_deadlocked =
               state == TASK_CLAIMED && step->is_needed && thread_is_in_task(task);
}

static bool finish_round(struct walk *walk)
{
    while (walk->depth) {
        struct step *step = &walk->steps[walk->depth - 1];
        if (examine(walk, step))
            return true;
        if (wants_inputs(step))
            step_into(walk, ((struct dependant *)step->future)->inputs[step->next_input++].source,
                      step->is_needed && step->future->task.kind != KIND_ANY);
        else
            step_out(walk);
    }
    return false;
}

static bool can_go_on(void *context)
{
    static _Atomic(uint32_t) last_round;
    struct walk *walk = context;
    if (future_has_ended(walk->target) || finish_round(walk))
        return true;
    if (task_is_dependant(&walk->target->task))
        walk->round = atomic_fetch_add_explicit(&last_round, 2, memory_order_relaxed) + 1;
    step_into(walk, walk->target, true);
    return finish_round(walk) || future_has_ended(walk->target);
}

static int help(filch_future *target, struct wait wait)
{
    struct walk walk = {.target = target,
                        .capacity = sizeof walk.first_steps / sizeof(struct step)};
    walk.steps = walk.first_steps;
    bool is_low = stack_is_low(&this_thread, nullptr);
    if (!is_low && wait.deadline == FILCH_FOREVER && worker_here(wait.scheduler))
        atomic_store_explicit(&target->task.has_helper, true, memory_order_relaxed);
    wait.is_over = can_go_on;
    wait.context = &walk;
    wait.is_helper = is_low || task_is_dependant(&target->task) || depends_on_group(target);
    while (!scheduler_is(wait.scheduler, POOL_ORPHANED) &&
           (can_go_on(&walk) || wait_until(&wait)) && walk.claimed.task) {
        help_run(&walk.claimed);
        flush_deferred(walk.claimed.worker);
    }
    while (walk.depth)
        step_out(&walk);
    free_steps(&walk);
    return walk.is_deadlocked                            ? -EDEADLK
           : future_has_ended(target)                    ? 0
           : scheduler_is(wait.scheduler, POOL_ORPHANED) ? -ESHUTDOWN
                                                         : -ETIMEDOUT;
}

static bool has_ended(void *future)
{
    return future_has_ended(future);
}

int future_await(filch_future *future, bool helps, int64_t deadline)
{
    struct wait wait = {.scheduler = task_scheduler(&future->task),
                        .kind = WAIT_FUTURE,
                        .object = future,
                        .key = future,
                        .is_over = has_ended,
                        .context = future,
                        .deadline = deadline};
    if (scheduler_is(wait.scheduler, POOL_ORPHANED))
        return -ESHUTDOWN;
    if (helps && this_thread.context)
        return help(future, wait);
    if (thread_is_in_task(&future->task))
        return -EDEADLK;
    return wait_until(&wait) ? 0 : -ETIMEDOUT;
}
