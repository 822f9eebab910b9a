#include "scheduler/help.h"

#include "scheduler/submit.h"

/* How far down its own deque a hunter glances each time, for jobs that the last one queued. */
enum { GLANCE = 16 };

static bool claim_if_tagged(struct task task, void *context)
{
    struct hunt *hunt = context;
    if (!task_is_job(task) || task.arg != hunt->tag || job_state(task_job(task)) != hunt->tag ||
        !job_claim(task_job(task), hunt->tag))
        return false;
    hunt->caught = task_job(task);
    hunt->refs = 1;
    return true;
}

struct glance {
    struct hunt *hunt;
    unsigned left;
};

static bool claim_or_tire(struct task task, void *context)
{
    struct glance *glance = context;
    return claim_if_tagged(task, glance->hunt) || --glance->left == 0;
}

/* Deques come first, starting with the hunter's own; then lanes. The rosters may grow during a
 * round, which shifts the numbering, but whatever a newcomer queues is signalled to the hunter. */
static bool finish_round(struct hunt *hunt)
{
    struct scheduler *scheduler = hunt->worker->scheduler;
    unsigned deques = roster_count(&scheduler->workers);
    unsigned lanes = hunt->in_lanes ? RANKS * roster_count(&scheduler->ports) : 0;
    for (; hunt->queue < deques + lanes; hunt->queue++, hunt->under_way = false) {
        bool resumed = hunt->under_way;
        hunt->under_way = true;
        if (hunt->queue < deques) {
            unsigned index = (worker_index(hunt->worker) + hunt->queue) % deques;
            hunt->position = resumed ? hunt->position : INT64_MAX;
            if (deque_find(&worker_at(scheduler, index)->deque, &hunt->position, claim_if_tagged,
                           hunt))
                return true;
        } else {
            unsigned index = hunt->queue - deques;
            struct lane *lane = &port_at(scheduler, index / RANKS)->lanes[index % RANKS];
            hunt->position = resumed ? hunt->position : lane->shared ? hunt->shared_from : 0;
            if (lane_find(lane, &hunt->position, claim_if_tagged, hunt))
                return true;
        }
    }
    hunt->queue = 0;
    return false;
}

static bool catch_in_mailbox(struct hunt *hunt)
{
    struct task task;
    if (!mailbox_deliver(hunt->worker, hunt->tag, &task))
        return false;
    if (!claim_if_tagged(task, hunt)) {
        job_release(task_job(task), hunt->worker, 1);
        return catch_in_mailbox(hunt);
    }
    hunt->refs = 2;
    return true;
}

bool hunt_next(struct hunt *hunt)
{
    struct scheduler *scheduler = hunt->worker->scheduler;
    hunt->caught = NULL;
    hunt->in_lanes |= atomic_load_explicit(&scheduler->overflowed, memory_order_relaxed);
    if (hunt->in_lanes && catch_in_mailbox(hunt))
        return true;

    unsigned section = reclaim_read_begin(&scheduler->reclaim);
    struct glance glance = {hunt, GLANCE};
    int64_t newest = INT64_MAX;
    deque_find(&hunt->worker->deque, &newest, claim_or_tire, &glance);
    bool part_way = hunt->under_way;
    if (!hunt->caught && !finish_round(hunt) && part_way)
        finish_round(hunt);
    reclaim_read_end(&scheduler->reclaim, section);
    return hunt->caught != NULL;
}

void hunt_run_caught(struct hunt *hunt)
{
    /* With only the claimer's reference, the job's entry is still queued somewhere. */
    hunt->worker->stale += hunt->refs == 1;
    help_drop_stale(hunt->worker);
    /* The waiter may be a guest of some other pool by now, and the job belongs in its own. */
    struct thread *thread = thread_self();
    struct visit visit;
    bool is_away = !worker_is_innermost(thread, hunt->worker);
    if (is_away)
        visit_begin(thread, &visit, hunt->worker);
    job_run(hunt->caught, hunt->tag, hunt->worker, hunt->refs);
    if (is_away)
        visit_end(thread, &visit);
    hunt->caught = NULL;
}

static bool is_stale(struct task task)
{
    return task_is_job(task) && !job_state(task_job(task));
}

/* A thief may take the entry and free its job during the look, hence the read section. */
static struct job *take_stale(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    struct lane_reader *reader = &worker->picker.readers[RANK_NORMAL];
    struct task task;
    unsigned section = reclaim_read_begin(&scheduler->reclaim);
    bool took = scheduler->shared_lane
                    ? lane_seek(reader, scheduler->shared_lane, &scheduler->reclaim) &&
                          is_stale(task = lane_peek(reader)) && lane_claim(reader, 1)
                    : deque_peek(&worker->deque, &task) && is_stale(task) &&
                          deque_pop_peeked(&worker->deque);
    reclaim_read_end(&scheduler->reclaim, section);
    return took ? task_job(task) : NULL;
}

void help_drop_stale_slowly(struct worker *worker)
{
    for (struct job *job; worker->stale && (job = take_stale(worker)); worker->stale--)
        job_release(job, worker, 1);
    /* The rest lie in other workers' deques. */
    if (!worker->scheduler->shared_lane && deque_size(&worker->deque) <= 0)
        worker->stale = 0;
}

int64_t help_shared_end(struct scheduler *scheduler)
{
    unsigned section = reclaim_read_begin(&scheduler->reclaim);
    int64_t end = lane_end(scheduler->shared_lane);
    reclaim_read_end(&scheduler->reclaim, section);
    return end;
}
