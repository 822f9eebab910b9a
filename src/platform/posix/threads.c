/* Starting threads, and what is known of them. */
#include <limits.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "platform/posix/posix.h"

/* What a new thread is told. It is not on the heap, since free() too makes a malloc arena. */
static struct launch {
    _Atomic(bool) taken;
    void *(*run)(void *);
    void *arg;
    size_t stack_size;
} launches[256];

/* The running threads that thread_start made. Each entry is on its thread's stack. */
static struct own_thread {
    struct own_thread *next, *previous;
    unsigned system_id;
} own_threads = {&own_threads, &own_threads, 0};
static pthread_mutex_t own_threads_mutex = PTHREAD_MUTEX_INITIALIZER;

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

void thread_yield(void)
{
    sched_yield();
}

static void enlist(struct own_thread *self)
{
    self->system_id = thread_system_id(thread_identity());
    pthread_mutex_lock(&own_threads_mutex);
    self->next = own_threads.next;
    self->previous = &own_threads;
    self->next->previous = self->previous->next = self;
    pthread_mutex_unlock(&own_threads_mutex);
}

static void delist(void *entry)
{
    struct own_thread *self = entry;
    pthread_mutex_lock(&own_threads_mutex);
    self->next->previous = self->previous;
    self->previous->next = self->next;
    pthread_mutex_unlock(&own_threads_mutex);
}

bool thread_is_ours(unsigned system_id)
{
    pthread_mutex_lock(&own_threads_mutex);
    struct own_thread *thread = own_threads.next;
    while (thread != &own_threads && thread->system_id != system_id)
        thread = thread->next;
    pthread_mutex_unlock(&own_threads_mutex);
    return thread != &own_threads;
}

static thread_local struct own_thread *own_entry;

void threads_after_fork(void)
{
    pthread_mutex_init(&own_threads_mutex, nullptr);
    own_threads.next = own_threads.previous = &own_threads;
    /* The thread that forked is the child's main thread, whoever made it. */
    if (own_entry)
        own_entry->next = own_entry->previous = own_entry;
    for (size_t i = 0; i < sizeof launches / sizeof launches[0]; i++)
        atomic_store_explicit(&launches[i].taken, false, memory_order_relaxed);
}

static struct launch *take_launch(void)
{
    for (;; thread_yield())
        for (size_t i = 0; i < sizeof launches / sizeof launches[0]; i++)
            if (!atomic_exchange_explicit(&launches[i].taken, true, memory_order_acquire))
                return &launches[i];
}

static void return_launch(struct launch *launch)
{
    /* Orders the reads of its fields before their reuse; pairs with the acquire in take_launch. */
    atomic_store_explicit(&launch->taken, false, memory_order_release);
}

static void *run_own_thread(void *taken)
{
    struct launch *launch = taken;
    void *(*run)(void *) = launch->run;
    void *arg = launch->arg, *result;
    stack_note_own(launch->stack_size);
    return_launch(launch);

    struct own_thread self;
    enlist(own_entry = &self);
    pthread_cleanup_push(delist, &self);
    result = run(arg);
    pthread_cleanup_pop(true);
    own_entry = nullptr;
    return result;
}

int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg)
{
    KEEP_ERRNO;
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return -error;
    /* It is 128 KiB on 64-bit Arm. */
    if (stack_size < (size_t)PTHREAD_STACK_MIN)
        stack_size = (size_t)PTHREAD_STACK_MIN;
    /* macOS takes only whole pages. */
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (stack_size <= SIZE_MAX - page)
        stack_size = (stack_size + page - 1) / page * page;
    error = pthread_attr_setstacksize(&attributes, stack_size);
    if (!error) {
        struct launch *launch = take_launch();
        launch->run = run;
        launch->arg = arg;
        launch->stack_size = stack_size;
        sigset_t blocked, previous;
        signals_fill(&blocked);
        pthread_sigmask(SIG_SETMASK, &blocked, &previous);
        error = pthread_create(thread, &attributes, run_own_thread, launch);
        pthread_sigmask(SIG_SETMASK, &previous, nullptr);
        if (error)
            return_launch(launch);
    }
    pthread_attr_destroy(&attributes);
    return -error;
}

void thread_join(pthread_t thread)
{
    DEFER_CANCELLATION;
    pthread_join(thread, nullptr);
}

int thread_try_join([[maybe_unused]] pthread_t thread)
{
#ifdef __linux__
    return -pthread_tryjoin_np(thread, nullptr);
#else
    return -ENOSYS;
#endif
}

void thread_detach(pthread_t thread)
{
    pthread_detach(thread);
}

static void call_unwound(void *unwound)
{
    (*(void (**)(void))unwound)();
}

void thread_on_unwind(void (*body)(void *), void *arg, void (*unwound)(void))
{
    pthread_cleanup_push(call_unwound, &unwound);
    body(arg);
    pthread_cleanup_pop(false);
}
