/* A signal_mask is the first word of a sigset_t. */
#include <signal.h>
#include <string.h>

#include "platform/posix/posix.h"

enum {
    MASK_SIZE = sizeof(sigset_t) < sizeof(signal_mask) ? sizeof(sigset_t) : sizeof(signal_mask)
};

static signal_mask mask_of(const sigset_t *set)
{
    signal_mask mask = 0;
    memcpy(&mask, set, MASK_SIZE);
    return mask;
}

signal_mask signals_blocked(void)
{
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, nullptr, &set);
    return mask_of(&set);
}

void signals_block(signal_mask mask)
{
    sigset_t set;
#ifdef __linux__
    sigemptyset(&set);
#else
    pthread_sigmask(SIG_BLOCK, nullptr, &set); /* signals above 64 stay as they are */
#endif
    memcpy(&set, &mask, MASK_SIZE);
    pthread_sigmask(SIG_SETMASK, &set, nullptr);
}

void signals_fill(sigset_t *set)
{
    /* A task's own faults must still reach the program's handlers. The last two cannot be blocked.
     */
    static const int spared[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGTRAP,
                                 SIGSYS,  SIGABRT, SIGKILL, SIGSTOP};
    sigfillset(set);
    for (size_t i = 0; i < sizeof spared / sizeof spared[0]; i++)
        sigdelset(set, spared[i]);
}

signal_mask signals_all(void)
{
    static _Atomic(signal_mask) known;
    signal_mask all = atomic_load_explicit(&known, memory_order_relaxed);
    if (!all) {
        sigset_t set;
        signals_fill(&set);
        all = mask_of(&set);
        atomic_store_explicit(&known, all, memory_order_relaxed);
    }
    return all;
}
