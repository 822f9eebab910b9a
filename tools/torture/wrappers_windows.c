/* Windows' own calls do not say how much they unmap, so these wrap the platform layer. */
#include "report.h"
#include "wrappers.h"

/* A DLL's function is called through a pointer of this name. */
extern void *(*__real___imp__aligned_malloc)(size_t size, size_t alignment);

static void *allocate_unless_struck(size_t size, size_t alignment)
{
    return strikes(FAULT_ALLOCATION) ? nullptr : __real___imp__aligned_malloc(size, alignment);
}

void *(*__wrap___imp__aligned_malloc)(size_t, size_t) = allocate_unless_struck;

static void *map(void *(*real)(size_t), size_t size)
{
    void *start = strikes(FAULT_MAPPING) ? nullptr : real(size);
    if (start)
        tally_add(&bytes_mapped, (long)size);
    return start;
}

WRAPPER(void *, pages_allocate, (size_t size))
{
    return map(__real_pages_allocate, size);
}

WRAPPER(void *, pages_reserve, (size_t size))
{
    return map(__real_pages_reserve, size);
}

WRAPPER(bool, pages_commit, (void *start, size_t size))
{
    return !strikes(FAULT_MAPPING) && __real_pages_commit(start, size);
}

WRAPPER(void, pages_release, (void *start, size_t size))
{
    tally_add(&bytes_mapped, -(long)size);
    __real_pages_release(start, size);
}

WRAPPER(int, thread_start, (pthread_t * thread, size_t stack_size, void *(*run)(void *), void *arg))
{
    int error = strikes(FAULT_THREAD) ? -EAGAIN : __real_thread_start(thread, stack_size, run, arg);
    tally_add(&threads_unjoined, !error);
    return error;
}

WRAPPER(void, thread_join, (pthread_t thread))
{
    tally_add(&threads_unjoined, -1);
    __real_thread_join(thread);
}

WRAPPER(int, thread_try_join, (pthread_t thread))
{
    int error = __real_thread_try_join(thread);
    tally_add(&threads_unjoined, -!error);
    return error;
}

WRAPPER(void, thread_detach, (pthread_t thread))
{
    tally_add(&threads_unjoined, -1);
    __real_thread_detach(thread);
}

pthread_t start_own_thread(void *(*run)(void *), void *arg)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, run, arg) == 0);
    return thread;
}

WRAPPER(bool, barrier_prepare, (void))
{
    return !strikes(FAULT_BARRIER) && __real_barrier_prepare();
}

WRAPPER(bool, barrier_all_threads, (void))
{
    return !strikes(FAULT_BARRIER) && __real_barrier_all_threads();
}

WRAPPER(bool, futex_wait, (_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline))
{
    return strikes(FAULT_WAKEUP) || __real_futex_wait(word, expected, deadline);
}
