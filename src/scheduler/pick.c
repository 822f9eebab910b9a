#include "scheduler/pick.h"

#include "scheduler/forks.h"
#include "scheduler/wait.h"

void pick_adopt_signals(struct worker *worker, const struct producer *source)
{
    signal_mask mask = atomic_load_explicit(&source->signals, memory_order_relaxed);
    if (worker->scheduler->options.inherits_signal_mask)
        return;
    if (unlikely(mask != worker->local.blocked_signals))
        signals_block(worker->local.blocked_signals = mask);
    if (unlikely(mask != atomic_load_explicit(&worker->producer->signals, memory_order_relaxed)))
        atomic_store_explicit(&worker->producer->signals, mask, memory_order_relaxed);
}

void pick_back_off(struct worker *worker)
{
    unsigned *window = &worker->local.backoff_window;
    *window = window_after_loss(*window, scheduler_running(worker->scheduler));
    pause_until(clock_now() + worker_random(worker, *window));
}

static int take_in_crowd(struct worker *worker, struct lane *lane, struct entry *run, unsigned most)
{
    unsigned count = lane_take_bulk(lane, run, most);
    unsigned window = window_near_producer(most, scheduler_running(worker->scheduler));
    if (count || !window)
        return (int)count;
    pause_until(clock_now() + worker_random(worker, window));
    return (int)lane_take_bulk(lane, run, most);
}

/* Returns as lane_try_take. */
static int take_run(struct worker *worker, struct lane *lane, struct entry *entry)
{
    struct scheduler *scheduler = worker->scheduler;
    struct picker *picker = &worker->local.picker;
    struct lane_reader *reader = &picker->readers[PRIORITY_NORMAL];
    struct lane_writer *relay = &worker->producer->writers[PRIORITY_NORMAL];
    int running = scheduler_running(scheduler);
    size_t most = next_run_length(&picker->run, clock_now(), running);
    if (most < 2 || !lane_make_room(relay, &scheduler->blocks))
        most = 1;
    else if (most > lane_room(relay))
        most = lane_room(relay) + 1; /* the first is not relayed */

    struct entry run[LONGEST_RUN];
    int count = is_crowd(running) ? take_in_crowd(worker, lane, run, (unsigned)most) : 0;
    if (!count)
        count = lane_try_take(reader, lane, &scheduler->blocks, run, (unsigned)most);
    if (count > 1) {
        for (int i = 1; i < count; i++)
            lane_put(relay, run[i]);
        notify_moved(scheduler, worker->producer, run + 1, (unsigned)count - 1);
        picker->is_relaying = true;
    }
    if (count > 0)
        *entry = run[0];
    if (count > 0 && is_crowd(running)) {
        run_note_start(&picker->run, clock_now());
        /* That spares pick a claim that is sure to fail. */
        if (most > 1)
            lane_reader_close(reader, &scheduler->blocks);
    }
    return count;
}

static bool expects_rivals(const struct worker *worker, const struct lane *lane)
{
    const struct picker *picker = &worker->local.picker;
    const struct lane_reader *reader = &picker->readers[PRIORITY_NORMAL];
    return (picker->run.length > 1 && is_crowd(scheduler_running(worker->scheduler))) ||
           (reader->lane == lane && lane_is_contended(reader));
}

static bool take_from_lane(struct worker *worker, struct producer *source, enum priority priority,
                           struct entry *entry)
{
    struct lane *lane = &source->lanes[priority];
    struct lane_reader *reader = &worker->local.picker.readers[priority];
    bool may_relay = priority == PRIORITY_NORMAL && !lane->shared && source != worker->producer;
    pick_adopt_signals(worker, source);
    for (bool is_contended = may_relay && expects_rivals(worker, lane);; is_contended = may_relay) {
        int count = is_contended
                        ? take_run(worker, lane, entry)
                        : lane_try_take(reader, lane, &worker->scheduler->blocks, entry, 1);
        if (count != LANE_LOST) {
            worker->local.backoff_window = window_after_win(worker->local.backoff_window);
            return count > 0;
        }
        if (is_crowd(scheduler_running(worker->scheduler))) {
            pick_back_off(worker);
            run_note_start(&worker->local.picker.run, clock_now());
        }
    }
}

/* The next producer but `skipped` whose lane has work, going round from index `first`. */
static struct producer *find_lane(struct scheduler *scheduler, enum priority priority,
                                  unsigned first, const struct producer *skipped)
{
    struct tour tour = tour_from(first);
    struct producer *found;
    unsigned section = read_section_begin();
    while ((found = tour_next(&tour, scheduler)) &&
           (found == skipped || !lane_has_work(&found->lanes[priority])))
        continue;
    read_section_end(section);
    return found;
}

static bool take_relayed(struct worker *worker, struct entry *entry)
{
    struct picker *picker = &worker->local.picker;
    picker->is_relaying =
        picker->is_relaying &&
        lane_take(&picker->relay_reader, &worker->producer->lanes[PRIORITY_NORMAL],
                  &worker->scheduler->blocks, entry, 1);
    return picker->is_relaying;
}

static bool take_from_lanes_but(struct worker *worker, enum priority priority,
                                const struct producer *skipped, struct entry *entry)
{
    unsigned *index = &worker->local.picker.producers[priority];
    for (struct producer *source;
         (source = find_lane(worker->scheduler, priority, *index, skipped));) {
        *index = source->index;
        if (take_from_lane(worker, source, priority, entry))
            return true;
    }
    return false;
}

/* It stays with the last producer unless told to move on. */
static bool take_from_lanes(struct worker *worker, enum priority priority, bool moves_on,
                            struct entry *entry)
{
    if (priority == PRIORITY_NORMAL && take_relayed(worker, entry))
        return true;
    worker->local.picker.producers[priority] += moves_on;
    return take_from_lanes_but(worker, priority, nullptr, entry);
}

static bool take_high(struct worker *worker, struct entry *entry)
{
    if (take_from_lanes(worker, PRIORITY_HIGH, true, entry))
        return true;
    notice_clear(worker->scheduler, NOTICE_HIGH);
    if (!take_from_lanes(worker, PRIORITY_HIGH, true, entry))
        return false;
    notice_post(worker->scheduler, NOTICE_HIGH);
    return true;
}

bool pick_steal(struct worker *worker, struct worker *victim, struct entry *entry)
{
    struct scheduler *scheduler = worker->scheduler;
    int64_t wanted = deque_size(&worker->deque) > 0 ? 1 : steal_batch(deque_size(&victim->deque));
    if (wanted > 1 && !deque_reserve(&worker->deque, &scheduler->blocks, wanted))
        wanted = 1;

    bool is_crowded = victim != worker && is_crowd(scheduler_running(scheduler));
    struct entry stolen[MOST_STOLEN];
    unsigned count = 0;
    unsigned section = read_section_begin();
    for (unsigned got; count < wanted && (got = deque_steal_some(&victim->deque, stolen + count,
                                                                 wanted - count, is_crowded));)
        count += got;
    read_section_end(section);

    if (victim != worker)
        counter_add(count ? &worker->status.steals : &worker->status.failed_steals, 1);
    if (!count)
        return false;
    worker->local.backoff_window = window_after_win(worker->local.backoff_window);
    worker->local.searcher.found_few = count < PLENTY_STOLEN;
    if (count == MOST_STOLEN)
        worker->local.searcher.rich_victim = victim;
    pick_adopt_signals(worker, victim->producer);
    for (unsigned i = 1; i < count; i++)
        deque_push(&worker->deque, &scheduler->blocks, stolen[i]);
    if (count > 1)
        notify_moved(scheduler, worker->producer, stolen + 1, count - 1);
    *entry = stolen[0];
    return true;
}

static enum found take_fork(struct worker *worker, struct worker *victim, struct work *work)
{
    work->victim = victim;
    if ((work->board = board_on_offer(&victim->boards)))
        return FOUND_LOOP;
    if (!(work->fork = forks_insist(worker, victim)))
        return FOUND_NOTHING;
    pick_adopt_signals(worker, victim->producer);
    return FOUND_FORK;
}

static bool holds_begun_work(const struct worker *worker)
{
    return worker_has_work(worker) || lane_has_work(&worker->producer->lanes[PRIORITY_LOW]);
}

/* When the worker left the begun work that it holds; 0 if it holds none, and is no longer marked.
 */
static int64_t begun_work_left_at(struct worker *worker)
{
    int64_t left_at = atomic_load_explicit(&worker->left_work_at, memory_order_relaxed);
    if (!left_at)
        return notice_is_up(worker->scheduler, NOTICE_SHORT_BLOCKS) &&
               deque_size(&worker->deque) > 0;
    if (holds_begun_work(worker))
        return left_at;
    atomic_store_explicit(&worker->left_work_at, 0, memory_order_relaxed);
    /* Orders the mark before the work; pairs with the fence in worker_leave_begun_work. */
    fence_full();
    if (!holds_begun_work(worker))
        return 0;
    atomic_store_explicit(&worker->left_work_at, left_at, memory_order_relaxed);
    return left_at;
}

/* The last to leave tasks comes first, so that a tree of waits is walked depth first and needs few
 * threads. The others take turns. */
static struct worker *find_begun(struct scheduler *scheduler, unsigned first)
{
    struct tour tour = tour_from(first);
    struct worker *found = nullptr;
    int64_t latest = 0;
    unsigned section = read_section_begin();
    for (struct producer *producer; (producer = tour_next(&tour, scheduler));) {
        struct worker *worker = producer_worker(producer);
        int64_t left_at = worker ? begun_work_left_at(worker) : 0;
        if (left_at && deque_size(&worker->deque) <= 0)
            left_at = 1;
        if (left_at > latest) {
            latest = left_at;
            found = worker;
        }
    }
    read_section_end(section);
    return found;
}

static enum found take_begun(struct worker *worker, bool may_take_fork, struct work *work)
{
    unsigned *index = &worker->local.picker.victim;
    struct worker *victim = find_begun(worker->scheduler, ++*index);
    if (!victim) {
        if (!notice_is_up(worker->scheduler, NOTICE_BEGUN))
            return FOUND_NOTHING;
        notice_clear(worker->scheduler, NOTICE_BEGUN);
        if (!(victim = find_begun(worker->scheduler, *index)))
            return FOUND_NOTHING;
        notice_post(worker->scheduler, NOTICE_BEGUN);
    }
    *index = victim->producer->index;
    if (deque_size(&victim->deque) > 0) {
        if (pick_steal(worker, victim, &work->entry))
            return FOUND_ENTRY;
        /* Every worker that runs dry comes to this one deque. */
        if (is_crowd(scheduler_running(worker->scheduler)))
            pick_back_off(worker);
    }
    if (take_from_lane(worker, victim->producer, PRIORITY_LOW, &work->entry))
        return FOUND_ENTRY;
    return may_take_fork && worker_has_work(victim) ? take_fork(worker, victim, work)
                                                    : FOUND_NOTHING;
}

/* What another worker holds would otherwise wait for as long as this one has work of its own. */
static enum found take_from_another_worker(struct worker *worker, struct work *work)
{
    unsigned *index = &worker->local.picker.victim;
    struct tour tour = tour_from(*index + 1);
    for (struct producer *producer; (producer = tour_next(&tour, worker->scheduler));) {
        struct worker *victim = producer_worker(producer);
        if (!victim || victim == worker || !worker_has_work(victim))
            continue;
        *index = producer->index;
        if (!fork_state_is_quiet(fork_stack_state(&victim->forks)) ||
            board_on_offer(&victim->boards))
            return take_fork(worker, victim, work);
        return pick_steal(worker, victim, &work->entry) ? FOUND_ENTRY : FOUND_NOTHING;
    }
    return FOUND_NOTHING;
}

/* Only holding back for a moment tells whether the producer is still at it. */
static void let_flood_gather(struct worker *worker)
{
    struct picker *picker = &worker->local.picker;
    const struct lane_reader *reader = &picker->readers[PRIORITY_NORMAL];
    if (!flood_note_turn(&picker->flood, reader->head) || !scheduler_spin_ns(worker->scheduler) ||
        !lane_is_near_end(reader, FLOOD_DISTANCE))
        return;
    int64_t now = clock_now();
    if (!flood_is_close(&picker->flood, now))
        return;
    uint32_t distance = lane_distance_to_end(reader, FLOOD_DISTANCE);
    pause_until(clock_now() + FLOOD_CHECK_TIME);
    if (!lane_is_near_end(reader, distance + FLOOD_CHECK_TASKS))
        pause_until(now + FLOOD_GATHER_TIME);
}

static enum found take_turn(struct worker *worker, enum turn turn, struct work *work)
{
    let_flood_gather(worker);
    if (turn == TURN_OTHER_WORKER)
        return take_from_another_worker(worker, work);
    bool took = turn == TURN_OWN_OLDEST
                    ? deque_size(&worker->deque) > 0 && pick_steal(worker, worker, &work->entry)
                    : take_from_lanes(worker, turn == TURN_LOW ? PRIORITY_LOW : PRIORITY_NORMAL,
                                      true, &work->entry);
    return took ? FOUND_ENTRY : FOUND_NOTHING;
}

static bool has_mail(const struct scheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->mailbox, memory_order_relaxed) != nullptr;
}

static enum found pick_in_order(struct worker *worker, unsigned notices, bool may_take_fork,
                                struct work *work)
{
    struct entry *entry = &work->entry;
    if (take_relayed(worker, entry) || deque_pop(&worker->deque, entry))
        return FOUND_ENTRY;
    enum found found = notices & (NOTICE_BEGUN | NOTICE_SHORT_BLOCKS)
                           ? take_begun(worker, may_take_fork, work)
                           : FOUND_NOTHING;
    if (found)
        return found;
    /* High priority comes again, since a frozen producer may never post its notice. */
    if (take_from_lanes(worker, PRIORITY_NORMAL, false, entry) ||
        take_from_lanes(worker, PRIORITY_HIGH, true, entry) ||
        take_from_lanes(worker, PRIORITY_LOW, true, entry))
        return FOUND_ENTRY;
    return has_mail(worker->scheduler) ? FOUND_MAIL : FOUND_NOTHING;
}

/* If the last stand-in gave outside work its turn and blocked there, none would be left to run the
 * children that the other threads are blocked on. */
static bool stand_ins_have_run_out(const struct scheduler *scheduler)
{
    const struct thread_counts *threads = &scheduler->threads;
    return idle_spare(idle_read(&scheduler->idle)) <= 0 &&
           atomic_load_explicit(&threads->max_workers, memory_order_relaxed) >
               atomic_load_explicit(&threads->parallelism, memory_order_relaxed);
}

enum found pick_slowly(struct worker *worker, struct work *work)
{
    unsigned picks = worker->local.picker.picks;
    unsigned notices = atomic_load_explicit(&worker->scheduler->notices, memory_order_relaxed);
    if (notices & NOTICE_MAILBOX) {
        notice_clear(worker->scheduler, NOTICE_MAILBOX);
        worker->local.picker.picks--; /* nobody loses a turn by it */
        return FOUND_MAIL;
    }
    if ((notices & NOTICE_HIGH) && !pick_skips_high(picks) && take_high(worker, &work->entry))
        return FOUND_ENTRY;
    enum found found = FOUND_NOTHING;
    if (turn_of_pick(picks) && (notices & NOTICE_BEGUN) &&
        stand_ins_have_run_out(worker->scheduler))
        found = take_begun(worker, true, work);
    if (turn_of_pick(picks) && !found)
        found = take_turn(worker, turn_of_pick(picks), work);
    return found ? found : pick_in_order(worker, notices, true, work);
}

bool urgent_work_waits(struct scheduler *scheduler, enum urgency urgency)
{
    if (urgency == URGENT_QUEUED)
        return has_mail(scheduler) || find_lane(scheduler, PRIORITY_NORMAL, 0, nullptr) ||
               find_lane(scheduler, PRIORITY_LOW, 0, nullptr) || find_begun(scheduler, 0);
    if (!notice_is_up(scheduler, NOTICE_HIGH))
        return false;
    if (urgency == URGENT_HIGH)
        return has_mail(scheduler) || find_lane(scheduler, PRIORITY_HIGH, 0, scheduler->common);
    return find_lane(scheduler, PRIORITY_HIGH, 0, nullptr) == scheduler->common;
}

enum found pick_urgent(struct worker *worker, enum urgency urgency, struct work *work)
{
    struct scheduler *scheduler = worker->scheduler;
    unsigned picks = ++worker->local.picker.picks;
    bool took;
    if (urgency == URGENT_TIMERS) {
        took = take_from_lane(worker, scheduler->common, PRIORITY_HIGH, &work->entry);
    } else if (urgency == URGENT_HIGH) {
        took = take_from_lanes_but(worker, PRIORITY_HIGH, scheduler->common, &work->entry);
        if (!took && has_mail(scheduler))
            return FOUND_MAIL;
    } else {
        enum turn turn = turn_of_pick(picks);
        took = turn && turn != TURN_OTHER_WORKER && take_turn(worker, turn, work);
        if (!took)
            return pick_in_order(worker, NOTICE_BEGUN, false, work);
    }
    return took ? FOUND_ENTRY : FOUND_NOTHING;
}

void pick_let_go(struct worker *worker)
{
    struct picker *picker = &worker->local.picker;
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        lane_reader_close(&picker->readers[priority], &worker->scheduler->blocks);
    lane_reader_close(&picker->relay_reader, &worker->scheduler->blocks);
}
