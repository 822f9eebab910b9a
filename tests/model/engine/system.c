/* Stand-ins for the platform layer, POSIX threads and liburcu. Each orders no more memory than
 * its contract says: sleeping and waking order none. */
#include "system.h"

#include <string.h>

#include "engine.h"
#include "memory/urcu.h"
#include "scheduler/thread.h"

#define SYSTEM_CALL MODEL_SITE(MODEL_SYSTEM_CALL, 0)

enum { PAGE = 4096, LARGEST_RESERVATION = 16 * PAGE };

static struct local {
    struct thread thread;
    struct reader reader;
    struct filch_impl_stack *fork_stack;
    void *(*run)(void *);
    const void *key_value;
    unsigned read_depth;
    uint64_t left_section;
} locals[MAX_THREADS];

static void (*key_destructor)(void *);
static bool refuses_threads, refuses_urcu;
bool system_has_barrier = true;

extern struct thread *model_this_thread;
extern struct reader *model_this_reader;
extern struct filch_impl_stack **model_fork_stack;

void system_enter_thread(void)
{
    model_this_thread = &locals[running].thread;
    model_this_reader = &locals[running].reader;
    model_fork_stack = &locals[running].fork_stack;
}

void system_exit_thread(void)
{
    if (locals[running].key_value)
        key_destructor((void *)locals[running].key_value);
}

void system_reset(void)
{
    memset(locals, 0, sizeof locals);
    system_has_barrier = true;
    refuses_threads = refuses_urcu = false;
}

static void step(struct model_site *site, const volatile void *place)
{
    threads_step(site);
    trace_add(site, place, 0, "");
}

int64_t clock_now(void)
{
    return threads_read_clock();
}

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    step(SYSTEM_CALL, word);
    return atomics_read_newest(word) != expected || search_decide(DECIDE_SPURIOUS_FAILURE) ||
           threads_block(word, deadline);
}

void futex_wake(_Atomic(uint32_t) *word)
{
    step(SYSTEM_CALL, word);
    threads_wake(word);
}

void model_refuse_barrier(void)
{
    system_has_barrier = false;
}

bool barrier_prepare(void)
{
    return system_has_barrier;
}

void model_refuse_threads(void)
{
    refuses_threads = true;
}

static void run_pthread(void *arg)
{
    locals[running].run(arg);
}

int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg)
{
    (void)stack_size;
    if (refuses_threads)
        return -EAGAIN;
    int started = model_start(run_pthread, arg);
    locals[started].run = run;
    model_memcpy(thread, &(pthread_t){(pthread_t)started}, sizeof *thread);
    return 0;
}

void thread_yield(void)
{
    model_yield();
}

uint64_t thread_identity(void)
{
    return (uint64_t)running;
}

int64_t thread_cpu_time(uint64_t identity)
{
    return threads_cpu_time((int)identity);
}

enum thread_run_state thread_run_state(uint64_t identity)
{
    return threads_is_blocked((int)identity) ? THREAD_ASLEEP : THREAD_RUNNABLE;
}

unsigned thread_cache(void)
{
    return 0;
}

unsigned cpus_usable(void)
{
    return 2;
}

bool memory_peek(void *copy, const void *address, size_t size)
{
    (void)copy, (void)address, (void)size;
    return false;
}

void *pages_allocate(size_t size)
{
    void *pages;
    return model_memalign(&pages, PAGE, size) == 0 ? pages : nullptr;
}

/* The library then settles for a small fork stack. */
void *pages_reserve(size_t size)
{
    return size <= LARGEST_RESERVATION ? pages_allocate(size) : nullptr;
}

void pages_release(void *start, size_t size)
{
    (void)size;
    model_free(start);
}

bool pages_commit(void *start, size_t size)
{
    (void)start, (void)size;
    return true;
}

void pages_discard(void *start, size_t size)
{
    model_memset(start, 0, size);
}

size_t address_space_left(void)
{
    return SIZE_MAX;
}

size_t stack_left(void)
{
    return SIZE_MAX;
}

signal_mask signals_blocked(void)
{
    return 0;
}

void signals_block(signal_mask mask)
{
    (void)mask;
}

signal_mask signals_all(void)
{
    return UINT64_MAX;
}

void thread_join(pthread_t thread)
{
    model_join((int)thread);
}

int thread_try_join([[maybe_unused]] pthread_t thread)
{
    return -ENOSYS;
}

void thread_detach(pthread_t thread)
{
    (void)thread;
}

void thread_on_unwind(void (*body)(void *), void *arg, void (*unwound)(void))
{
    (void)unwound;
    body(arg);
}

bool thread_sleeps_on_lock(uint64_t identity)
{
    (void)identity;
    return true;
}

bool thread_children_compute(uint64_t identity)
{
    (void)identity;
    return false;
}

unsigned cpus_of_process(void)
{
    return cpus_usable();
}

unsigned cpus_of_creator(uint64_t identity)
{
    (void)identity;
    return cpus_usable();
}

void thread_join_process(void) {}

void thread_follow(uint64_t identity)
{
    (void)identity;
}

void thread_set_punctual(bool punctual)
{
    (void)punctual;
}

void thread_set_name(const char *name)
{
    (void)name;
}

void thread_pin(unsigned index)
{
    (void)index;
}

void platform_after_fork(void) {}

int model_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    (void)key;
    key_destructor = destructor;
    return 0;
}

int model_setspecific(pthread_key_t key, const void *value)
{
    (void)key;
    locals[running].key_value = value;
    return 0;
}

int model_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    (void)attributes;
    model_memset(mutex, 0, 2 * sizeof(unsigned));
    return 0;
}

int model_mutex_destroy(pthread_mutex_t *mutex)
{
    return model_mutex_init(mutex, nullptr);
}

/* A mutex's first word orders its holders, and its second says whether it is held. */
static volatile unsigned *held_flag(pthread_mutex_t *mutex)
{
    return (unsigned *)(void *)mutex + 1;
}

static int take_mutex(pthread_mutex_t *mutex)
{
    atomics_synchronize(mutex);
    *held_flag(mutex) = true;
    return 0;
}

int model_mutex_lock(pthread_mutex_t *mutex)
{
    step(SYSTEM_CALL, mutex);
    while (*held_flag(mutex))
        threads_block(mutex, FILCH_FOREVER);
    return take_mutex(mutex);
}

int model_mutex_trylock(pthread_mutex_t *mutex)
{
    step(SYSTEM_CALL, mutex);
    return *held_flag(mutex) ? EBUSY : take_mutex(mutex);
}

int model_mutex_unlock(pthread_mutex_t *mutex)
{
    step(SYSTEM_CALL, mutex);
    atomics_synchronize(mutex);
    *held_flag(mutex) = false;
    threads_wake(mutex);
    return 0;
}

void model_refuse_urcu(void)
{
    refuses_urcu = true;
}

bool urcu_is_usable(void)
{
    return !refuses_urcu;
}

void urcu_register_thread(void) {}

void urcu_after_fork(void) {}

void urcu_read_begin(void)
{
    locals[running].read_depth++;
}

void urcu_read_end(void)
{
    struct local *local = &locals[running];
    if (--local->read_depth)
        return;
    atomics_synchronize(&local->left_section);
    threads_wake(&local->left_section);
}

void urcu_synchronize(void)
{
    step(SYSTEM_CALL, nullptr);
    relacy_fence_all_threads();
    for (struct local *reader = locals; reader < locals + MAX_THREADS; reader++) {
        if (reader->read_depth)
            threads_block(&reader->left_section, FILCH_FOREVER);
        atomics_synchronize(&reader->left_section);
    }
}
