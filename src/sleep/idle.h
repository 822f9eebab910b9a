/* The idle protocol: who runs, who looks for work, and who must be woken. It never sees a queue.
 *
 * One word counts the threads that hold a run slot (`running`), the searchers among them, and the
 * workers that are parked or could be started (`spare`), next to the number of slots (`limit`).
 *
 *     whoever queues work            the last searcher, as it finds work or parks
 *     publish it                     lower `searching`
 *     full fence                     full fence
 *     read the word                  look at every queue again
 *
 * Either the first sees no searcher, or the second sees the work; that one calls idle_announce,
 * which makes a new searcher if there is a slot and a worker for it. If not, it sets BACKLOG, and
 * whoever frees a slot looks again. So queued work always has a searcher or BACKLOG, and nobody
 * needs a timeout to find it.
 *
 * WATCHED: work waits for a slot, so the manager is looking for threads that block in secret.
 * NAPPING: a worker kept finding only crumbs, and has parked for a moment. While another thread
 * runs, new work waits for that nap to end instead of paying for a wake-up.
 */
#ifndef FILCH_SLEEP_IDLE_H
#define FILCH_SLEEP_IDLE_H

#include <filch/pool.h>

#include "base/atomics.h"

/* Workers, and as many calling threads again. */
#ifndef IDLE_MAX_THREADS
#define IDLE_MAX_THREADS (2 * FILCH_MAX_WORKERS)
#endif

#define IDLE_SEARCHING (UINT64_C(1) << 0) /* 14 bits */
#define IDLE_RUNNING (UINT64_C(1) << 14)  /* 16 bits */
#define IDLE_LIMIT (UINT64_C(1) << 30)    /* 14 bits */
#define IDLE_BACKLOG (UINT64_C(1) << 44)
#define IDLE_WATCHED (UINT64_C(1) << 45)
#define IDLE_NAPPING (UINT64_C(1) << 46)
#define IDLE_SPARE (UINT64_C(1) << 48) /* 16 bits, negative after the maximum was lowered */

/* Zeroed, it has no slots and no workers. */
struct idle {
    alignas(CACHE_LINE) _Atomic(uint64_t) word;
    /* Searchers that were counted and for whom no parked worker has been found yet. */
    alignas(CACHE_LINE) _Atomic(unsigned) vacancies;
    _Atomic(unsigned) parked_words; /* no bit is set beyond these */
    _Atomic(uint64_t) parked[(IDLE_MAX_THREADS + 63) / 64];
};

static inline uint64_t idle_read(const struct idle *idle)
{
    return atomic_load_explicit(&idle->word, memory_order_relaxed);
}

static inline int idle_searching(uint64_t word)
{
    return (int)(word % IDLE_RUNNING);
}

static inline int idle_running(uint64_t word)
{
    return (int)(word % IDLE_LIMIT / IDLE_RUNNING);
}

static inline int idle_limit(uint64_t word)
{
    return (int)(word % IDLE_BACKLOG / IDLE_LIMIT);
}

static inline int idle_spare(uint64_t word)
{
    return (int16_t)(word / IDLE_SPARE);
}

/* A searcher does not hold its slot against a thread that has work. */
static inline int idle_busy(uint64_t word)
{
    return idle_running(word) - idle_searching(word);
}

/* Whether a worker should stop taking tasks. */
static inline bool idle_has_surplus(uint64_t word)
{
    return idle_busy(word) > idle_limit(word) || idle_spare(word) < 0;
}

/* Whether a stand-in could be added if a running thread turned out to be blocked. */
static inline bool idle_is_worth_watching(uint64_t word)
{
    return idle_running(word) >= idle_limit(word) && idle_limit(word) > 0 && idle_spare(word) > 0;
}

/* False if a searcher will find new work, or a running thread will see BACKLOG in due course. */
static inline bool idle_needs_announcing(uint64_t word)
{
    return !idle_searching(word) && !((word & IDLE_BACKLOG) && idle_running(word));
}

enum idle_duty {
    IDLE_NOTHING,
    IDLE_WAKE_WORKER,  /* a searcher has been counted: claim a parked worker, or post a vacancy */
    IDLE_WAKE_MANAGER, /* WATCHED has just been set */
    IDLE_SATURATED     /* work has begun to wait, and there is no worker to add */
};

enum idle_duty idle_announce(struct idle *idle);

/* Each call below ends with a full fence. Where one has `look_again`, true there obliges the caller
 * to look at every queue and to announce what it finds. */

void idle_begin_search(struct idle *idle);
/* False, and the caller is still a searcher, if it may not take work. */
bool idle_end_search(struct idle *idle, bool *look_again);
/* Turns a searcher into a spare worker. `*napping` asks for the nap, and says if it was granted. */
void idle_park(struct idle *idle, bool *napping, bool *look_again);
/* True if work was announced during the nap, and must be announced again. */
bool idle_end_nap(struct idle *idle);

/* Takes a slot if one is free. */
bool idle_try_take_slot(struct idle *idle);
/* Takes a slot even if none is free: a task that resumes may hold a lock. */
void idle_take_slot(struct idle *idle);
void idle_give_slot(struct idle *idle, bool *look_again);

/* After either of these the caller must look again. */
void idle_resize(struct idle *idle, int more_slots, int more_workers);
void idle_end_watch(struct idle *idle);

/* The parked set. A worker enters it before idle_park; whoever takes it out must wake it. */

void idle_list(struct idle *idle, unsigned worker);
bool idle_claim(struct idle *idle, unsigned worker);
/* The lowest is taken, so that surplus workers are left to retire. Negative if there is none. */
int idle_claim_any(struct idle *idle);
bool idle_has_parked(const struct idle *idle);

void idle_post_vacancy(struct idle *idle);
bool idle_take_vacancy(struct idle *idle);

static inline bool idle_has_vacancy(const struct idle *idle)
{
    return atomic_load_explicit(&idle->vacancies, memory_order_relaxed) != 0;
}

#endif
