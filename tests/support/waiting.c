#include "support/waiting.h"

#include <errno.h>
#include <time.h>

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_ns(int64_t duration)
{
    struct timespec left = {.tv_sec = (time_t)(duration / SECOND),
                            .tv_nsec = (long)(duration % SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left) == EINTR)
        continue;
}

void compute_ns(int64_t duration)
{
    int64_t end = now_ns() + duration;
    while (now_ns() < end)
        continue;
}

void yield_now_and_then(void)
{
    static thread_local unsigned steps;
    if (++steps % 2048 == 0)
        sched_yield();
}

void gate_pass(void *closed)
{
    gate *self = closed;
    pthread_mutex_lock(&self->mutex);
    self->arrived++;
    while (!self->is_open)
        pthread_cond_wait(&self->opened, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
}

void gate_open(gate *closed)
{
    pthread_mutex_lock(&closed->mutex);
    closed->is_open = true;
    pthread_cond_broadcast(&closed->opened);
    pthread_mutex_unlock(&closed->mutex);
}

void meet(void *place)
{
    meeting *self = place;
    self->arrived++;
    SPIN_UNTIL(self->arrived >= self->expected);
}

void crowd_enter(crowd *place)
{
    int inside = atomic_fetch_add_explicit(&place->inside, 1, memory_order_relaxed) + 1;
    int peak = atomic_load_explicit(&place->peak, memory_order_relaxed);
    while (peak < inside && !atomic_compare_exchange_weak(&place->peak, &peak, inside))
        continue;
}

void crowd_leave(crowd *place)
{
    atomic_fetch_sub_explicit(&place->inside, 1, memory_order_relaxed);
}

void checked_mutex_init(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    REQUIRE_OK(pthread_mutexattr_init(&attributes));
    REQUIRE_OK(pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK));
    REQUIRE_OK(pthread_mutex_init(mutex, &attributes));
    pthread_mutexattr_destroy(&attributes);
}

pthread_t spawn_thread(void *(*body)(void *), void *arg)
{
    pthread_t thread;
    REQUIRE_OK(pthread_create(&thread, nullptr, body, arg));
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result;
    REQUIRE_OK(pthread_join(thread, &result));
    return result;
}
