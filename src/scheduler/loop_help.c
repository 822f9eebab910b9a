#include "scheduler/loop_help.h"

#include "scheduler/borrow.h"
#include "scheduler/loop_work.h"
#include "scheduler/notify.h"
#include "scheduler/permit.h"
#include "scheduler/pick.h"
#include "scheduler/quiescence.h"

struct helper {
    struct part part;
    unsigned victim;
    int64_t linger; /* as the last loop that it worked on asked */
    bool is_called_away;
};

static void stand_up(struct part *part)
{
    struct board *board = part->board;
    if (part->seat == NO_SEAT)
        return;
    annotate_release(&board->seats[part->seat]);
    seat_leave(&board->seats[part->seat]);
    part->seat = NO_SEAT;
    /* Orders the seat before the loop; pairs with the fence after a loop is opened or refilled. */
    fence_full();
    edition loop = shares_edition(&board->shares);
    if ((loop & LOOP_SEATED) && shares_have_units(&board->shares, loop))
        notify_forks(board->owner);
}

/* A worker tries the same seat each time, and so finds its share in its cache. False if the loop
 * has no place for it. */
static bool sit_down(struct part *part)
{
    unsigned seats = board_seats(part->board, part->loop);
    if (likely(part->seat < seats))
        return true;
    stand_up(part);
    for (unsigned i = 0; i + 1 < seats; i++) {
        unsigned seat = 1 + (part->worker->number + i) % (seats - 1);
        if (seat_take(&part->board->seats[seat])) {
            annotate_acquire(&part->board->seats[seat]);
            part->seat = seat;
            return true;
        }
    }
    return !(part->loop & LOOP_SEATED);
}

/* The helper has taken a first piece, which pins the loop. Returns whether the work was brief. */
static bool work_for_owner(struct helper *helper, const filch_impl_slot *slot)
{
    struct part *part = &helper->part;
    struct worker *worker = part->worker;
    struct board *board = part->board;
    annotate_acquire(board);
    const struct job *job = board_job(board);
    if (part->heeds_notices)
        pick_adopt_signals(worker, board->owner->producer);

    struct borrowing work;
    work.frame.home = job->home;
    work.frame.code = job->loop.code;
    borrow_begin(&work, worker, board->owner, slot, job->float_mode);
    pace_restart(&part->pace, job->piece);
    part->pace.trusted = job->trusted;
    part->now = loop_clock();
    helper->is_called_away = !part_work(part);
    borrow_end(&work, worker);

    helper->linger = job->linger;
    return job->piece && part->pace.worked < PIECE_TIME;
}

/* Tries that many other shares, going on from the last. */
static bool steal(struct helper *helper, unsigned tries)
{
    struct part *part = &helper->part;
    unsigned seats = part->board->shares.seat_count;
    /* An odd stride reaches every seat, and one of its own keeps a helper off the others' trail. */
    unsigned stride = (2 * worker_index(part->worker) + 1) * 37;
    for (unsigned i = 0; i < tries && i < seats; i++) {
        helper->victim = (helper->victim + stride) & (seats - 1);
        if (helper->victim != part->seat && part_steal(part, helper->victim))
            return true;
    }
    return false;
}

enum visit { IN_VAIN, BRIEF, LONG };

/* It tries its own share, and then that many others. */
static enum visit visit(struct helper *helper, unsigned tries)
{
    struct part *part = &helper->part;
    struct board *board = part->board;
    assume(board);
    filch_impl_slot *slot = part->seat == NO_SEAT ? nullptr : &board->seats[part->seat].visit;
    /* First, so that an owner who sees units gone also sees whom to wait for. */
    if (slot)
        fork_slot_begin(slot, &part->worker->forks);
    enum visit outcome = IN_VAIN;
    int64_t worked_before = part->pace.worked;
    if (part_take_own(part) || steal(helper, tries))
        outcome = work_for_owner(helper, slot) ? BRIEF : LONG;
    if (slot)
        fork_slot_finish(slot);
    if (part->units) {
        annotate_release(&board->shares.tallies);
        shares_count(&board->shares, part->seat, part->units,
                     (uint32_t)(part->pace.worked - worked_before));
        part->units = 0;
    } else {
        /* Orders the slot before the owner's sleep; pairs with the fence in waiter_add. */
        fence_full();
    }
    /* The loop may be over by now, and the board is only a key. */
    wake_all(board);
    return outcome;
}

/* False if it found nothing to do, having tried that many shares beside its own. */
static bool take_part(struct helper *helper, unsigned tries)
{
    enum visit outcome = sit_down(&helper->part) ? visit(helper, tries) : IN_VAIN;
    bool has_worked = outcome != IN_VAIN;
    /* After a brief visit the others are about to finish, and a look would only slow them. */
    while (outcome == LONG && !helper->is_called_away)
        outcome = visit(helper, STEAL_PROBES);
    return has_worked;
}

/* It looks at the owner and at a few others, and goes on from there the next time. */
static bool is_wanted_elsewhere(struct worker *worker, const struct board *board)
{
    struct scheduler *scheduler = worker->scheduler;
    if (scheduler_is(scheduler, POOL_STOPPED) || idle_has_surplus(idle_read(&scheduler->idle)) ||
        atomic_load_explicit(&scheduler->notices, memory_order_relaxed))
        return true;
    unsigned *index = &worker->local.picker.victim;
    struct tour tour = tour_from(*index + 1);
    const struct producer *producer = board->owner->producer;
    bool has_work = false;
    unsigned section = read_section_begin();
    for (int i = 0; producer && !has_work && i <= LINGER_PRODUCERS_PER_LOOK; i++) {
        const struct worker *other = producer_worker(producer);
        has_work =
            producer_has_entries(producer) ||
            (other && (worker_has_tasks_or_forks(other) ||
                       (boards_open(&other->boards) && boards_search(&other->boards, board))));
        if (i < LINGER_PRODUCERS_PER_LOOK && (producer = tour_next(&tour, scheduler)))
            *index = producer->index;
    }
    read_section_end(section);
    return has_work;
}

struct vigil {
    int64_t now, began, end, looked_at, yields_at;
};

enum outcome { NEXT_LOOP, SAME_LOOP, TIME_IS_UP, WANTED_ELSEWHERE };

static enum outcome await_loop(struct helper *helper, struct vigil *vigil)
{
    struct part *part = &helper->part;
    const struct shares *shares = &part->board->shares;
    int64_t looks_at = time_min(vigil->now + linger_look_interval(vigil->now - vigil->began),
                                vigil->looked_at + LINGER_LOOK_WHEN_BUSY);
    for (;; vigil->now = clock_now()) {
        if (vigil->now >= looks_at) {
            vigil->looked_at = vigil->now;
            /* It may have been a witness, and would otherwise check only when it leaves. */
            quiescence_check_or_leave(part->worker);
            if (is_wanted_elsewhere(part->worker, part->board))
                return WANTED_ELSEWHERE;
            /* Better to lose the CPU now than in a piece, for which the owner would wait. */
            if (vigil->now >= vigil->yields_at &&
                vigil->now - vigil->began >= LINGER_LOOK_WHEN_IDLE) {
                thread_yield();
                vigil->yields_at = clock_now() + LINGER_YIELD_INTERVAL;
            }
            if (shares_edition(shares) == part->loop)
                return SAME_LOOP;
        }
        prefetch_to_read(&shares->edition, CACHE_LINE);
        if (shares_edition(shares) != part->loop)
            return NEXT_LOOP;
        if (vigil->now >= vigil->end)
            return TIME_IS_UP;
        cpu_relax();
    }
}

/* Whether the bodies have left the worker nothing to attend to. */
static bool is_free(const struct worker *worker)
{
    return counter_read(&worker->status.finished) == worker->local.finished_before &&
           deque_size(&worker->deque) <= 0 && !worker->local.picker.is_relaying &&
           worker_permit(worker) == PERMIT_HELD;
}

static void linger(struct helper *helper)
{
    struct part *part = &helper->part;
    struct worker *worker = part->worker;
    struct vigil vigil = {.looked_at = clock_now()};
    for (bool has_worked = true; !helper->is_called_away && is_free(worker);) {
        vigil.now = clock_now();
        if (has_worked) {
            vigil.began = vigil.now;
            vigil.end = vigil.now + helper->linger;
            fork_stack_rest(&worker->forks);
        }
        stopwatch_stop(&worker->status.busy, vigil.now);
        worker_set_activity(worker, WORKER_SEARCHING);
        enum outcome outcome = vigil.now < vigil.end ? await_loop(helper, &vigil) : TIME_IS_UP;
        worker_begin_busy_period(worker, vigil.now);
        if (outcome == TIME_IS_UP ||
            (outcome == WANTED_ELSEWHERE && vigil.now - vigil.began > WAKE_DELAY))
            worker->local.searcher.spin.lingered = vigil.now - vigil.began;
        if (outcome >= TIME_IS_UP)
            return;
        if (outcome == NEXT_LOOP) {
            part->loop = shares_edition(&part->board->shares);
            part->pace.worked = 0;
        }
        has_worked = outcome == NEXT_LOOP ? take_part(helper, 0)
                                          : boards_open(&part->board->owner->boards) &&
                                                take_part(helper, STEAL_PROBES);
    }
}

static struct helper helper_for(struct worker *worker, struct board *board, edition loop)
{
    return (struct helper){
        .part = {.worker = worker, .board = board, .loop = loop, .seat = NO_SEAT}};
}

void loop_help(struct worker *worker, struct board *board)
{
    struct helper helper = helper_for(worker, board, shares_edition(&board->shares));
    helper.part.heeds_notices = true;
    bool has_helped = take_part(&helper, MOST_SHARES);
    /* If the owner has cut the loop into shares, it has judged that it is worth a steal. */
    if (edition_shares(helper.part.loop) > 1) {
        steal_note_profit(&worker->local.searcher.steals);
        worker->local.searcher.owes_verdict = false;
        if (has_helped)
            linger(&helper);
    }
    stand_up(&helper.part);
}

void loop_help_awaited(struct worker *worker, struct board *board, edition loop)
{
    struct helper helper = helper_for(worker, board, loop);
    take_part(&helper, MOST_SHARES);
    stand_up(&helper.part);
}
