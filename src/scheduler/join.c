/* The slow paths of the inlined fork and join, and the wait for a stolen fork.
 *
 * The joiner leapfrogs while it can. It parks only when every stack on the trail is quiet, so the
 * next fork there notifies the pool, and that looks for a parked joiner which could take it:
 *
 *     joiner                         owner of a stack on the trail
 *     1. set `awaited`               1. expose a fork
 *     2. full fence                  2. full fence
 *     3. look at the trail           3. look for joiners
 *
 * Thanks to the fences, either the joiner sees the fork and stays awake, or the owner sees the
 * joiner. The owner then takes a permit for it, clears `awaited` to say so, and wakes it.
 *
 * It also helps with the loops that its thief has begun, for which it is woken in the same way. The
 * owner of a loop waits for a helper as a joiner does for a thief.
 */
#include "scheduler/join.h"

#include "base/error.h"
#include "policy/threads.h"
#include "queue/leapfrog.h"
#include "scheduler/fork_memory.h"
#include "scheduler/forks.h"
#include "scheduler/frame.h"
#include "scheduler/loop_help.h"
#include "scheduler/wait.h"

struct join {
    struct worker *worker;
    filch_impl_slot *slot;
    struct fork_stack *prospect; /* as last seen */
    struct board *board;         /* likewise, with its loop */
    edition loop;
    bool (*is_over)(void *context); /* another reason to stop waiting, or NULL */
    void *context;
    int64_t pause, looks_at; /* of a spin's looks at the trail; with no pause, it always looks */
};

static bool is_done(void *context)
{
    const struct join *join = context;
    return (join->is_over && join->is_over(join->context)) ||
           (join->slot && fork_slot_theft(join->slot) == FORK_DONE);
}

static bool has_prospect(struct join *join)
{
    const struct table *workers = &join->worker->scheduler->workers;
    join->board = join->slot ? board_within(workers, join->slot, &join->loop) : nullptr;
    join->prospect = leapfrog_prospect(workers, join->slot);
    return join->board || join->prospect;
}

static bool look_is_due(struct join *join)
{
    if (!join->pause)
        return true;
    int64_t now = clock_now();
    if (now < join->looks_at)
        return false;
    join->looks_at = now + join->pause;
    return true;
}

static bool is_done_or_can_leapfrog(void *context)
{
    struct join *join = context;
    if (is_done(join)) {
        join->board = nullptr;
        join->prospect = nullptr;
        return true;
    }
    if (!look_is_due(join) || !has_prospect(join))
        return false;
    if (join->board || fork_state_has_public(fork_stack_state(join->prospect)))
        return true;
    fork_stack_request(join->prospect);
    return false;
}

static bool is_done_or_woken(void *context)
{
    const struct join *join = context;
    return is_done(context) ||
           atomic_load_explicit(&join->worker->awaited, memory_order_relaxed) != join->slot;
}

static bool has_reason_to_wake(void *context)
{
    return is_done_or_woken(context) || has_prospect(context);
}

static void park(struct wait wait, bool (*is_over)(void *), int64_t deadline)
{
    const struct join *join = wait.context;
    struct scheduler *scheduler = wait.scheduler;
    /* Publishes the worker's stack; pairs with the acquire in notify.c's wake_joiner. */
    atomic_store_explicit(&join->worker->awaited, join->slot, memory_order_release);
    atomic_fetch_add_explicit(&scheduler->parked_joiners, 1, memory_order_relaxed);
    wait.is_over = is_over;
    wait.deadline = deadline;
    wait_sleeping(&wait);
    atomic_fetch_sub_explicit(&scheduler->parked_joiners, 1, memory_order_relaxed);
    /* Pairs with the release in wake_joiner. */
    if (atomic_exchange_explicit(&join->worker->awaited, nullptr, memory_order_acquire) !=
        join->slot)
        pass_permit_on(scheduler);
}

static void leapfrog(const struct join *join)
{
    struct worker *worker = join->worker;
    filch_impl_slot *stolen =
        leapfrog_steal(&worker->scheduler->workers, join->slot, join->prospect, worker->forks.id);
    if (!stolen) {
        counter_add(&worker->status.failed_steals, 1);
        cpu_relax();
        return;
    }
    fork_slot_begin(stolen, &worker->forks);
    forks_run_stolen(worker, (struct worker *)join->prospect, stolen);
}

/* The trail has had nothing to steal for a while. */
static void force_or_park(const struct join *join, const struct wait *wait)
{
    if (!join->prospect)
        park(*wait, has_reason_to_wake, FILCH_FOREVER);
    else if (forks_force(join->worker, join->prospect))
        notify_joiners_and_workers(wait->scheduler);
    else if (fork_stack_state(join->prospect).mark == join->worker->forks.id)
        park(*wait, is_done_or_woken, clock_now() + POLL_INTERVAL);
    else
        cpu_relax();
}

/* One round of a wait. */
static void help_or_wait(struct join *join, const void *key)
{
    struct wait wait = {.scheduler = join->worker->scheduler,
                        .kind = WAIT_FORK,
                        .object = join->slot,
                        .key = key,
                        .other_key = key == join->slot ? nullptr : join->slot,
                        .is_over = is_done_or_can_leapfrog,
                        .context = join,
                        .deadline = FILCH_FOREVER};
    if (scheduler_is(wait.scheduler, POOL_ORPHANED))
        fatal("a forked child waited for a fork or a loop that another thread had in its parent");
    join->looks_at = 0;
    if (!is_done_or_can_leapfrog(join) && !wait_spinning(&wait))
        force_or_park(join, &wait);
    else if (join->board)
        loop_help_awaited(join->worker, join->board, join->loop);
    else if (join->prospect)
        leapfrog(join);
}

static void await_stolen(struct worker *worker)
{
    struct join join = {.worker = worker,
                        .slot = fork_stack_hold(&worker->forks),
                        .pause = pause_between_trails(scheduler_running(worker->scheduler))};
    while (!is_done(&join))
        help_or_wait(&join, join.slot);
    annotate_acquire(join.slot);
    fork_stack_let_go(&worker->forks);
}

void join_helper(struct worker *worker, filch_impl_slot *visit, const void *key,
                 bool (*is_over)(void *context), void *context)
{
    help_or_wait(
        &(struct join){.worker = worker, .slot = visit, .is_over = is_over, .context = context},
        key);
}

/* filch_join is inlined and pushes no frame, so a frame's first fork says which mode its forks
 * have. */
static void note_float_mode(const struct worker *worker, const filch_impl_slot *slot)
{
    struct frame *frame = worker->local.thread->frame;
    uint32_t mode = float_mode();
    if (mode != atomic_load_explicit(&frame->float_mode, memory_order_relaxed) &&
        slot == (frame->first_slot ? frame->first_slot : worker->forks.slots))
        atomic_store_explicit(&frame->float_mode, mode, memory_order_relaxed);
}

void filch_impl_v1_forked(filch_impl_stack *fast)
{
    struct fork_stack *stack = (struct fork_stack *)fast;
    if (unlikely(fork_stack_depth(stack) >= stack->committed))
        fork_memory_grow(stack);
    if (unlikely(!stack->id)) {
        fork_stack_open_hidden(stack);
        return;
    }
    struct worker *worker = (struct worker *)stack;
    note_float_mode(worker, fork_stack_head(stack) - 1);
    annotate_release(fork_stack_head(stack) - 1);
    forks_settled(worker, fork_stack_settle_fork(stack));
}

bool filch_impl_v1_joining(filch_impl_stack *fast)
{
    struct worker *worker = (struct worker *)fast;
    enum settled outcome = fork_stack_settle_join(&worker->forks);
    if (outcome == SETTLED_STOLEN)
        await_stolen(worker);
    forks_settled(worker, outcome);
    return outcome != SETTLED_STOLEN;
}
