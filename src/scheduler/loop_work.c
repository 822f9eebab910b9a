#include "scheduler/loop_work.h"

#include "scheduler/frame.h"
#include "scheduler/notify.h"

/* The upper half of a loop is worked downwards. Each end is thus tried with one index, and a costly
 * corner never hides in a piece that was sized on cheap work. */
static uint32_t first_downward_unit(edition loop)
{
    return loop & LOOP_IN_ORDER ? MOST_UNITS : edition_units(loop) / 2;
}

static bool take_first(struct part *part, unsigned share)
{
    part->share = share;
    part->from_back = !(part->loop & LOOP_IN_ORDER) && 2 * share >= edition_shares(part->loop);
    return share_take(&part->board->shares, part->loop, share,
                      &(struct bite){1, 1, part->from_back}, &part->piece);
}

bool part_take_own(struct part *part)
{
    return part->seat != NO_SEAT && take_first(part, part->seat);
}

bool part_steal(struct part *part, unsigned victim)
{
    /* With nowhere to put what it steals, a thread works beside the share's own. */
    if (part->seat == NO_SEAT)
        return take_first(part, victim);
    struct board *board = part->board;
    part->share = part->seat;
    uint32_t middle = first_downward_unit(part->loop);
    enum theft theft =
        share_steal(&board->shares, part->loop, victim, part->seat, middle, &part->piece);
    part->from_back = theft != THEFT_NONE && part->piece.lo >= middle;
    if (theft == THEFT_REFILLED) {
        /* Orders the share before the sleepers; pairs with the fences in idle.c and waiter_add. */
        fence_full();
        wake_all(board);
        notify_forks(board->owner);
    }
    return theft != THEFT_NONE;
}

/* After a first piece of one index, the next would never be aligned. */
static inline bool call(const struct part *part, const struct loop *loop, size_t lo, size_t hi)
{
    size_t aligned = lo + -lo % VECTOR;
    if (lo != aligned && hi - lo >= 16 * (size_t)VECTOR) {
        if (!loop->run(loop->payload, part->seat, lo, aligned))
            return false;
        lo = aligned;
    }
    return loop->run(loop->payload, part->seat, lo, hi);
}

/* What is left is then taken whole, and not run. */
static inline void stop(struct part *part)
{
    part->has_stopped = true;
    part->pace.least = part->pace.most = SIZE_MAX;
}

static inline void time_piece(struct part *part, uint32_t count)
{
    int64_t before = part->now;
    part->now = loop_clock();
    pace_note_piece(&part->pace, count, part->now - before);
}

/* Unless it `is_timed`, its time goes to the next piece. */
static inline void run_piece(struct part *part, const struct loop *loop, bool is_timed)
{
    uint32_t count = part->piece.hi - part->piece.lo;
    part->units += count;
    if (unlikely(!call(part, loop, part->piece.lo, part->piece.hi))) {
        stop(part);
    } else if (is_timed && (!(loop->flags & LOOP_ONE_BY_ONE) || part->owes_notification)) {
        time_piece(part, count);
        if (loop->flags & LOOP_ONE_BY_ONE)
            pace_restart(&part->pace, 0);
    }
}

static inline uint32_t units_in(size_t indices)
{
    return indices < MOST_UNITS ? (uint32_t)indices : MOST_UNITS;
}

static inline bool has_urgent_work(const struct scheduler *scheduler)
{
    return unlikely(atomic_load_explicit(&scheduler->notices, memory_order_relaxed) &
                    (NOTICE_HIGH | NOTICE_MAILBOX));
}

/* Units that are taken one by one need no pace. This leaves anything unusual to part_work. */
static void run_single_units(struct part *part, const struct loop *loop)
{
    const struct scheduler *scheduler = part->worker->scheduler;
    const struct thread *thread = part->worker->local.thread;
    const struct frame *frame = thread->frame;
    for (uint32_t unit;
         !(part->heeds_notices && has_urgent_work(scheduler)) &&
         share_take_first_unit(&part->board->shares, part->loop, part->share, &unit);) {
        part->units++;
        bool goes_on = loop->run(loop->payload, part->seat, unit, unit + 1);
        frame_require_innermost(thread, frame);
        if (unlikely(!goes_on)) {
            stop(part);
            return;
        }
    }
}

bool part_work(struct part *part)
{
    struct board *board = part->board;
    const struct job *job = board_job(board);
    const struct thread *thread = part->worker->local.thread;
    const struct frame *frame = thread->frame;
    /* The only share of a loop has both its ends, and goes upwards unless the last is slow. */
    bool is_whole =
        part->piece.lo == 0 && edition_shares(part->loop) == 1 && !(part->loop & LOOP_IN_ORDER);
    bool has_untried_end = is_whole;
    bool is_timed;
    struct bite bite;
    do {
        /* Both ends of a loop that is remembered as quick are tried on one look at the clock. */
        is_timed = !(has_untried_end && part->pace.remembered);
        run_piece(part, &job->loop, is_timed);
        frame_require_innermost(thread, frame);
        if (unlikely(part->owes_notification) && part->pace.worked > WAKE_DELAY) {
            part->owes_notification = false;
            notify_forks(board->owner);
        }
        if ((job->loop.flags & LOOP_ONE_BY_ONE) && !part->owes_notification && !part->has_stopped &&
            !part->from_back && !is_whole)
            run_single_units(part, &job->loop);
        if (part->heeds_notices && has_urgent_work(part->worker->scheduler))
            return false;
        if (unlikely(is_whole)) {
            part->from_back = has_untried_end || (part->from_back && part->pace.is_at_slow_index);
            if (has_untried_end && !part->pace.remembered)
                pace_restart(&part->pace, part->pace.least);
            has_untried_end = false;
        }
        bite =
            (struct bite){units_in(part->pace.least), units_in(part->pace.most), part->from_back};
    } while (share_take(&board->shares, part->loop, part->share, &bite, &part->piece));
    if (unlikely(!is_timed) && !part->has_stopped)
        time_piece(part, 1);
    return true;
}
