/* Policy: whom a loop is worth, judging by the last run of the same code on the same thread. */
#ifndef FILCH_POLICY_LOOPS_H
#define FILCH_POLICY_LOOPS_H

#include "policy/pieces.h"
#include "policy/spin.h"

enum {
    /* Less work than this is over before a helper could return its part. Row: loop-even. */
    LEAST_SHARED_WORK = 700,
    /* A loop that lasted no longer is taken on trust after one quick index. Row: loop-gaps. */
    BRIEF_LOOP = 8 * PIECE_TIME,
    /* A helper's start and the news of its end are late by this much together. Row: loop-gaps. */
    OWNER_LEAD = 300,
    FEWEST_INDICES_FOR_LEAD = 64,
    /* How long an owner that had help last time leaves the other shares alone. Row: loop-gaps. */
    OWNER_PATIENCE = PIECE_TIME,
    /* Shares that a helper tries before it gives up. Row: loop-rising of filch-simulate. */
    STEAL_PROBES = 3,
    /* Reading the signal mask is a system call, which loops make at most this often. */
    SIGNALS_INTERVAL = 50 * MICROSECOND,

    /* A helper between loops looks for other work once it has been idle this long, and at least
     * this often. Rows: sort, frame. */
    LINGER_LOOK_WHEN_IDLE = 3 * MICROSECOND,
    LINGER_LOOK_WHEN_BUSY = 30 * MICROSECOND,
    LINGER_PRODUCERS_PER_LOOK = 4,
    LONGEST_STRAGGLE = 100 * MICROSECOND,
    /* It offers its CPU this often. Row: loop-neighbour. */
    LINGER_YIELD_INTERVAL = 25 * MICROSECOND,

    /* The manager looks this often for a loop that woke nobody and has turned out to be slow, and
     * stops when there has been none for this long. Row: loop-gaps 64+2000us. */
    WATCH_INTERVAL = 2 * MILLISECOND,
    WATCH_SPAN = 20 * MILLISECOND,

    /* Numbered bodies that block need more seats than the parallelism. */
    SEATS_ALWAYS_GRANTED = 16,

    LOOPS_REMEMBERED = 16
};

/* Each look delays a loop that comes just then, so they thin out as the gap goes on. */
static inline int64_t linger_look_interval(int64_t idle_for)
{
    return LINGER_LOOK_WHEN_IDLE + time_min(idle_for / 2, SLEEP_COST);
}

struct loop_memory {
    uintptr_t key;
    size_t count;
    int64_t work, duration; /* for one thread; as it was run */
    unsigned lead;
    bool is_uneven; /* the helpers' indices cost much more or less than the owner's */
};

/* Zeroed, it knows of no loop. */
struct loop_history {
    struct loop_memory loops[LOOPS_REMEMBERED];
    struct spin_history gaps;
    int64_t ended_at, shared_ended_at; /* the last loop, and the last that was worth sharing */
};

struct loop_plan {
    int64_t work;      /* as expected; FILCH_FOREVER if it is unknown */
    bool is_shared;    /* otherwise it is one share, which is there to be stolen from */
    bool is_in_stream; /* the gaps between loops pay for a spin */
    bool is_routine;   /* it is one of many, and should end before the manager's next look */
    bool may_defer;    /* it is not worth a wake-up */
    unsigned lead;     /* of the owner, in sixteenths of a share */
    size_t piece;      /* indices that are likely to make a good piece; 0 if that is unknown */
    int64_t trusted;   /* see policy/pieces.h */
    bool is_even;      /* its helpers are likely to finish when the owner does */
    int64_t linger;    /* how long its helpers should wait for the next */
};

static inline struct loop_memory *loop_memory_of(struct loop_history *history, uintptr_t key)
{
    return &history->loops[(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % LOOPS_REMEMBERED];
}

/* A library's adapter runs all its loops through one body, and four tiles of a picture may cost a
 * thousand times what sixty rows of a table did. So counts of another order of magnitude are
 * remembered apart. Row: jxl. */
static inline uintptr_t loop_key(uintptr_t code, size_t count)
{
    enum { SPREAD = 0x01010101 };
    return code ^ (uintptr_t)(__builtin_clzll(count | 1) / 2) * SPREAD;
}

/* `time` for `from` indices, at `to` of them; FILCH_FOREVER if that is too much to say. */
static inline int64_t scale_time(int64_t time, size_t from, size_t to)
{
    uint64_t product;
    if (from == to)
        return time;
    return __builtin_mul_overflow((uint64_t)time, to, &product) || product > INT64_MAX
               ? FILCH_FOREVER
               : (int64_t)(product / from);
}

/* Moving a border moves data between caches, so a small change is not followed. */
static inline unsigned next_lead(unsigned last, int64_t work, size_t count, unsigned threads)
{
    if (count / threads < FEWEST_INDICES_FOR_LEAD)
        return 0;
    unsigned lead = (unsigned)time_min(15, (int64_t)16 * OWNER_LEAD * threads / work);
    return lead + 1 + last / 4 < last || last + 1 + last / 4 < lead ? lead : last;
}

static inline size_t remembered_piece(const struct loop_memory *last, size_t share)
{
    if (last->duration >= BRIEF_LOOP)
        return 0;
    size_t pieces = (size_t)(last->duration / PIECE_TIME / 2);
    return pieces > 1 ? share / pieces : share;
}

static inline struct loop_plan loop_plan(struct loop_history *history, uintptr_t key, size_t count,
                                         int64_t sharing_cost, unsigned threads,
                                         int64_t spin_setting, int64_t now)
{
    struct loop_memory *last = loop_memory_of(history, key);
    bool is_known = last->key == key && last->count, is_learnt = spin_is_learnt(spin_setting);
    struct loop_plan plan = {.work = is_known ? scale_time(last->work, last->count, count)
                                              : FILCH_FOREVER};
    if (plan.work >= LEAST_SHARED_WORK + sharing_cost && threads > 1) {
        int64_t gap = now - history->shared_ended_at;
        spin_note_gap(&history->gaps, gap, plan.work);
        plan.linger = spin_budget(&history->gaps, spin_setting);
        plan.is_in_stream = plan.linger > LEAST_SPIN && (is_learnt || gap <= plan.linger);
    }
    bool is_worth_help = plan.work >= WAKE_DELAY || plan.is_in_stream;
    plan.is_shared = is_worth_help && threads > 1;
    plan.is_routine =
        plan.work < (int64_t)threads * (WATCH_INTERVAL / 2) && now - history->ended_at < WATCH_SPAN;
    plan.may_defer = plan.is_routine && !is_worth_help;
    if (!is_known)
        return plan;

    /* The first helper to finish also waits for the last. */
    if (plan.is_in_stream && is_learnt)
        plan.linger +=
            time_min(last->duration / 4, time_min(LONGEST_STRAGGLE, LONGEST_SPIN - plan.linger));
    if (last->is_uneven)
        return plan;
    plan.is_even = true;
    plan.trusted = time_min(scale_time(last->duration, last->count, count) / TRUSTED_FRACTION,
                            LONGEST_TRUSTED_PIECE);
    if (last->count == count)
        plan.piece = remembered_piece(last, plan.is_shared ? count / threads : count);
    if (plan.is_in_stream)
        plan.lead = last->lead = next_lead(last->lead, plan.work, count, threads);
    return plan;
}

struct loop_outcome {
    size_t count, own_count;        /* all the indices, and those that the owner ran */
    int64_t own_time, helpers_time; /* the second is 0 if it is unknown */
    int64_t began, ended;
};

static inline void loop_note_end(struct loop_history *history, uintptr_t key,
                                 struct loop_outcome run)
{
    struct loop_memory *last = loop_memory_of(history, key);
    if (run.ended < run.began) /* the clock has jumped */
        return;
    /* What the helpers' indices would have cost at the owner's rate. */
    int64_t even = run.own_count
                       ? scale_time(run.own_time, run.own_count, run.count - run.own_count)
                       : FILCH_FOREVER;
    int64_t helped =
        run.helpers_time && run.ended - run.began < MILLISECOND ? run.helpers_time : even;
    if (last->key != key)
        *last = (struct loop_memory){.key = key};
    if (run.own_count < run.count)
        last->is_uneven = helped - helped / 3 - OWNER_LEAD / 2 > even ||
                          even - even / 3 - OWNER_LEAD / 2 > helped;
    /* Helpers are slowed by cache misses that a lone thread would not have. */
    last->work = time_add(run.own_time, last->is_uneven ? helped : even);
    last->count = run.count;
    last->duration = run.ended - run.began;
    history->ended_at = run.ended;
    if (last->work >= LEAST_SHARED_WORK)
        history->shared_ended_at = run.ended;
}

#endif
