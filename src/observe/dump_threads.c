/* Threads in a dump: what each is inside, and what it waits for. */
#include "observe/dump.h"

enum { ATTEMPTS = 3 };

static void put_duration(struct output *out, int64_t duration)
{
    uint64_t microseconds = duration > 0 ? (uint64_t)duration / MICROSECOND : 0;
    put_thousandths(out, duration < SECOND ? microseconds : microseconds / 1000);
    put(out, duration < SECOND ? " ms" : " s");
}

static void put_worker(struct output *out, const filch_worker_stats *worker)
{
    put_count(out, worker->is_caller ? "caller " : "worker ", worker->index, "");
}

static void put_level(struct output *out, const struct level *level)
{
    static const char *const kinds[] = {
        [IN_TASK] = "task", [IN_DONE] = "`done` of task", [IN_ALGORITHM] = "algorithm"};
    put(out, "    in ");
    if (level->stolen_fork) {
        put(out, "stolen fork ");
        put_function(out, level->stolen_fork);
    }
    if (level->kind != IN_FORK_JOIN) {
        put(out, level->stolen_fork ? " of " : "");
        put(out, kinds[level->kind]);
        /* A graph or a pipeline has no one function. */
        if (level->kind != IN_ALGORITHM || level->task.function || level->task.name[0]) {
            put(out, " ");
            put_task(out, &level->task);
        }
    }
    put(out, "\n");
}

static void put_stack(struct output *out, const struct scheduler *pool, unsigned index,
                      bool is_caller)
{
    struct stack_snapshot stack;
    for (int attempt = 1; !inspect_stack(pool, index, &stack); attempt++) {
        if (attempt == ATTEMPTS) {
            put(out, "    in tasks too short to catch\n");
            return;
        }
    }
    for (size_t i = 0; i < stack.depth; i++) {
        put_level(out, &stack.levels[i]);
        if (stack.is_deeper &&
            i + 1 == (stack.depth < SNAPSHOT_DEPTH ? stack.depth : SNAPSHOT_DEPTH))
            put(out, "    in more tasks, not shown\n");
    }
    if (is_caller)
        put(out, "    in its own fork-join\n");
    else if (!stack.depth)
        put(out, "    between tasks, or in one that could not be read\n");
}

static void put_wait(struct output *out, const struct scheduler *pool,
                     const struct thread_snapshot *thread, int64_t now)
{
    static const char *const texts[] = {[WAIT_NONE] = "something",
                                        [WAIT_REGION] = "the end of a blocking region",
                                        [WAIT_FUTURE] = "future ",
                                        [WAIT_GROUP] = "group ",
                                        [WAIT_FORK] = "a fork",
                                        [WAIT_ROOM] = "room in the queue of pool ",
                                        [WAIT_POOL] = "all tasks of pool "};
    const char *text = texts[thread->waits_for];
    put(out, "has waited ");
    put_duration(out, now - thread->waits_since);
    put(out, " for ");
    put(out, text);
    if (text[strlen(text) - 1] == ' ')
        put_hex(out, (uintptr_t)thread->awaited);
    if (thread->thief >= 0) {
        struct worker_snapshot thief = inspect_worker(pool, (unsigned)thread->thief, now);
        put(out, ", stolen by ");
        put_worker(out, &thief.stats);
    }
    put(out, "\n");
}

static void put_age(struct output *out, struct start_time start, int64_t now)
{
    bool is_exact = start.earliest == start.latest;
    put(out, is_exact ? "in its task for " : "in its task for at least ");
    put_duration(out, now - start.latest);
    if (start.earliest && !is_exact) {
        put(out, " and at most ");
        put_duration(out, now - start.earliest);
    }
    put(out, "\n");
}

static void put_busy(struct output *out, struct scheduler *pool, unsigned index,
                     const struct worker_snapshot *worker, const struct thread_snapshot *thread)
{
    int64_t now = clock_now();
    bool is_waiting = worker->stats.state == FILCH_WORKER_BLOCKED && !worker->is_revoked;
    struct start_time start = inspect_start_time(pool, index, now);
    if (is_waiting)
        start.latest = time_min(start.latest, thread->waits_since);
    put_age(out, start, now);
    if (is_waiting) {
        put(out, "    ");
        put_wait(out, pool, thread, now);
    } else if (worker->is_revoked || thread_run_state(thread->identity) == THREAD_ASLEEP) {
        put(out, "    is blocked outside filch: on a lock, in I/O or asleep\n");
    }
    put_stack(out, pool, index, worker->stats.is_caller);
}

static void put_thread(struct output *out, const struct thread_snapshot *thread)
{
    if (thread_system_id(thread->identity))
        put_count(out, " (thread ", thread_system_id(thread->identity), ")");
    put(out, ": ");
}

void dump_worker(struct output *out, struct scheduler *pool, unsigned index)
{
    int64_t now = clock_now();
    struct worker_snapshot worker = inspect_worker(pool, index, now);
    if (worker.stats.state == FILCH_WORKER_ABSENT)
        return;
    struct thread_snapshot thread = inspect_thread(pool, worker.producer);
    put(out, "  ");
    put_worker(out, &worker.stats);
    put_thread(out, &thread);
    if (worker.stats.state == FILCH_WORKER_PARKED) {
        put(out, "parked for ");
        put_duration(out, now - worker.parked_at);
        put(out, "\n");
    } else if (worker.stats.state == FILCH_WORKER_SEARCHING) {
        put(out, "searching for work\n");
    } else {
        put_busy(out, pool, index, &worker, &thread);
    }
}

void dump_outsider(struct output *out, const struct scheduler *pool, unsigned producer)
{
    struct thread_snapshot thread = inspect_thread(pool, producer);
    if (!thread.is_outside || thread.waits_for == WAIT_NONE)
        return;
    put(out, "  outsider");
    put_thread(out, &thread);
    put_wait(out, pool, &thread, clock_now());
}
