#include "scheduler/loop_owner.h"

#include "scheduler/frame.h"
#include "scheduler/join.h"
#include "scheduler/loop_work.h"
#include "scheduler/notify.h"

/* False if the loop has stopped. */
static bool run_alone(const struct loop *loop)
{
    if (!(loop->flags & (LOOP_ONE_BY_ONE | LOOP_MAY_STOP)))
        return loop->run(loop->payload, 0, 0, loop->count);
    bool is_timed = !(loop->flags & LOOP_ONE_BY_ONE);
    struct pace pace = {.most = 1};
    for (size_t lo = 0, piece; lo < loop->count; lo += piece) {
        piece = pace.most < loop->count - lo ? pace.most : loop->count - lo;
        int64_t began = is_timed ? loop_clock() : 0;
        if (!loop->run(loop->payload, 0, lo, lo + piece))
            return false;
        if (is_timed)
            pace_note_piece(&pace, piece, loop_clock() - began);
    }
    return true;
}

/* How many threads can be expected to take part. */
static unsigned threads_for(const struct worker *owner, const struct loop *loop)
{
    unsigned threads =
        atomic_load_explicit(&owner->scheduler->threads.parallelism, memory_order_relaxed);
    if (loop->flags & LOOP_SEATED) {
        threads = threads > SEATS_ALWAYS_GRANTED ? threads : SEATS_ALWAYS_GRANTED;
        threads = threads < loop->seats ? threads : loop->seats;
    }
    threads = threads < MOST_SHARES ? threads : MOST_SHARES;
    return loop->count < threads ? (unsigned)loop->count : threads;
}

/* See scheduler/board.h. */
static void ask_for_watch(struct worker *owner)
{
    struct scheduler *scheduler = owner->scheduler;
    if (!bitset_has(&scheduler->listed, owner->producer->index))
        bitset_add(&scheduler->listed, owner->producer->index);
    if (atomic_load_explicit(&scheduler->watch, memory_order_relaxed) != WATCH_WANTED &&
        atomic_exchange_explicit(&scheduler->watch, WATCH_WANTED, memory_order_relaxed) ==
            WATCH_OFF)
        scheduler_wake_manager(scheduler);
}

/* Opens the loop, and returns whether the owner has its first piece. */
static bool open_loop(struct part *part, const struct loop *loop, unsigned shares,
                      const struct loop_plan *plan)
{
    struct board *board = part->board;
    struct worker *owner = part->worker;
    struct frame *home = owner->local.thread->frame->home;
    uint32_t mode = float_mode(); /* a body's forks may have changed the frame's */
    prefetch_to_write(&board->seats[0], 0);
    board_post(board);
    /* Helpers are reading this line, so nothing comes between the stores. */
    struct job *job = board_job(board);
    job->loop = *loop;
    job->home = home;
    job->float_mode = mode;
    job->piece = (uint32_t)plan->piece;
    job->trusted = (uint32_t)plan->trusted;
    job->linger = (uint32_t)time_min(plan->linger, UINT32_MAX);
    annotate_release(board);
    part->loop =
        shares_open(&board->shares, (uint32_t)loop->count, shares, plan->lead, loop->flags);
    bool has_piece = part_take_own(part);
    /* Orders the loop before the idle word and the watch; pairs with their readers' fences. */
    fence_full();
    part->owes_notification = plan->may_defer;
    if (plan->may_defer ||
        (plan->is_routine && !(idle_read(&owner->scheduler->idle) & IDLE_MONITORED)))
        ask_for_watch(owner);
    if (!plan->may_defer)
        notify_forks(owner);
    return has_piece;
}

/* Goes round the shares from `part->share`, and stops at one that has units. */
static bool is_over_or_has_units(void *context)
{
    struct part *part = context;
    const struct shares *shares = &part->board->shares;
    for (unsigned i = 0; i < shares->seat_count; i++) {
        if (shares_are_finished(shares))
            return true;
        if (part->share && share_has_units(shares, part->loop, part->share))
            return true;
        part->share = (part->share + 1) & (shares->seat_count - 1);
    }
    return false;
}

static filch_impl_slot *some_visit(struct board *board)
{
    for (unsigned seat = 1; seat < board->shares.seat_count; seat++) {
        uint64_t theft = fork_slot_theft(&board->seats[seat].visit);
        if (theft != 0 && theft != FORK_DONE)
            return &board->seats[seat].visit;
    }
    return nullptr;
}

/* A look at a helper's share costs that helper a cache miss, and it is probably about to finish. */
static bool finishes_soon(const struct part *part)
{
    for (int64_t end = part->now + OWNER_PATIENCE; !shares_are_finished(&part->board->shares);) {
        cpu_relax();
        int64_t now = loop_clock();
        if (now >= end || now < part->now)
            return false;
    }
    return true;
}

/* Returns how many units the owner has run. */
static uint32_t work_to_the_end(struct part *part, bool has_piece, bool is_even)
{
    struct board *board = part->board;
    uint32_t own_units = 0;
    bool is_patient = is_even && board->had_help && !(part->loop & LOOP_ONE_BY_ONE);
    for (unsigned victim = 0;; is_patient = false) {
        if (has_piece) {
            part_work(part);
            shares_count_own(&board->shares, part->units);
            own_units += part->units;
            part->units = 0;
        }
        if (is_patient && finishes_soon(part))
            break;
        part->share = victim;
        while (!is_over_or_has_units(part))
            join_helper(part->worker, some_visit(board), board, is_over_or_has_units, part);
        if (shares_are_finished(&board->shares))
            break;
        victim = part->share;
        if ((has_piece = part_steal(part, victim))) {
            pace_restart(&part->pace, board_job(board)->piece);
            part->now = loop_clock();
        }
    }
    annotate_acquire(&board->shares.tallies);
    part->helpers_time = shares_helpers_time(&board->shares);
    board->had_help = own_units < edition_units(part->loop);
    board_withdraw(board);
    return own_units;
}

/* The mask is usually read as a worker is woken. But the owner wakes neither a helper that lingers,
 * nor one that comes to a deferred loop. */
static void note_signals(struct part *part)
{
    struct board *board = part->board;
    if ((uint64_t)(part->now - board->signals_read_at) < SIGNALS_INTERVAL)
        return;
    producer_note_signals(board->owner->scheduler, board->owner->producer);
    board->signals_read_at = part->now = loop_clock();
}

/* A worker that is woken for one short loop comes too late for it, and has to stay for the next. */
static void expect_loop(struct scheduler *scheduler, int64_t within)
{
    uint64_t word = idle_read(&scheduler->idle);
    if (idle_running(word) < idle_limit(word) || idle_searching(word))
        atomic_store_explicit(&scheduler->loop_expected_until, clock_now() + within + WAKE_DELAY,
                              memory_order_relaxed);
}

static bool run_planned(struct part *part, const struct loop *loop, unsigned threads, uintptr_t key)
{
    struct scheduler *scheduler = part->worker->scheduler;
    struct loop_history *history = &part->board->history;
    int64_t began = part->now;
    struct loop_plan plan = loop_plan(history, key, loop->count, loop->sharing_cost, threads,
                                      scheduler_spin_ns(scheduler), began);
    if (threads == 1 && plan.work < WAKE_DELAY) {
        bool has_run = run_alone(loop);
        int64_t now = loop_clock();
        loop_note_end(history, key,
                      (struct loop_outcome){loop->count, loop->count, now - began, 0, began, now});
        return has_run;
    }
    note_signals(part);
    if (plan.is_in_stream && !part->board->had_help)
        expect_loop(scheduler, plan.linger);
    pace_restart(&part->pace, plan.piece);
    part->pace.trusted = plan.trusted;
    unsigned shares = plan.is_shared || (loop->flags & LOOP_SEATED) ? threads : 1;
    bool has_piece = open_loop(part, loop, shares, &plan);
    /* A wake-up is no part of the work. */
    began = part->now = plan.may_defer ? part->now : loop_clock();
    size_t done = work_to_the_end(part, has_piece, plan.is_even);

    bool is_timed = !(loop->flags & LOOP_ONE_BY_ONE);
    int64_t now = is_timed && done == loop->count ? part->now : loop_clock();
    int64_t worked = is_timed ? part->pace.worked : now - began;
    loop_note_end(history, key,
                  (struct loop_outcome){loop->count, done, worked,
                                        is_timed ? part->helpers_time : 0, began, now});
    return !part->has_stopped;
}

bool loop_run_units(struct worker *worker, const struct loop *loop, uintptr_t key)
{
    bool is_divisible =
        worker && loop->count > 1 && !((loop->flags & LOOP_SEATED) && loop->seats < 2);
    unsigned threads = is_divisible ? threads_for(worker, loop) : 0;
    struct board *board = is_divisible ? board_prepare(worker, threads) : nullptr;
    if (!board)
        return run_alone(loop);
    struct part part = {.worker = worker, .board = board, .now = loop_clock()};
    if (key != NO_KEY)
        return run_planned(&part, loop, threads, key);
    pace_restart(&part.pace, 0);
    work_to_the_end(&part, open_loop(&part, loop, 1, &(struct loop_plan){}), false);
    return !part.has_stopped;
}
