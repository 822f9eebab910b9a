#include "scheduler/registry.h"

#include "scheduler/notify.h"
#include "scheduler/quiescence.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct scheduler *) oldest;
static struct scheduler *newest;
static pthread_key_t exit_key;
static bool has_exit_key;

static struct scheduler *after(struct scheduler *scheduler)
{
    /* Pairs with the release in link_after. */
    return atomic_load_explicit(scheduler ? &scheduler->next_in_process : &oldest,
                                memory_order_acquire);
}

static void link_after(struct scheduler *previous, struct scheduler *next)
{
    /* Publishes the pool; pairs with the acquire in `after`. */
    atomic_store_explicit(previous ? &previous->next_in_process : &oldest, next,
                          memory_order_release);
    *(next ? &next->previous_in_process : &newest) = previous;
}

static struct producer *owned_producer(const struct thread *thread, struct scheduler *scheduler)
{
    struct producer *known = producer_at_hand(thread, scheduler);
    if (known || !thread->forgot_a_producer)
        return known;
    FOR_EACH_PRODUCER (producer, scheduler, open)
        if (atomic_load_explicit(&producer->owner, memory_order_relaxed) == thread)
            return producer;
    return nullptr;
}

static struct producer *acquire_producer(struct thread *thread, struct scheduler *scheduler)
{
    if (scheduler_is(scheduler, POOL_STOPPED) || pthread_setspecific(exit_key, thread) != 0)
        return nullptr;
    pthread_mutex_lock(&scheduler->tables_lock);
    struct producer *producer = scheduler->free_producers;
    if (producer)
        scheduler->free_producers = producer->next_free;
    pthread_mutex_unlock(&scheduler->tables_lock);
    if (!producer && !(producer = producer_create(scheduler)))
        return nullptr;
    atomic_store_explicit(&producer->owner, thread, memory_order_relaxed);
    atomic_store_explicit(&producer->identity, thread_identity(), memory_order_relaxed);
    producer_note_signals(scheduler, producer);
    counts_open(scheduler, producer);
    return producer;
}

struct producer *producer_find(struct scheduler *scheduler)
{
    struct thread *thread = &this_thread;
    struct producer *producer = owned_producer(thread, scheduler);
    if (!producer && !(producer = acquire_producer(thread, scheduler)))
        return nullptr;
    struct known_producer *known = &thread->producers[scheduler->id % KNOWN_PRODUCERS];
    thread->forgot_a_producer |= known->scheduler_id != 0;
    *known = (struct known_producer){scheduler->id, producer};
    return producer;
}

static void release_producer(struct scheduler *scheduler, struct producer *producer)
{
    atomic_store_explicit(&producer->owner, nullptr, memory_order_relaxed);
    counts_close(scheduler, producer);
    pthread_mutex_lock(&scheduler->tables_lock);
    producer->next_free = scheduler->free_producers;
    scheduler->free_producers = producer;
    pthread_mutex_unlock(&scheduler->tables_lock);
}

static void release_producers(void *ending)
{
    struct thread *thread = ending;
    pthread_mutex_lock(&lock);
    for (struct scheduler *at = after(nullptr); at; at = after(at)) {
        struct producer *producer =
            scheduler_is(at, POOL_ORPHANED) ? nullptr : owned_producer(thread, at);
        if (producer)
            release_producer(at, producer);
    }
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < KNOWN_PRODUCERS; i++)
        thread->producers[i].scheduler_id = 0;
}

int registry_add(struct scheduler *scheduler)
{
    pthread_mutex_lock(&lock);
    int error = has_exit_key ? 0 : pthread_key_create(&exit_key, release_producers);
    if (!error) {
        has_exit_key = true;
        link_after(newest, scheduler);
        newest = scheduler;
    }
    pthread_mutex_unlock(&lock);
    return -error;
}

void registry_remove(struct scheduler *scheduler)
{
    pthread_mutex_lock(&lock);
    if (after(scheduler->previous_in_process) == scheduler)
        link_after(scheduler->previous_in_process, after(scheduler));
    pthread_mutex_unlock(&lock);
    await_handler_sections();
}

void registry_walk(void (*visit)(struct scheduler *scheduler, void *context), void *context)
{
    unsigned section = read_section_begin_in_handler();
    for (struct scheduler *at = after(nullptr); at; at = after(at))
        if (!scheduler_is(at, POOL_ORPHANED))
            visit(at, context);
    read_section_end(section);
}

void registry_before_fork(void)
{
    pthread_mutex_lock(&lock);
}

void registry_after_fork(bool in_child)
{
    for (struct scheduler *at = after(nullptr); at && in_child; at = after(at)) {
        atomic_store_explicit(&at->mode, POOL_ORPHANED, memory_order_relaxed);
        at->records.abandoned = true;
    }
    if (in_child) {
        this_thread.context = nullptr;
        this_thread.own_pool = nullptr;
        this_thread.is_manager = false;
        filch_impl_v1_stack = nullptr;
    }
    pthread_mutex_unlock(&lock);
}
