/* Keeps the library's own calls into the system from changing errno or acting on pthread_cancel. */
#ifndef FILCH_PLATFORM_UNDISTURBED_H
#define FILCH_PLATFORM_UNDISTURBED_H

#include <errno.h>
#include <pthread.h>

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

static inline int disable_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, &(int){0});
}

/* Each holds until the end of the enclosing block. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno
#define DEFER_CANCELLATION                                                                         \
    __attribute__((cleanup(restore_cancellation), unused)) const int kept_cancel_state =           \
        disable_cancellation()

#endif
