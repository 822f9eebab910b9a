/* What one worker is doing. It does not stop for this, so its frames are copied as they stand, and
 * the copy counts only if the worker has begun and ended nothing meanwhile. */
#include "observe/dump.h"

enum { MOST_FRAMES = 12, ATTEMPTS = 3 };

struct portrait {
    uintptr_t plain_task;
    size_t depth;
    bool is_deeper;
    struct level {
        struct frame frame;
        struct likeness job;
    } levels[MOST_FRAMES]; /* innermost first */
};

static const struct frame *innermost_frame(const struct worker *worker)
{
    const struct frame *frame = nullptr;
    const struct thread *thread = nullptr;
    if (memory_peek(&thread, &worker->local.thread, sizeof thread) && thread)
        memory_peek(&frame, &thread->frame, sizeof frame);
    return frame;
}

static bool copy_level(struct level *level, const struct frame *address)
{
    struct frame again;
    if (!memory_peek(&level->frame, address, sizeof level->frame))
        return false;
    struct frame home = level->frame;
    if (home.role != FRAME_TASK_DONE && !memory_peek(&home, level->frame.home, sizeof home))
        home.task = nullptr;
    level->job = likeness_of_job(home.task, level->frame.role != FRAME_TASK_DONE);
    return memory_peek(&again, address, sizeof again) && again.role == level->frame.role;
}

static bool take_portrait(struct portrait *portrait, const struct worker *worker)
{
    uint64_t progress = worker_starts(worker) + counter_read(&worker->status.finished);
    const struct frame *innermost = innermost_frame(worker), *frame = innermost;
    struct entry running = cell_read(&worker->status.running);
    portrait->plain_task = entry_has_record(running) ? 0 : (uintptr_t)running.code;
    for (portrait->depth = 0; frame && portrait->depth < MOST_FRAMES; portrait->depth++) {
        if (!copy_level(&portrait->levels[portrait->depth], frame))
            return false;
        frame = portrait->levels[portrait->depth].frame.outer;
    }
    portrait->is_deeper = frame != nullptr;
    return innermost_frame(worker) == innermost &&
           worker_starts(worker) + counter_read(&worker->status.finished) == progress;
}

static void put_duration(struct output *out, int64_t duration)
{
    uint64_t microseconds = duration > 0 ? (uint64_t)duration / MICROSECOND : 0;
    put_thousandths(out, duration < SECOND ? microseconds : microseconds / 1000);
    put(out, duration < SECOND ? " ms" : " s");
}

static void put_worker(struct output *out, const struct worker *worker)
{
    put_count(out, worker->is_caller ? "caller " : "worker ", worker->number, "");
}

static void put_level(struct output *out, const struct level *level)
{
    if (level->frame.role == FRAME_STOLEN_FORK) {
        put(out, "    in stolen fork ");
        put_function(out, level->frame.code);
        if (!level->job.function) {
            put(out, "\n");
            return;
        }
        put(out, " of task ");
    } else if (level->frame.role != FRAME_TASK && level->frame.role != FRAME_TASK_DONE) {
        return;
    } else {
        put(out, level->frame.role == FRAME_TASK_DONE ? "    in `done` of task " : "    in task ");
    }
    put_likeness(out, &level->job);
    put(out, "\n");
}

static void put_tasks(struct output *out, const struct worker *worker)
{
    struct portrait portrait;
    for (int attempt = 1; !take_portrait(&portrait, worker); attempt++) {
        if (attempt == ATTEMPTS) {
            put(out, "    in tasks too short to catch\n");
            return;
        }
    }
    for (size_t i = 0; i < portrait.depth; i++)
        put_level(out, &portrait.levels[i]);
    if (portrait.is_deeper)
        put(out, "    in more tasks, not shown\n");
    if (portrait.plain_task) {
        put(out, "    in task ");
        put_function(out, portrait.plain_task);
        put(out, "\n");
    } else if (worker->is_caller) {
        put(out, "    in its own fork-join\n");
    } else if (!portrait.depth) {
        put(out, "    between tasks, or in one that could not be read\n");
    }
}

static void put_thief(struct output *out, const struct scheduler *scheduler, const void *awaited)
{
    filch_impl_slot slot;
    if (!memory_peek(&slot, awaited, sizeof slot))
        return;
    uint64_t index = (fork_slot_theft(&slot) >> 32) - 1;
    if (index < table_count(&scheduler->workers)) {
        put(out, ", stolen by ");
        put_worker(out, worker_at(scheduler, (unsigned)index));
    }
}

static void put_cause(struct output *out, const struct worker *worker)
{
    static const char *const texts[] = {[WAIT_NONE] = "something",
                                        [WAIT_REGION] = "the end of a blocking region",
                                        [WAIT_FUTURE] = "future ",
                                        [WAIT_GROUP] = "group ",
                                        [WAIT_FORK] = "a fork",
                                        [WAIT_ROOM] = "room in the queue of pool ",
                                        [WAIT_POOL] = "all tasks of pool "};
    int kind = atomic_load_explicit(&worker->producer->wait.kind, memory_order_relaxed);
    const void *object = atomic_load_explicit(&worker->producer->wait.object, memory_order_relaxed);
    put(out, texts[kind]);
    if (kind == WAIT_FORK)
        put_thief(out, worker->scheduler, object);
    else if (kind == WAIT_ROOM || kind == WAIT_POOL)
        put_hex(out, (uintptr_t)object);
    else if (kind == WAIT_FUTURE || kind == WAIT_GROUP)
        put_hex(out, (uintptr_t)object);
}

/* Tasks read no clock. The first of a stint began with it; of a later one, only
 * bounds are known. */
static void put_age(struct output *out, struct worker *worker, int64_t blocked_at)
{
    const struct worker_status *signs = &worker->status;
    int64_t latest = time_min(worker_note_sighting(worker, clock_now()), blocked_at);
    int64_t earliest = atomic_load_explicit(&signs->busy_since, memory_order_relaxed);
    uint64_t before = atomic_load_explicit(&signs->starts_before_busy, memory_order_relaxed);
    bool is_first = !worker->is_caller && worker_starts(worker) == before + 1;
    int64_t now = clock_now();
    put(out, is_first ? "in its task for " : "in its task for at least ");
    put_duration(out, now - (is_first ? earliest : time_min(latest, now)));
    if (!is_first && !worker->is_caller) {
        put(out, " and at most ");
        put_duration(out, now - earliest);
    }
    put(out, "\n");
}

static void put_busy(struct output *out, struct worker *worker, uint64_t identity)
{
    enum permit slot = worker_permit(worker);
    int64_t blocked_at = atomic_load_explicit(&worker->producer->wait.since, memory_order_relaxed);
    put_age(out, worker, slot == PERMIT_YIELDED ? blocked_at : FILCH_FOREVER);
    if (slot == PERMIT_YIELDED) {
        put(out, "    has waited ");
        put_duration(out, clock_now() - blocked_at);
        put(out, " for ");
        put_cause(out, worker);
        put(out, "\n");
    } else if (slot == PERMIT_REVOKED || thread_run_state(identity) == THREAD_ASLEEP) {
        put(out, "    is blocked outside filch: on a lock, in I/O or asleep\n");
    }
    put_tasks(out, worker);
}

void dump_worker(struct output *out, struct worker *worker)
{
    enum activity activity = worker_activity(worker);
    if (activity == WORKER_ABSENT)
        return;
    uint64_t identity = atomic_load_explicit(&worker->producer->identity, memory_order_relaxed);
    put(out, "  ");
    put_worker(out, worker);
    if (thread_system_id(identity))
        put_count(out, " (thread ", thread_system_id(identity), ")");
    put(out, ": ");
    if (activity == WORKER_BUSY) {
        put_busy(out, worker, identity);
    } else if (activity == WORKER_PARKED) {
        put(out, "parked for ");
        put_duration(out,
                     clock_now() - atomic_load_explicit(&worker->parked_at, memory_order_relaxed));
        put(out, "\n");
    } else {
        put(out, "searching for work\n");
    }
}
