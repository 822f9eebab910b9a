#include "scheduler/producer.h"

struct producer *producer_create(struct scheduler *scheduler)
{
    const filch_allocator *allocator = &scheduler->options.allocator;
    struct producer *producer = memory_allocate_zeroed(allocator, sizeof *producer);
    if (!producer)
        return nullptr;
    atomic_init(&producer->signals, signals_all());
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        producer->writers[priority].lane = &producer->lanes[priority];
    if (scheduler->options.fifo && scheduler->common)
        producer->writers[PRIORITY_NORMAL].lane = &scheduler->common->lanes[PRIORITY_NORMAL];

    pthread_mutex_lock(&scheduler->tables_lock);
    producer->index = table_count(&scheduler->producers);
    producer->listed_word = &scheduler->listed.words[producer->index / 64];
    producer->listed_bit = UINT64_C(1) << producer->index % 64;
    bool has_place = table_append(&scheduler->producers, allocator, producer);
    pthread_mutex_unlock(&scheduler->tables_lock);
    if (has_place)
        return producer;
    memory_release(allocator, producer, sizeof *producer);
    return nullptr;
}

void producers_reveal(const struct scheduler *scheduler)
{
    /* Orders the closing before `submitting`; pairs with the barrier in producer_enter. */
    if ((scheduler_mode(scheduler) & MODE_NO_BARRIER) || !barrier_all_threads())
        fence_full();
}

bool producers_are_done(const struct scheduler *scheduler)
{
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++) {
        const struct producer *producer = producer_at(scheduler, i);
        /* Pairs with the release in producer_leave. */
        if (atomic_load_explicit(&producer->submitting, memory_order_acquire))
            return false;
        annotate_acquire(producer);
    }
    return true;
}
