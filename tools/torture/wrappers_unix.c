#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#ifdef __linux__
#include <linux/futex.h>
#endif

#include "report.h"
#include "wrappers.h"

WRAPPER(int, posix_memalign, (void **block, size_t alignment, size_t size))
{
    return strikes(FAULT_ALLOCATION) ? ENOMEM : __real_posix_memalign(block, alignment, size);
}

WRAPPER(void *, mmap, (void *at, size_t size, int protection, int flags, int file, off_t offset))
{
    if (strikes(FAULT_MAPPING)) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    void *start = __real_mmap(at, size, protection, flags, file, offset);
    if (start != MAP_FAILED && !(flags & MAP_FIXED))
        tally_add(&bytes_mapped, (long)size);
    return start;
}

WRAPPER(int, munmap, (void *start, size_t size))
{
    tally_add(&bytes_mapped, -(long)size);
    return __real_munmap(start, size);
}

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *arg))
{
    int error =
        strikes(FAULT_THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, run, arg);
    tally_add(&threads_unjoined, !error);
    return error;
}

WRAPPER(int, pthread_join, (pthread_t thread, void **result))
{
    tally_add(&threads_unjoined, -1);
    return __real_pthread_join(thread, result);
}

WRAPPER(int, pthread_tryjoin_np, (pthread_t thread, void **result))
{
    int error = __real_pthread_tryjoin_np(thread, result);
    tally_add(&threads_unjoined, -!error);
    return error;
}

WRAPPER(int, pthread_detach, (pthread_t thread))
{
    tally_add(&threads_unjoined, -1);
    return __real_pthread_detach(thread);
}

pthread_t start_own_thread(void *(*run)(void *), void *arg)
{
    pthread_t thread;
    CHECK(__real_pthread_create(&thread, nullptr, run, arg) == 0);
    tally_add(&threads_unjoined, 1);
    return thread;
}

/* How the plain POSIX back end sleeps. */
WRAPPER(int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex))
{
    return strikes(FAULT_WAKEUP) ? 0 : __real_pthread_cond_wait(condition, mutex);
}

#ifdef __linux__
WRAPPER(long, syscall, (long number, ...))
{
    long args[6] = {};
    int count = number == SYS_futex ? 6 : number == SYS_gettid ? 0 : 3;
    va_list list;
    va_start(list, number);
    for (int i = 0; i < count; i++)
        args[i] = va_arg(list, long);
    va_end(list);

    if (number == SYS_membarrier && strikes(FAULT_BARRIER)) {
        errno = ENOMEM;
        return -1;
    }
    if (number == SYS_futex && (int)args[1] == FUTEX_WAIT_BITSET_PRIVATE && strikes(FAULT_WAKEUP)) {
        errno = EINTR;
        return -(faults_struck(FAULT_WAKEUP) % 2);
    }
    return __real_syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
#endif
