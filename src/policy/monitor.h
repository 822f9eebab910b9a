/* Policy: what the monitor (pool/monitor.h) makes of what it sees.
 *
 * A thread is *blocked* if it uses little CPU, the kernel says that it sleeps, and no child process
 * of it computes. The CPU clock alone would mistake a descheduled thread for a blocked one. A sleep
 * on a lock is doubtful while the pool uses CPU, since one of its own threads may hold the lock,
 * and more threads would only lengthen the line.
 *
 * A long block costs the thread its permit. Short ones end before that could pay, so once the same
 * thread has been seen in two of them, the pool gets a *bonus* of permits instead. While work waits
 * it grows with the number of blocked threads, but never past what keeps the CPUs just busy: the
 * parallelism, times the time asleep over the CPU time. Time spent waiting for a CPU is neither.
 *
 * Asking the kernel takes long enough to delay a request (row: server). So the monitor *coasts*
 * while no work waits and the CPUs have room: the bonus stays as it is, for as long as a thread is
 * seen blocked now and then.
 */
#ifndef FILCH_POLICY_MONITOR_H
#define FILCH_POLICY_MONITOR_H

#include "platform/platform.h"

enum {
    /* Rows: sleepers, short-blocks. long-tasks shows what polling costs. */
    SHORTEST_POLL = 150 * MICROSECOND,
    LONGEST_POLL = 5 * MILLISECOND,
    POLL_COST_MULTIPLE =
        8, /* unless it is adding threads, it rests this much longer than it works */
    ALERT_TIME = 50 * MILLISECOND, /* tasks that have blocked are likely to block again */
    LONG_BLOCK = 350 * MICROSECOND,
    /* For when the kernel cannot be asked, or the holder of a lock may be short of a CPU. */
    SURE_BLOCK = 20 * MILLISECOND,
    COMPUTING_PERCENT = 50, /* of one CPU */
    SAMPLE_SIZE = 8,        /* permit holders that the kernel is asked about, per poll */
    /* More than 1, to grow in few polls and leave room for a burst. Rows: short-blocks, server. */
    BONUS_PER_BLOCKED = 2,
    /* A child process may take a moment to get going. */
    CHILD_PATIENCE = 5 * MILLISECOND,

    /* How long work waits, with no worker starting anything, for an extra permit. Row: behind-loop.
     */
    URGENT_PATIENCE = 400 * MICROSECOND,
    QUEUED_PATIENCE = 5 * MILLISECOND,
    /* How long nothing finishes before the default cap gives way. Row: sleepers keeps under it. */
    DEADLOCK_PATIENCE = 100 * MILLISECOND
};

enum sighting {
    SEEN_NOTHING, /* it holds no permit, or was not in the sample */
    SEEN_COMPUTING,
    SEEN_CHILD_COMPUTING, /* it sleeps, and a child process of it wants a CPU */
    SEEN_RUNNABLE,        /* it wants more CPU than it has had */
    SEEN_ASLEEP,
    SEEN_ON_LOCK,
    SEEN_RESTING /* it uses little CPU, and the kernel cannot say why */
};

/* What is known of one thread. Zeroed, nothing is. */
struct observation {
    int64_t at, cpu_time;
    int64_t still_since;   /* when that CPU time was first seen */
    int64_t resting_since; /* when it was last seen to want a CPU */
    int64_t blocked_at;    /* when it was last seen blocked */
    enum sighting sighting;
};

/* Returns the share of a CPU that the thread has used since the last look, in percent. */
int64_t observe_cpu_time(struct observation *seen, int64_t cpu_time, int64_t now);

/* One poll, over the threads that hold a permit. */
struct findings {
    unsigned holders;
    int64_t cpu_percent; /* together */
    bool some_want_cpu;
    /* The rest is filled in by judge_thread. */
    unsigned blocked, doubtful, running; /* of those in the sample */
    unsigned running_children;           /* those of `running` whose CPU time is a child's */
};

/* Zeroed, it has seen no block. */
struct blocking_history {
    int64_t long_block_at, short_block_at;
    unsigned blocked_weight, computing_weight; /* of recent samples */
    unsigned bonus;
    bool is_coasting;
    bool is_first_poll; /* after a rest */
};

static inline bool blocks_are_short(const struct blocking_history *history, int64_t now)
{
    return history->short_block_at && now - history->short_block_at < ALERT_TIME;
}

/* A stand-in often blocks like the thread before it, so the pool counts as growing until that could
 * have been seen. Row: sleepers. */
static inline bool stand_ins_are_new(const struct blocking_history *history, int64_t now)
{
    return history->long_block_at && now - history->long_block_at < (int64_t)3 * LONG_BLOCK;
}

/* After a rest, CPU times say nothing of what threads are doing now. So the first poll comes at
 * once and only notes them, and the next when a long block could show. Rows: frame, sleepers. */
static inline bool monitor_has_rested(const struct blocking_history *history, int64_t polled_at,
                                      int64_t now)
{
    return now - polled_at > LONGEST_POLL && !history->bonus;
}

/* How many permit holders the kernel is to be asked about. */
static inline unsigned sample_size(const struct blocking_history *history, int64_t now)
{
    if (history->is_first_poll)
        return 0;
    return history->is_coasting ? now - history->short_block_at > ALERT_TIME / 2 : SAMPLE_SIZE;
}

/* Whether the thread may have been still for long enough to lose its permit. */
static inline bool may_be_in_long_block(const struct blocking_history *history,
                                        const struct observation *seen, int64_t now)
{
    return now - seen->still_since >= (blocks_are_short(history, now) ? SURE_BLOCK : LONG_BLOCK);
}

/* Call for each thread that has a sighting. True if it should lose its permit. */
bool judge_thread(struct blocking_history *history, struct findings *findings,
                  struct observation *seen, int64_t now);
/* Call after that. True if the bonus has grown. */
bool update_bonus(struct blocking_history *history, const struct findings *findings,
                  unsigned parallelism, bool may_grow, int64_t now);

int64_t next_poll_interval(int64_t last_interval, int64_t last_cost, bool is_alert,
                           bool is_growing);

/* For a condition that must last, with no progress, before the monitor acts. Zeroed, it is off. */
struct standstill {
    int64_t since;
    uint64_t progress;
};

/* Returns the time at which it will have lasted; FILCH_FOREVER if it does not hold. */
int64_t standstill_note(struct standstill *standstill, bool holds, uint64_t progress,
                        int64_t patience, int64_t now);

#endif
