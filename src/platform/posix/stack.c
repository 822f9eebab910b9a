/* Where the calling thread's stack lies. POSIX has no call for it. */
#include "platform/posix/posix.h"

#if defined(__FreeBSD__)
#include <pthread_np.h>
#elif defined(__linux__)
#include <limits.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

static thread_local struct {
    bool known;
    uintptr_t lowest;
    size_t size;
} stack;

#ifdef __APPLE__

static void ask_for_stack(void)
{
    stack.size = pthread_get_stacksize_np(pthread_self());
    stack.lowest = (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - stack.size;
}

#else

static bool read_own_attributes(pthread_attr_t *attributes)
{
#ifdef __FreeBSD__
    return pthread_attr_init(attributes) == 0 &&
           pthread_attr_get_np(pthread_self(), attributes) == 0;
#else
    return pthread_getattr_np(pthread_self(), attributes) == 0;
#endif
}

/* musl gives only as much of the main thread's stack as has been used so far. */
static void allow_for_growth(void)
{
#if defined(__linux__) && !defined(__GLIBC__)
    struct rlimit limit;
    uintptr_t top = stack.lowest + stack.size;
    /* The arguments and the environment lie above, and count against the limit too. */
    uintptr_t origin = getauxval(AT_EXECFN) + PATH_MAX;
    if (syscall(SYS_gettid) != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0 || origin < top)
        return;
    size_t most = limit.rlim_cur < 1U << 30 ? (size_t)limit.rlim_cur : 1U << 30;
    if (origin - most < stack.lowest) {
        stack.lowest = origin - most;
        stack.size = top - stack.lowest;
    }
#endif
}

static void ask_for_stack(void)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    pthread_attr_t attributes;
    void *lowest;
    if (!read_own_attributes(&attributes))
        return;
    if (pthread_attr_getstack(&attributes, &lowest, &stack.size) == 0) {
        stack.lowest = (uintptr_t)lowest;
        allow_for_growth();
    }
    pthread_attr_destroy(&attributes);
}

#endif

/* glibc's answer costs a malloc. It puts a thread's descriptor at the top of its stack, and the
 * thread-local variables between that and the first frame. */
void stack_note_own(size_t size)
{
#ifdef __GLIBC__
    enum { SLACK = 8192 }; /* for the descriptor's own size, and alignment */
    uintptr_t descriptor = (uintptr_t)pthread_self(), frame = (uintptr_t)__builtin_frame_address(0);
    if (descriptor > frame && descriptor - frame < size - SLACK) {
        stack.lowest = descriptor + SLACK - size;
        stack.size = size - SLACK;
        stack.known = true;
    }
#else
    (void)size;
#endif
}

size_t stack_left(void)
{
    if (!stack.known) {
        ask_for_stack();
        stack.known = true;
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - stack.lowest;
    return left < stack.size ? left : SIZE_MAX;
}
