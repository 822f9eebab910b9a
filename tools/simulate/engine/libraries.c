/* Stand-ins for libc and liburcu. Locks and condition variables work as glibc's do, on a futex in
 * their first word. */
#include <urcu/urcu-bp.h>

#include "caches.h"

enum { UNLOCKED, LOCKED, CONTENDED };
enum { ONCE_NOT_BEGUN, ONCE_BEGUN, ONCE_DONE };
enum { READ_SECTION_ACCESSES = 12, MALLOC_ACCESSES = 100, GRACE_POLL = 1 * MILLISECOND };

typedef uint32_t __attribute__((may_alias)) futex_word;

static uint32_t exchange(futex_word *word, uint32_t value, code_address site)
{
    caches_lock(word, site);
    uint32_t old = *word;
    *word = value;
    return old;
}

static void sleep_while(futex_word *word, uint32_t value)
{
    futex_wait((_Atomic(uint32_t) *)word, value, FILCH_FOREVER);
}

static void wake_one(futex_word *word)
{
    spend_exactly(costs.system_call);
    threads_wake(word, 1);
}

static bool try_lock(futex_word *word, code_address site)
{
    caches_lock(word, site);
    bool is_free = *word == UNLOCKED;
    if (is_free)
        *word = LOCKED;
    return is_free;
}

int model_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    (void)attributes;
    *(futex_word *)mutex = UNLOCKED;
    return 0;
}

int model_mutex_destroy(pthread_mutex_t *mutex)
{
    return *(futex_word *)mutex == UNLOCKED ? 0 : EBUSY;
}

int model_mutex_trylock(pthread_mutex_t *mutex)
{
    return try_lock((futex_word *)mutex, CALLER) ? 0 : EBUSY;
}

int model_mutex_lock(pthread_mutex_t *mutex)
{
    if (!try_lock((futex_word *)mutex, CALLER))
        while (exchange((futex_word *)mutex, CONTENDED, CALLER) != UNLOCKED)
            sleep_while((futex_word *)mutex, CONTENDED);
    return 0;
}

int model_mutex_unlock(pthread_mutex_t *mutex)
{
    if (exchange((futex_word *)mutex, UNLOCKED, CALLER) == CONTENDED)
        wake_one((futex_word *)mutex);
    return 0;
}

/* The first word counts signals, and the second the waiters. */
int simulated_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    futex_word *words = (futex_word *)condition;
    caches_lock(words, CALLER);
    uint32_t signals = words[0];
    words[1]++;
    model_mutex_unlock(mutex);
    sleep_while(words, signals);
    caches_lock(words, CALLER);
    words[1]--;
    return model_mutex_lock(mutex);
}

int simulated_cond_signal(pthread_cond_t *condition)
{
    futex_word *words = (futex_word *)condition;
    caches_load(words, CALLER);
    if (words[1]) {
        caches_lock(words, CALLER);
        words[0]++;
        wake_one(words);
    }
    return 0;
}

int simulated_once(pthread_once_t *once, void (*initialise)(void))
{
    futex_word *state = (futex_word *)once;
    if (*state == ONCE_NOT_BEGUN) {
        *state = ONCE_BEGUN;
        initialise();
        *state = ONCE_DONE;
        futex_wake((_Atomic(uint32_t) *)state);
    }
    while (*state != ONCE_DONE)
        sleep_while(state, ONCE_BEGUN);
    return 0;
}

/* No workload has a submitting thread that ends, so no key's destructor is ever due. */
int model_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    (void)key, (void)destructor;
    return 0;
}

int model_setspecific(pthread_key_t key, const void *value)
{
    (void)key, (void)value;
    return 0;
}

int model_memalign(void **block, size_t alignment, size_t size)
{
    spend(MALLOC_ACCESSES * costs.access);
    *block = memory_take(size, alignment);
    return 0;
}

void model_free(void *block)
{
    (void)block;
}

void urcu_bp_read_lock(void)
{
    running.now += READ_SECTION_ACCESSES * costs.access;
    running.thread->read_depth++;
}

void urcu_bp_read_unlock(void)
{
    running.now += READ_SECTION_ACCESSES * costs.access;
    running.thread->read_sections += --running.thread->read_depth == 0;
}

void urcu_bp_synchronize_rcu(void)
{
    barrier_all_threads();
    unsigned count = thread_count, sections[MOST_THREADS];
    for (unsigned i = 0; i < count; i++)
        sections[i] = threads[i].read_sections;
    for (unsigned i = 0; i < count; i++)
        while (threads[i].read_depth && threads[i].read_sections == sections[i])
            threads_sleep(sections, running.now + (picoseconds)GRACE_POLL * NANOSECOND_PS);
    barrier_all_threads();
}
