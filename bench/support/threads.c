#include "support/threads.h"

#include <pthread.h>
#include <stdlib.h>

/* Small, as there may be thousands. */
enum { STACK_SIZE = 1 << 20 };

static pthread_barrier_t all_exist;
static void (*job)(size_t index);

static void *enter(void *index)
{
    pthread_barrier_wait(&all_exist);
    job((uintptr_t)index);
    return nullptr;
}

void bench_on_threads(size_t count, void (*fn)(size_t index))
{
    job = fn;
    pthread_t *threads = bench_alloc(count, sizeof *threads);
    pthread_attr_t attributes;
    BENCH_CHECK(pthread_attr_init(&attributes));
    BENCH_CHECK(pthread_attr_setstacksize(&attributes, STACK_SIZE));
    BENCH_CHECK(pthread_barrier_init(&all_exist, nullptr, (unsigned)count));
    for (uintptr_t i = 0; i < count; i++)
        BENCH_CHECK(pthread_create(&threads[i], &attributes, enter, (void *)i));
    for (size_t i = 0; i < count; i++)
        BENCH_CHECK(pthread_join(threads[i], nullptr));
    pthread_barrier_destroy(&all_exist);
    pthread_attr_destroy(&attributes);
    free(threads);
}
