/* Signal masks, and the stack of a signal handler. */
#include "platform/platform.h"

#include "support/test.h"

#include <signal.h>

static bool is_blocked(int signal)
{
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, nullptr, &set);
    return sigismember(&set, signal);
}

static void *wear_mask(void *mask)
{
    REQUIRE(signals_blocked() == signals_all());
    REQUIRE(is_blocked(SIGTERM) && !is_blocked(SIGSEGV));
    signals_block(*(signal_mask *)mask);
    REQUIRE(is_blocked(SIGUSR1) && is_blocked(SIGRTMIN + 3) && !is_blocked(SIGTERM));
    signals_block(0);
    REQUIRE(!is_blocked(SIGUSR1));
    return nullptr;
}

TEST(signal_mask_passes_between_threads)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGRTMIN + 3);
    pthread_sigmask(SIG_SETMASK, &set, nullptr);
    signal_mask mask = signals_blocked();
    pthread_t thread;
    REQUIRE_OK(thread_start(&thread, 2 << 20, wear_mask, &mask));
    thread_join(thread);
    REQUIRE(signals_blocked() == mask);
}

#if !UNDER_TSAN /* it runs handlers later, on the usual stack */
static volatile size_t left_in_handler;

static void note_stack_left(int signal)
{
    (void)signal;
    left_in_handler = stack_left();
}

TEST(another_stack_has_no_known_end)
{
    static char other[1 << 17];
    REQUIRE(stack_left() != SIZE_MAX);
    stack_t before;
    REQUIRE_OK(sigaltstack(&(stack_t){.ss_sp = other, .ss_size = sizeof other}, &before));
    struct sigaction action = {.sa_handler = note_stack_left, .sa_flags = SA_ONSTACK};
    REQUIRE_OK(sigaction(SIGUSR1, &action, nullptr));
    raise(SIGUSR1);
    REQUIRE(left_in_handler == SIZE_MAX);
    REQUIRE_OK(sigaltstack(&before, nullptr));
}
#endif
