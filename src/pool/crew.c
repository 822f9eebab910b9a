#include "pool/crew.h"

#include <stdio.h>

#include "pool/pool.h"
#include "scheduler/watch.h"

enum { FIRST_RETRY = 500 * MICROSECOND, RETRY_DOUBLINGS = 7, FAILURES_BEFORE_STANDING_IN = 5 };

struct member {
    filch_pool *pool;
    unsigned index;
    struct port *port;
    struct worker *worker;
    pthread_t thread;
    bool has_thread;
    _Atomic(bool) finished; /* its thread has only to return */
};

static struct member *member_at(const struct crew *crew, unsigned index)
{
    return roster_at(&crew->members, index);
}

static unsigned load(const _Atomic(unsigned) *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static void serve_with_hooks(struct member *member, void (*serve)(struct worker *))
{
    const filch_config *config = &member->pool->settings.config;
    if (config->on_worker_start)
        config->on_worker_start(config->hook_context, member->index);
    serve(member->worker);
    if (config->on_worker_exit)
        config->on_worker_exit(config->hook_context, member->index);
}

static void *member_run(void *arg)
{
    struct member *member = arg;
    filch_pool *pool = member->pool;
    char name[32];
    snprintf(name, sizeof name, "%s-%u", pool->settings.name, member->index);
    thread_set_name(name);
    if (pool->settings.config.pin_workers)
        thread_pin(member->index);
    serve_with_hooks(member, worker_serve);
    atomic_store_explicit(&member->finished, true, memory_order_relaxed);
    scheduler_ring_manager(&pool->scheduler);
    return NULL;
}

static struct member *add_member(filch_pool *pool)
{
    const filch_allocator *allocator = &pool->settings.config.allocator;
    struct member *member = memory_allocate_zeroed(allocator, sizeof *member);
    if (!member)
        return NULL;
    member->pool = pool;
    member->index = roster_count(&pool->crew.members);
    if (roster_append(&pool->crew.members, allocator, member))
        return member;
    memory_release(allocator, member, sizeof *member);
    return NULL;
}

/* Whether the manager has borrowed the first member. */
static bool is_standing_in(const struct crew *crew)
{
    return this_thread.chores == &crew->chores;
}

/* A member with a worker and no thread; NULL if there is no memory for one. */
static struct member *free_member(filch_pool *pool)
{
    struct member *member = NULL;
    unsigned first = is_standing_in(&pool->crew) ? 1 : 0;
    for (unsigned i = first; i < roster_count(&pool->crew.members) && !member; i++)
        if (!member_at(&pool->crew, i)->has_thread)
            member = member_at(&pool->crew, i);
    if (!member && !(member = add_member(pool)))
        return NULL;
    if (!member->port && !(member->port = port_create(&pool->scheduler, member)))
        return NULL;
    if (!member->worker)
        member->worker = worker_create(&pool->scheduler, member->port, false);
    return member->worker ? member : NULL;
}

/* A worker is born parked, and takes a vacancy like any other. */
static int start_worker(filch_pool *pool)
{
    struct crew *crew = &pool->crew;
    struct member *member = free_member(pool);
    if (!member)
        return -ENOMEM;
    struct worker *worker = member->worker;
    atomic_store_explicit(&member->finished, false, memory_order_relaxed);
    atomic_store_explicit(&worker->dismissed, false, memory_order_relaxed);
    atomic_store_explicit(&worker->parked_at, clock_now(), memory_order_relaxed);
    int error = thread_start(&member->thread, pool->settings.config.stack_size, member_run, member);
    watch_decision(worker, error ? EVENT_HIRE_FAILED : EVENT_HIRE, error);
    if (error)
        return error;

    member->has_thread = true;
    atomic_fetch_add_explicit(&crew->alive, 1, memory_order_relaxed);
    counter_add(&crew->started, 1);
    crew->retire_at = 0;
    worker_set_activity(worker, WORKER_PARKED);
    idle_list(&pool->scheduler.idle, worker_index(worker));
    /* Orders the listing before the vacancies; pairs with the fence in idle_post_vacancy. */
    fence_after_rmw();
    scheduler_fill_vacancies(&pool->scheduler);
    return 0;
}

int crew_start(filch_pool *pool)
{
    /* With one member in hand, there is always a way to run an accepted task. */
    int error = free_member(pool) ? 0 : -ENOMEM;
    while (!error && load(&pool->crew.alive) < load(&pool->min_workers))
        error = start_worker(pool);
    return error;
}

static void join(struct crew *crew, struct member *member)
{
    pthread_join(member->thread, NULL);
    member->has_thread = false;
    atomic_fetch_sub_explicit(&crew->alive, 1, memory_order_relaxed);
}

static void join_finished(struct crew *crew)
{
    for (unsigned i = 0; crew->leaving && i < roster_count(&crew->members); i++) {
        struct member *member = member_at(crew, i);
        if (member->has_thread && atomic_load_explicit(&member->finished, memory_order_relaxed)) {
            counter_add(&crew->retired, 1);
            join(crew, member);
            crew->leaving--;
        }
    }
}

static bool needs_worker(filch_pool *pool)
{
    unsigned alive = load(&pool->crew.alive);
    return alive < load(&pool->max_workers) &&
           (alive < load(&pool->min_workers) || idle_has_vacancy(&pool->scheduler.idle));
}

/* False if a worker is still needed. */
static bool start_needed_workers(filch_pool *pool, int64_t now)
{
    struct crew *crew = &pool->crew;
    scheduler_fill_vacancies(&pool->scheduler);
    while (needs_worker(pool) && now >= crew->retry_at) {
        if (start_worker(pool) == 0) {
            crew->failures = 0;
        } else {
            unsigned doublings =
                crew->failures < RETRY_DOUBLINGS ? crew->failures : RETRY_DOUBLINGS;
            crew->retry_at = now + ((int64_t)FIRST_RETRY << doublings);
            crew->failures++;
        }
    }
    bool is_short = needs_worker(pool);
    scheduler_set_short_of_threads(&pool->scheduler, is_short);
    return !is_short;
}

/* The manager's task may wait for a timer or another thread. The bell cannot reach that wait. */
static int64_t manage_while_standing_in(struct chores *chores)
{
    filch_pool *pool = container_of(chores, filch_pool, crew.chores);
    int64_t now = clock_now();
    int64_t timer = timers_service(&pool->scheduler, now);
    start_needed_workers(pool, now);
    return time_min(timer, now + MILLISECOND);
}

static int64_t grow(filch_pool *pool, int64_t now)
{
    struct crew *crew = &pool->crew;
    if (start_needed_workers(pool, now))
        return FILCH_FOREVER;
    if (crew->failures < FAILURES_BEFORE_STANDING_IN || load(&crew->alive) > 0 ||
        !idle_take_vacancy(&pool->scheduler.idle))
        return crew->retry_at;
    /* The system gives no thread and there is no worker, so the manager runs a task itself. */
    watch_decision(member_at(crew, 0)->worker, EVENT_STAND_IN, 0);
    crew->chores.perform = manage_while_standing_in;
    this_thread.chores = &crew->chores;
    serve_with_hooks(member_at(crew, 0), worker_serve_once);
    this_thread.chores = NULL;
    return now;
}

static unsigned staying(const struct crew *crew)
{
    return load(&crew->alive) - crew->leaving;
}

/* Dismisses the parked workers whose time is up, and returns when the next one's will be. */
static int64_t dismiss_expired(filch_pool *pool, int64_t now)
{
    struct crew *crew = &pool->crew;
    int64_t timeout = (int64_t)pool->settings.config.idle_timeout_ms * MILLISECOND;
    int64_t next = FILCH_FOREVER;
    for (unsigned i = roster_count(&crew->members);
         i-- > 0 && staying(crew) > load(&pool->min_workers);) {
        struct worker *worker = member_at(crew, i)->worker;
        if (!member_at(crew, i)->has_thread || worker_activity(worker) != WORKER_PARKED ||
            atomic_load_explicit(&worker->dismissed, memory_order_relaxed))
            continue;
        int64_t expiry = atomic_load_explicit(&worker->parked_at, memory_order_relaxed) + timeout;
        if (expiry > now && staying(crew) <= load(&pool->max_workers)) {
            next = time_min(next, expiry);
        } else if (idle_claim(&pool->scheduler.idle, worker_index(worker))) {
            atomic_store_explicit(&worker->dismissed, true, memory_order_relaxed);
            parker_release(&worker->parker);
            crew->leaving++;
            watch_decision(worker, EVENT_RETIRE, 0);
        }
    }
    return next;
}

/* While no parked worker's time is known, the next worker to park rings the bell:
 *
 *     manager                        worker
 *     set `wants_park_notice`        become PARKED
 *     full fence                     full fence
 *     look for parked workers        ring if it is set
 */
static int64_t shrink(filch_pool *pool, int64_t now)
{
    struct crew *crew = &pool->crew;
    _Atomic(bool) *wants_notice = &pool->scheduler.wants_park_notice;
    bool over_max = staying(crew) > load(&pool->max_workers);
    if (staying(crew) <= load(&pool->min_workers)) {
        crew->retire_at = 0;
        return FILCH_FOREVER;
    }
    bool noticed = crew->retire_at == FILCH_FOREVER &&
                   !atomic_load_explicit(wants_notice, memory_order_relaxed);
    if (now < crew->retire_at && !noticed && !over_max)
        return crew->retire_at;

    atomic_store_explicit(wants_notice, true, memory_order_relaxed);
    fence_full();
    crew->retire_at = dismiss_expired(pool, now);
    bool at_min = staying(crew) <= load(&pool->min_workers);
    if (at_min || (crew->retire_at != FILCH_FOREVER && staying(crew) <= load(&pool->max_workers)))
        atomic_store_explicit(wants_notice, false, memory_order_relaxed);
    return at_min ? FILCH_FOREVER : crew->retire_at;
}

int64_t crew_service(filch_pool *pool, int64_t now)
{
    join_finished(&pool->crew);
    int64_t next = grow(pool, now);
    return time_min(next, shrink(pool, now));
}

void crew_join_and_free(filch_pool *pool)
{
    struct crew *crew = &pool->crew;
    const filch_allocator *allocator = &pool->settings.config.allocator;
    for (unsigned i = 0; i < roster_count(&crew->members); i++)
        if (member_at(crew, i)->has_thread)
            parker_release(&member_at(crew, i)->worker->parker);
    for (unsigned i = 0; i < roster_count(&crew->members); i++) {
        struct member *member = member_at(crew, i);
        if (member->has_thread)
            join(crew, member);
        memory_release(allocator, member, sizeof *member);
    }
    roster_destroy(&crew->members, allocator);
}
