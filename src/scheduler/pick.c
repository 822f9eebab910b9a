#include "scheduler/pick.h"

#include "scheduler/forks.h"
#include "scheduler/submit.h"

enum {
    PICKS_PER_HIGH_SKIP = 8,
    LONGEST_RUN = 64,
    RUN_TIME = 16 * MICROSECOND, /* runs grow while they take less than this */
    MOST_STOLEN = 32,
    DISTANCE = 128,
    FLOOD_CHECK_TIME = 1 * MICROSECOND
};

static unsigned next_run_length(struct picker *picker)
{
    int64_t now = clock_now();
    if (now - picker->run_claimed_at > RUN_TIME)
        picker->run_length /= 2;
    else if (picker->run_length < LONGEST_RUN)
        picker->run_length = picker->run_length ? 2 * picker->run_length : 1;
    picker->run_claimed_at = now;
    return picker->run_length;
}

static bool take_run(struct worker *worker, struct lane *lane, struct task *task)
{
    struct scheduler *scheduler = worker->scheduler;
    struct picker *picker = &worker->picker;
    struct lane_writer *relay = &worker->port->writers[RANK_NORMAL];
    size_t most = next_run_length(picker);
    if (most < 2 || !lane_make_room(relay, &scheduler->reclaim))
        most = 1;
    else if (most > lane_room(relay))
        most = lane_room(relay) + 1; /* the first is not relayed */

    struct task run[LONGEST_RUN];
    unsigned count =
        lane_take(&picker->readers[RANK_NORMAL], lane, &scheduler->reclaim, run, (unsigned)most);
    if (count > 1) {
        for (unsigned i = 1; i < count; i++)
            lane_push(relay, &scheduler->reclaim, run[i]);
        announce_moved(scheduler, run + 1, count - 1);
        picker->relaying = true;
    }
    if (count)
        *task = run[0];
    return count != 0;
}

static bool take_from_lane(struct worker *worker, enum rank rank, struct lane *lane,
                           struct task *task)
{
    struct lane_reader *reader = &worker->picker.readers[rank];
    if (rank == RANK_NORMAL && reader->lane == lane && !lane->shared &&
        lane != &worker->port->lanes[rank] && lane_is_contended(reader))
        return take_run(worker, lane, task);
    return lane_take(reader, lane, &worker->scheduler->reclaim, task, 1);
}

/* The next lane with work, going round from the port at `*index`, which it updates. */
static struct lane *find_lane(struct scheduler *scheduler, enum rank rank, unsigned *index)
{
    struct lane *found = NULL;
    unsigned count = roster_count(&scheduler->ports);
    unsigned section = reclaim_read_begin(&scheduler->reclaim);
    for (unsigned step = 0, at = *index; step < count && !found; step++, at++) {
        at = at < count ? at : 0;
        if (lane_has_work(&port_at(scheduler, at)->lanes[rank])) {
            found = &port_at(scheduler, at)->lanes[rank];
            *index = at;
        }
    }
    reclaim_read_end(&scheduler->reclaim, section);
    return found;
}

static bool take_relayed(struct worker *worker, struct task *task)
{
    struct picker *picker = &worker->picker;
    picker->relaying =
        picker->relaying && lane_take(&picker->relay_reader, &worker->port->lanes[RANK_NORMAL],
                                      &worker->scheduler->reclaim, task, 1);
    return picker->relaying;
}

static bool take_injected(struct worker *worker, enum rank rank, bool move_on, struct task *task)
{
    if (rank == RANK_NORMAL && take_relayed(worker, task))
        return true;
    worker->picker.ports[rank] += move_on;
    for (struct lane *lane;
         (lane = find_lane(worker->scheduler, rank, &worker->picker.ports[rank]));)
        if (take_from_lane(worker, rank, lane, task))
            return true;
    return false;
}

static void notice_clear(struct scheduler *scheduler, unsigned notice)
{
    atomic_fetch_and_explicit(&scheduler->notices, ~notice, memory_order_relaxed);
    /* Orders the notices before the next look; pairs with the fence in notice_post. */
    fence_after_rmw();
}

static bool take_high(struct worker *worker, struct task *task)
{
    if (take_injected(worker, RANK_HIGH, true, task))
        return true;
    notice_clear(worker->scheduler, NOTICE_HIGH);
    if (!take_injected(worker, RANK_HIGH, true, task))
        return false;
    notice_post(worker->scheduler, NOTICE_HIGH);
    return true;
}

/* True only without memory, when a job comes straight from the mailbox. */
static bool take_mail(struct worker *worker, struct task *task)
{
    notice_clear(worker->scheduler, NOTICE_MAILBOX);
    return mailbox_deliver(worker, NULL, task);
}

static enum steal steal_one(struct worker *worker, struct worker *victim, struct task *task)
{
    struct reclaim *reclaim = &worker->scheduler->reclaim;
    unsigned section = reclaim_read_begin(reclaim);
    enum steal outcome = deque_steal(&victim->deque, task);
    reclaim_read_end(reclaim, section);
    return outcome;
}

bool pick_steal(struct worker *worker, struct worker *victim, struct task *task)
{
    struct scheduler *scheduler = worker->scheduler;
    int64_t wanted = deque_size(&victim->deque) / 2;
    if (wanted > MOST_STOLEN)
        wanted = MOST_STOLEN;
    if (wanted < 2 || !deque_reserve(&worker->deque, &scheduler->reclaim, wanted))
        wanted = 1;

    struct task stolen[MOST_STOLEN];
    unsigned count = 0;
    unsigned section = reclaim_read_begin(&scheduler->reclaim);
    while (count < wanted && deque_steal(&victim->deque, &stolen[count]) == STEAL_TAKEN)
        count++;
    reclaim_read_end(&scheduler->reclaim, section);

    counter_add(count ? &worker->steals : &worker->failed_steals, 1);
    if (count > 1) {
        for (unsigned i = 1; i < count; i++)
            deque_push(&worker->deque, &scheduler->reclaim, stolen[i]);
        announce_moved(scheduler, stolen + 1, count - 1);
    }
    if (count)
        *task = stolen[0];
    return count != 0;
}

/* What another worker holds would otherwise wait for as long as this one has work of its own. */
static bool relieve_another_worker(struct worker *worker, struct task *task)
{
    struct scheduler *scheduler = worker->scheduler;
    unsigned count = roster_count(&scheduler->workers);
    for (unsigned step = 0; step < count; step++) {
        struct worker *victim = worker_at(scheduler, ++worker->picker.victim % count);
        if (victim == worker)
            continue;
        if (!fork_state_is_quiet(fork_stack_state(&victim->forks))) {
            forks_relieve(worker, victim);
            return false;
        }
        if (deque_size(&victim->deque) > 0)
            return pick_steal(worker, victim, task);
    }
    return false;
}

/* Right behind a producer, a consumer pulls away each cache line while it is being filled, and both
 * slow to the pace of the transfers. So one that closes in on a flood lets it get ahead again. */
static void keep_distance(struct worker *worker)
{
    struct picker *picker = &worker->picker;
    const struct lane_reader *reader = &picker->readers[RANK_NORMAL];
    picker->in_flood = reader->head - picker->head_at_turn >= PICKS_PER_TURN - 1;
    picker->head_at_turn = reader->head;
    if (!picker->in_flood || !worker->scheduler->options.spin_ns ||
        !lane_is_near_end(reader, DISTANCE))
        return;
    int64_t now = clock_now();
    if (now - picker->near_end_at < (int64_t)PICKS_PER_TURN * FLOOD_TASK_TIME) {
        spin_until(now + FLOOD_CHECK_TIME);
        if (!lane_is_near_end(reader, DISTANCE))
            spin_until(now + FLOOD_GATHER_TIME);
        now = 0;
    }
    picker->near_end_at = now;
}

static bool take_turn(struct worker *worker, unsigned turn, struct task *task)
{
    keep_distance(worker);
    switch (turn % 8) {
    case 1:
    case 5:
        return take_injected(worker, RANK_LOW, true, task);
    case 3:
        return deque_size(&worker->deque) > 0 && steal_one(worker, worker, task) == STEAL_TAKEN;
    case 7:
        return relieve_another_worker(worker, task);
    default:
        return take_injected(worker, RANK_NORMAL, true, task);
    }
}

bool pick_slowly(struct worker *worker, struct task *task)
{
    unsigned picks = worker->picker.picks;
    unsigned notices = atomic_load_explicit(&worker->scheduler->notices, memory_order_relaxed);
    if ((notices & NOTICE_MAILBOX) && take_mail(worker, task))
        return true;
    notices = atomic_load_explicit(&worker->scheduler->notices, memory_order_relaxed);
    if ((notices & NOTICE_HIGH) && picks % PICKS_PER_HIGH_SKIP != 0 && take_high(worker, task))
        return true;
    if (picks % PICKS_PER_TURN == 0 && take_turn(worker, picks / PICKS_PER_TURN, task))
        return true;
    if (take_relayed(worker, task) || deque_pop(&worker->deque, task) ||
        take_injected(worker, RANK_NORMAL, false, task))
        return true;
    /* Notices are not trusted here: a frozen producer may never post its own. */
    return scheduler_has_injected(worker->scheduler) &&
           (mailbox_deliver(worker, NULL, task) || take_injected(worker, RANK_HIGH, true, task) ||
            take_injected(worker, RANK_NORMAL, false, task) ||
            take_injected(worker, RANK_LOW, true, task));
}

void pick_let_go(struct worker *worker)
{
    struct reclaim *reclaim = &worker->scheduler->reclaim;
    for (size_t rank = 0; rank < RANKS; rank++)
        lane_reader_close(&worker->picker.readers[rank], reclaim);
    lane_reader_close(&worker->picker.relay_reader, reclaim);
}
