#include "scheduler/port.h"

#include "scheduler/job.h"

_Thread_local struct thread this_thread;

static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
static struct scheduler *schedulers;
static pthread_key_t exit_key;
static bool has_exit_key;

struct port *port_create(struct scheduler *scheduler, void *owner)
{
    const filch_allocator *allocator = &scheduler->options.allocator;
    struct port *port = memory_allocate_zeroed(allocator, sizeof *port);
    if (!port)
        return NULL;
    atomic_init(&port->owner, owner);
    for (size_t rank = 0; rank < RANKS; rank++)
        port->writers[rank].lane = &port->lanes[rank];
    if (scheduler->shared_lane)
        port->writers[RANK_NORMAL].lane = scheduler->shared_lane;

    pthread_mutex_lock(&scheduler->roster_lock);
    bool listed = roster_append(&scheduler->ports, allocator, port);
    pthread_mutex_unlock(&scheduler->roster_lock);
    if (listed)
        return port;
    memory_release(allocator, port, sizeof *port);
    return NULL;
}

void port_close(struct scheduler *scheduler, struct port *port)
{
    struct reclaim *reclaim = &scheduler->reclaim;
    struct lane_reader reader = {0};
    for (size_t rank = 0; rank < RANKS; rank++) {
        lane_writer_close(&port->writers[rank], reclaim);
        for (struct task stale; lane_take(&reader, &port->lanes[rank], reclaim, &stale, 1);)
            job_release(task_job(stale), NULL, 1);
    }
    lane_reader_close(&reader, reclaim);
    record_cache_empty(&port->records);
}

void port_destroy(struct scheduler *scheduler, struct port *port)
{
    for (size_t rank = 0; rank < RANKS; rank++)
        lane_destroy(&port->lanes[rank], &scheduler->reclaim);
    memory_release(&scheduler->options.allocator, port, sizeof *port);
}

/* Finds a port whose owner is `from`, and makes that `to`. */
static struct port *pass_port(struct scheduler *scheduler, void *from, void *to)
{
    for (unsigned i = 0; i < roster_count(&scheduler->ports); i++) {
        struct port *port = port_at(scheduler, i);
        void *owner = atomic_load_explicit(&port->owner, memory_order_relaxed);
        if (owner != from)
            continue;
        annotate_release(&port->owner);
        /* Each owner's use of the port comes before the next one's. */
        if (from == to ||
            atomic_compare_exchange_strong_explicit(&port->owner, &owner, to, memory_order_acq_rel,
                                                    memory_order_relaxed)) {
            annotate_acquire(&port->owner);
            return port;
        }
    }
    return NULL;
}

static struct port *acquire_port(struct scheduler *scheduler, struct thread *thread)
{
    if ((scheduler_mode(scheduler) & MODE_CLOSED) || pthread_setspecific(exit_key, thread) != 0)
        return NULL;
    struct port *port = pass_port(scheduler, NULL, thread);
    if (!port)
        port = port_create(scheduler, thread);
    if (port)
        port->identity = thread_identity();
    return port;
}

struct port *port_find(struct scheduler *scheduler)
{
    struct thread *thread = &this_thread;
    struct port *port = pass_port(scheduler, thread, thread);
    if (!port)
        port = acquire_port(scheduler, thread);
    if (port)
        thread->ports[scheduler->id % KNOWN_PORTS] = (struct known_port){scheduler->id, port};
    return port;
}

void ports_bar_gates(const struct scheduler *scheduler)
{
    /* Orders CLOSED before `calls`; pairs with the barrier in port_enter. */
    if ((scheduler_mode(scheduler) & MODE_NO_BARRIER) || !barrier_all_threads())
        fence_full();
}

bool ports_await_calls(struct scheduler *scheduler, int64_t deadline)
{
    for (unsigned i = 0; i < roster_count(&scheduler->ports); i++) {
        struct port *port = port_at(scheduler, i);
        /* Pairs with the release in port_leave. A call that is in the gate does not sleep long. */
        while (atomic_load_explicit(&port->calls, memory_order_acquire)) {
            if (clock_now() >= deadline)
                return false;
            thread_yield();
        }
        annotate_acquire(port);
    }
    return true;
}

static void give_up_ports(void *ending)
{
    struct thread *thread = ending;
    pthread_mutex_lock(&process_lock);
    for (struct scheduler *at = schedulers; at; at = at->next_in_process)
        pass_port(at, thread, NULL);
    pthread_mutex_unlock(&process_lock);
    for (size_t i = 0; i < KNOWN_PORTS; i++)
        thread->ports[i].scheduler_id = 0;
}

int ports_open(struct scheduler *scheduler)
{
    pthread_mutex_lock(&process_lock);
    int error = has_exit_key ? 0 : pthread_key_create(&exit_key, give_up_ports);
    if (!error) {
        has_exit_key = true;
        scheduler->next_in_process = schedulers;
        if (schedulers)
            schedulers->previous_in_process = scheduler;
        schedulers = scheduler;
    }
    pthread_mutex_unlock(&process_lock);
    return -error;
}

void ports_shut(struct scheduler *scheduler)
{
    pthread_mutex_lock(&process_lock);
    struct scheduler *previous = scheduler->previous_in_process, *next = scheduler->next_in_process;
    if (previous)
        previous->next_in_process = next;
    else if (schedulers == scheduler)
        schedulers = next;
    if (next)
        next->previous_in_process = previous;
    pthread_mutex_unlock(&process_lock);
}

void ports_before_fork(void)
{
    pthread_mutex_lock(&process_lock);
}

void ports_after_fork(bool in_child)
{
    for (struct scheduler *at = schedulers; at && in_child; at = at->next_in_process) {
        atomic_fetch_or_explicit(&at->mode,
                                 MODE_CLOSED | MODE_DISCARDING | MODE_STOPPING | MODE_ORPHANED,
                                 memory_order_relaxed);
        at->records.abandoned = true;
    }
    if (in_child) {
        this_thread.visit = NULL;
        filch_impl_v1_stack = NULL;
    }
    pthread_mutex_unlock(&process_lock);
}
