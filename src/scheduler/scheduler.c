/* The memory of a scheduler and its workers, from start to end. */
#include "scheduler/scheduler.h"

#include "scheduler/fork_memory.h"
#include "scheduler/worker.h"

int scheduler_init(struct scheduler *scheduler, const struct scheduler_options *options)
{
    static _Atomic(uint64_t) last_id;
    scheduler->id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
    scheduler->options = *options;
    scheduler->float_state = float_state_of(options->float_mode);
    atomic_init(&scheduler->mode, (options->fifo ? MODE_FIFO : 0U) |
                                      (options->has_queue_limit ? MODE_LIMITED : 0U) |
                                      (barrier_prepare() ? 0U : MODE_NO_BARRIER));
    pthread_mutex_init(&scheduler->tables_lock, nullptr);
    pthread_mutex_init(&scheduler->events_lock, nullptr);
    blocks_init(&scheduler->blocks, &options->allocator, &scheduler->manager);
    record_heap_init(&scheduler->records, &scheduler->blocks);

    struct producer *common = scheduler->common = producer_create(scheduler);
    if (!common ||
        (options->fifo && !lane_init_shared(&common->lanes[PRIORITY_NORMAL], &scheduler->blocks)))
        return -ENOMEM;
    atomic_init(&common->signals, signals_blocked());
    bitset_add(&scheduler->open, common->index);
    return 0;
}

struct worker *worker_create(struct scheduler *scheduler, struct producer *producer, bool is_caller)
{
    const struct scheduler_options *options = &scheduler->options;
    struct worker *worker = memory_allocate_zeroed(&options->allocator, options->worker_size);
    if (!worker)
        return nullptr;
    worker->scheduler = scheduler;
    worker->producer = producer;
    worker->is_caller = is_caller;

    pthread_mutex_lock(&scheduler->tables_lock);
    unsigned index = table_count(&scheduler->workers);
    /* A sanitizer cannot see a fork in code that it did not compile, such as filch's algorithms.
     * Exposing each one takes it through the slow path, which tells the sanitizer. */
    fork_stack_init(&worker->forks, index + 1,
                    (scheduler_mode(scheduler) & MODE_NO_BARRIER) || annotations_are_needed());
    worker->number = is_caller ? scheduler->callers : index - scheduler->callers;
    bool has_place = (!is_caller || scheduler->callers < IDLE_MAX_THREADS - FILCH_MAX_WORKERS) &&
                     table_append(&scheduler->workers, &options->allocator, worker);
    scheduler->callers += has_place && is_caller;
    pthread_mutex_unlock(&scheduler->tables_lock);
    if (!has_place) {
        memory_release(&options->allocator, worker, options->worker_size);
        return nullptr;
    }
    /* Publishes the worker; pairs with the acquire in producer_worker. */
    atomic_store_explicit(&producer->worker, worker, memory_order_release);
    return worker;
}

static void destroy(struct scheduler *scheduler)
{
    const struct scheduler_options *options = &scheduler->options;
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++)
        memory_release(&options->allocator, worker_at(scheduler, i), options->worker_size);
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++) {
        struct producer *producer = producer_at(scheduler, i);
        for (size_t priority = 0; priority < PRIORITIES; priority++)
            lane_destroy(&producer->lanes[priority], &scheduler->blocks);
        memory_release(&options->allocator, producer, sizeof *producer);
    }
    table_destroy(&scheduler->workers, &options->allocator);
    table_destroy(&scheduler->producers, &options->allocator);
    blocks_destroy(&scheduler->blocks);
    pthread_mutex_destroy(&scheduler->tables_lock);
    pthread_mutex_destroy(&scheduler->events_lock);
    memory_release(&options->allocator, scheduler, options->pool_size);
}

void scheduler_close(struct scheduler *scheduler)
{
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++) {
        struct worker *worker = worker_at(scheduler, i);
        deque_destroy(&worker->deque, &scheduler->blocks);
        fork_memory_release(&worker->forks);
        boards_destroy(worker);
    }
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++) {
        struct producer *producer = producer_at(scheduler, i);
        for (size_t priority = 0; priority < PRIORITIES; priority++)
            lane_writer_close(&producer->writers[priority], &scheduler->blocks);
        record_cache_empty(&producer->records);
    }
    if (record_heap_close(&scheduler->records))
        destroy(scheduler);
}

void scheduler_free_record(struct record *record)
{
    struct scheduler *scheduler = scheduler_of(record);
    if (record_free_uncached(record))
        destroy(scheduler);
}
