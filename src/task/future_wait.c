/* Waiting for a future.
 *
 * A worker walks the unfinished futures that the awaited one depends on, depth first, and runs each
 * whose task it can claim. It sleeps only after a whole round has found none. Its visits leave a
 * mark, so that a future which becomes claimable later knows to signal.
 */
#include "scheduler/help.h"
#include "scheduler/wait.h"
#include "task/future.h"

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
    struct step first_steps[8];

    struct hunt hunt; /* holds what has been caught */
    bool deadlocked;
};

static const filch_allocator *allocator_of(const struct walk *walk)
{
    return &call_scheduler(&walk->target->call)->options.allocator;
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
    struct step *steps = memory_allocate(allocator_of(walk), 2 * walk->capacity * sizeof *steps);
    if (!steps)
        return false;
    memcpy(steps, walk->steps, walk->depth * sizeof *steps);
    free_steps(walk);
    walk->steps = steps;
    walk->capacity *= 2;
    return true;
}

static bool is_in_limited_group(const filch_future *future)
{
    return (future->call.job.traits & CALL_HOLDS_GROUP) && future->call.group->limit;
}

/* Whether other tasks may have to run before the future's own can. */
static bool depends_on_others(const filch_future *future)
{
    return future_kind(future)->input_ended || is_in_limited_group(future);
}

/* Without memory to go deeper, what lies there is left to other workers. */
static void step_into(struct walk *walk, filch_future *future, bool is_needed)
{
    if (future_has_ended(future) || !make_room(walk))
        return;
    bool is_dependant = future_kind(future)->input_ended != NULL;
    if (walk->round) {
        if (atomic_load_explicit(&future->visit, memory_order_relaxed) == walk->round)
            return;
        atomic_store_explicit(&future->visit, walk->round, memory_order_relaxed);
        if (is_in_limited_group(future))
            atomic_store_explicit(&future->call.group->line_is_watched, true, memory_order_relaxed);
        /* Orders the marks before the future's state; pairs with the fences in call_offer. */
        fence_full();
    }
    bool is_pinned = is_dependant && dependant_pin((struct dependant *)future);
    walk->steps[walk->depth++] = (struct step){future, 0, is_pinned, is_needed};
}

static void step_out(struct walk *walk)
{
    struct step *step = &walk->steps[--walk->depth];
    if (step->is_pinned)
        dependant_unpin((struct dependant *)step->future);
}

/* An input of an any-of may take far longer than the wait, so it is a last resort. */
static bool wants_inputs(const struct step *step)
{
    const struct visit *visit = this_thread.visit;
    return step->is_pinned && step->next_input < ((struct dependant *)step->future)->count &&
           job_state(&step->future->call.job) == JOB_DORMANT &&
           (future_kind(step->future)->needs_every_input ||
            !scheduler_has_thread_to_spare(visit->scheduler));
}

static bool catch_tagged(struct walk *walk, struct worker *worker, void *tag)
{
    walk->hunt = (struct hunt){.worker = worker, .tag = tag, .in_lanes = true};
    return hunt_next(&walk->hunt);
}

/* A future that is over its group's limit depends on the group's tasks that are ahead of it. */
static bool catch_ahead_in_line(struct walk *walk, const struct step *step, struct worker *worker)
{
    struct call *call = &step->future->call;
    filch_group *group = call->group;
    if (step->is_needed && group->limit == 1 && frames_hold_task_of(worker->frame, group)) {
        walk->deadlocked = true;
        return true;
    }
    /* While there is room it is only delayed, and depends on none of them. */
    return !atomic_load_explicit(&group->vacancies, memory_order_relaxed) &&
           catch_tagged(walk, worker, group);
}

/* True if it stops early, having caught a future or found that the wait can never end. */
static bool finish_round(struct walk *walk)
{
    while (walk->depth) {
        struct step *step = &walk->steps[walk->depth - 1];
        filch_future *future = step->future;
        struct job *job = &future->call.job;
        struct worker *worker = worker_here(call_scheduler(&future->call));
        void *state = job_state(job);
        if (worker && job_state_is_queued(state) && job_claim(job, state)) {
            walk->hunt = (struct hunt){.worker = worker, .tag = state, .caught = job, .refs = 1};
            return true;
        }
        if (worker && state == JOB_HELD && is_in_limited_group(future) &&
            catch_ahead_in_line(walk, step, worker))
            return true;
        if (worker && state == JOB_HELD && (job->traits & CALL_IS_PERIODIC) &&
            catch_tagged(walk, worker, job))
            return true;
        if (!state && step->is_needed && call_encloses(&future->call, worker)) {
            walk->deadlocked = true;
            return true;
        }
        if (wants_inputs(step))
            step_into(walk, ((struct dependant *)future)->inputs[step->next_input++].source,
                      step->is_needed && future_kind(future)->needs_every_input);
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
    if (depends_on_others(walk->target))
        walk->round = atomic_fetch_add_explicit(&last_round, 2, memory_order_relaxed) + 1;
    step_into(walk, walk->target, true);
    return finish_round(walk) || future_has_ended(walk->target);
}

static int help(filch_future *target)
{
    struct walk walk = {.target = target,
                        .capacity = sizeof walk.first_steps / sizeof(struct step)};
    walk.steps = walk.first_steps;
    const void *key = depends_on_others(target) ? (const void *)&broad_wait_key : target;
    while (!scheduler_is_orphaned(call_scheduler(&target->call))) {
        if (!can_go_on(&walk))
            wait_until(call_scheduler(&target->call), (struct cause){CAUSE_FUTURE, target}, key,
                       can_go_on, &walk, FILCH_FOREVER);
        if (!walk.hunt.caught)
            break;
        hunt_run_caught(&walk.hunt);
        worker_repay(walk.hunt.worker);
    }
    while (walk.depth)
        step_out(&walk);
    free_steps(&walk);
    return walk.deadlocked ? -EDEADLK : future_has_ended(target) ? 0 : -ESHUTDOWN;
}

static bool has_ended(void *future)
{
    return future_has_ended(future);
}

static int await(filch_future *future, int64_t timeout)
{
    struct scheduler *scheduler = call_scheduler(&future->call);
    const struct thread *thread = thread_self();
    struct worker *worker = worker_of_thread(thread, scheduler);
    if (scheduler_is_orphaned(scheduler))
        return -ESHUTDOWN;
    if (thread->visit && timeout == FILCH_FOREVER) {
        if (worker_is_innermost(thread, worker) &&
            help_run_newest(worker, call_tag(&future->call), &future->call.job))
            worker_repay(worker);
        return future_has_ended(future) ? 0 : help(future);
    }
    if (call_encloses(&future->call, worker))
        return -EDEADLK;
    struct cause cause = {CAUSE_FUTURE, future};
    return wait_until(scheduler, cause, future, has_ended, future, timeout) ? 0 : -ETIMEDOUT;
}

int filch_future_get(filch_future *future, void **result, int64_t timeout)
{
    int error = !future ? -EINVAL : future_has_ended(future) ? 0 : await(future, timeout);
    if (result)
        *result = error ? NULL : future->result;
    return error ? error : future->status;
}
