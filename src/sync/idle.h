/* The idle protocol: who runs, who looks for work, and who must be woken. It never sees a queue.
 * The scheme is that of Go's spinning threads.
 *
 * A *permit* is the right to run tasks. One word counts the threads that hold one (`running`), the
 * searchers among them, and the workers that are parked or could be started (`spare`), next to the
 * number of permits (`limit`).
 *
 *     whoever queues work            the last searcher, as it finds work or parks
 *     1. publish the work            1. lower `searching`
 *     2. full fence                  2. full fence
 *     3. read the word               3. look at every queue again
 *
 * Thanks to the fences, either the first sees no searcher or the second sees the work. That thread
 * calls idle_notify, which makes a new searcher if there is a permit and a worker for it. If not,
 * it sets BACKLOG, and whoever frees a permit or a worker looks at every queue again. So queued
 * work always has a searcher or BACKLOG, and nobody needs a timeout to find it.
 *
 * A new searcher is counted before it has a thread. The notifier then claims a worker from the
 * parked set. If that is empty it posts a *vacancy*, for the next worker to park or start.
 *
 * That alone would wake a pool one worker after another. So a worker that wakes, takes work and
 * sees more left *recruits*: it makes new searchers although there may be some already, and they
 * do the same. A recruit is an ordinary searcher, so the argument above holds with any number.
 *
 * A *nap* is a short, timed sleep of a worker whose steals keep costing more than they bring. While
 * it lasts, threads that queue work do not pay to wake a worker that would only slow them.
 * 1. The worker parks and sets NAPPING. Only one naps: if the flag was set already, the worker
 *    sleeps until it is woken.
 * 2. While NAPPING is set and some thread runs, idle_notify sets BACKLOG and makes no searcher.
 *    A thread that gives up a permit leaves BACKLOG to the napper. Recruiting goes on as usual.
 * 3. When the napper wakes, on time or early, it clears both flags in one step. If BACKLOG was set,
 *    it notifies.
 * So a nap delays work by at most its own length. It is the only timeout in this protocol.
 *
 * MONITORED says that work has had to wait, and that the manager is finding out why
 * (pool/monitor.h). That is of use only if it could add a thread: if there is a spare worker, or
 * ELASTIC says that it may raise the cap on workers.
 */
#ifndef FILCH_SYNC_IDLE_H
#define FILCH_SYNC_IDLE_H

#include <filch/pool.h>

#include "base/atomics.h"

/* Workers, and as many callers again. */
enum { IDLE_MAX_THREADS = 2 * FILCH_MAX_WORKERS };

#define IDLE_SEARCHING (UINT64_C(1) << 0) /* 14 bits */
#define IDLE_RUNNING (UINT64_C(1) << 14)  /* 16 bits */
#define IDLE_LIMIT (UINT64_C(1) << 30)    /* 14 bits */
#define IDLE_BACKLOG (UINT64_C(1) << 44)
#define IDLE_MONITORED (UINT64_C(1) << 45)
#define IDLE_NAPPING (UINT64_C(1) << 46)
#define IDLE_ELASTIC (UINT64_C(1) << 47)
#define IDLE_SPARE (UINT64_C(1) << 48) /* 16 bits, negative after the maximum was lowered */

/* Zeroed, it has no permits and no workers. */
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

/* A searcher does not hold its permit against a thread that has work. */
static inline int idle_busy(uint64_t word)
{
    return idle_running(word) - idle_searching(word);
}

/* Whether a worker should stop taking tasks. */
static inline bool idle_has_surplus(uint64_t word)
{
    return idle_busy(word) > idle_limit(word) || idle_spare(word) < 0;
}

/* Whether the manager could find a thread for work that waits. */
static inline bool idle_is_worth_monitoring(uint64_t word)
{
    if (idle_spare(word) <= 0)
        return idle_limit(word) > 0 && (word & IDLE_ELASTIC);
    return idle_limit(word) > 0 && idle_running(word) >= idle_limit(word);
}

/* False if a searcher will find new work, or a running thread will see BACKLOG in due course. */
static inline bool idle_needs_notifying(uint64_t word)
{
    return !idle_searching(word) && !((word & IDLE_BACKLOG) && idle_running(word));
}

/* What a notifier must do next. */
enum {
    IDLE_WAKE_WORKER = 1,  /* for a new searcher: claim a parked worker, or post a vacancy */
    IDLE_WAKE_MANAGER = 2, /* MONITORED has just been set */
    IDLE_SATURATED = 4     /* work has begun to wait, and there is no worker to add */
};

unsigned idle_notify(struct idle *idle);
/* True if it has counted one more searcher; the caller must then do as for IDLE_WAKE_WORKER. */
bool idle_recruit(struct idle *idle);

/* Each call below ends with a full fence. Where one has `look_again`, true there obliges the caller
 * to look at every queue and to notify if it finds work. */

void idle_begin_search(struct idle *idle);
/* False, and the caller is still a searcher, if it may not take work. */
bool idle_end_search(struct idle *idle, bool *look_again);
/* Turns a searcher into a spare worker. `*napping` asks for the nap, and says if it was granted. */
void idle_park(struct idle *idle, bool *napping, bool *look_again);
/* True if work was queued during the nap; the caller must then notify. */
bool idle_end_nap(struct idle *idle);

/* Takes a permit if one is free. */
bool idle_try_take_permit(struct idle *idle);
/* Takes a permit even if none is free: a task that resumes may hold a lock. */
void idle_take_permit(struct idle *idle);
void idle_give_permit(struct idle *idle, bool *look_again);

/* Takes up to `most` spare workers out of the count, and returns how many. */
int idle_take_spares(struct idle *idle, int most);

/* After any of these the caller must look again. */
void idle_set_elastic(struct idle *idle, bool is_elastic);
void idle_resize(struct idle *idle, int more_permits, int more_workers);
void idle_end_monitoring(struct idle *idle);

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
