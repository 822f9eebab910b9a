#include "scheduler/submit.h"

#include "scheduler/quiescence.h"
#include "scheduler/wait.h"

void submission_uncount(struct scheduler *scheduler, struct port *port)
{
    annotate_release(quiescence_key(scheduler));
    if (port)
        counter_add(&port->submitted, -1);
    else
        /* Publishes what an outsider did in the pool; pairs with quiescence_reached. */
        atomic_fetch_sub_explicit(&scheduler->submitted_without_port, 1, memory_order_release);
    /* Orders the count before the look for waiters; pairs with the fence in lot_prepare. */
    fence_full();
    quiescence_check(scheduler);
}

void notice_post(struct scheduler *scheduler, unsigned notice)
{
    /* Orders the task before the notices; pairs with the fence in pick.c's notice_clear. */
    fence_full();
    if (!(atomic_load_explicit(&scheduler->notices, memory_order_relaxed) & notice))
        atomic_fetch_or_explicit(&scheduler->notices, notice, memory_order_relaxed);
}

void mailbox_post(struct scheduler *scheduler, struct job *job)
{
    job_list_push(&scheduler->mailbox, job);
    notice_post(scheduler, NOTICE_MAILBOX);
}

bool mailbox_deliver(struct worker *worker, const void *tag, struct task *taken)
{
    struct scheduler *scheduler = worker->scheduler;
    bool took = false;
    bool moved = false;
    for (struct job *job = job_list_take(&scheduler->mailbox), *next; job; job = next) {
        next = job->next;
        struct task task = task_of_job(job, job_state(job));
        enum rank rank = (enum rank)job->rank;
        bool came_held = task.arg == JOB_HELD;
        if (came_held)
            task.arg = job_change_state(job, JOB_HELD, job) ? job : NULL;
        if (!task.arg) {
            job_release(job, worker, 1);
            continue;
        }
        if (lane_push(&worker->port->writers[rank], &scheduler->reclaim, task)) {
            if (rank == RANK_HIGH)
                notice_post(scheduler, NOTICE_HIGH);
        } else if (!took && (!tag || tag == task.arg)) {
            *taken = task;
            took = true;
            continue;
        } else if (!came_held || job_change_state(job, job, JOB_HELD)) {
            mailbox_post(scheduler, job);
        } else {
            job_release(job, worker, 1);
        }
        /* A waiter may have looked while the job was in no queue. */
        fence_full();
        lot_signal(task.arg);
        moved = true;
    }
    /* So may a searcher. */
    if (moved)
        scheduler_announce(scheduler);
    return took;
}

void announce_moved(struct scheduler *scheduler, const struct task *tasks, unsigned count)
{
    /* As in caller_announce. */
    fence_full();
    scheduler_announce(scheduler);
    for (unsigned i = 0; i < count; i++)
        if (task_is_job(tasks[i]))
            lot_signal(tasks[i].arg);
}

struct room_request {
    struct scheduler *scheduler;
    int outcome;
};

static bool room_is_settled(void *context)
{
    struct room_request *request = context;
    struct scheduler *scheduler = request->scheduler;
    if (scheduler_mode(scheduler) & MODE_CLOSED) {
        request->outcome = -ESHUTDOWN;
        return true;
    }
    size_t queued = atomic_load_explicit(&scheduler->queued, memory_order_relaxed);
    while (queued < scheduler->options.queue_limit) {
        if (atomic_compare_exchange_weak_explicit(&scheduler->queued, &queued, queued + 1,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            request->outcome = 0;
            return true;
        }
    }
    return false;
}

int room_take(struct scheduler *scheduler, int64_t timeout)
{
    struct room_request request = {scheduler, timeout < 0 ? -EAGAIN : -ETIMEDOUT};
    if (!room_is_settled(&request))
        wait_until(scheduler, (struct cause){CAUSE_ROOM, scheduler}, &scheduler->queued,
                   room_is_settled, &request, timeout);
    return request.outcome;
}

void room_give(struct scheduler *scheduler)
{
    atomic_fetch_sub_explicit(&scheduler->queued, 1, memory_order_relaxed);
    /* Orders the room before the signal; pairs with the fence in lot_prepare. */
    fence_after_rmw();
    lot_signal(&scheduler->queued);
}

void room_turn_away(struct scheduler *scheduler)
{
    /* Orders CLOSED before the signal; pairs with the fence in lot_prepare. */
    fence_full();
    lot_signal(&scheduler->queued);
}
