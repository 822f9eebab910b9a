#include "scheduler/thread.h"

#include "base/error.h"

thread_local struct thread this_thread;
thread_local filch_impl_stack *filch_impl_v1_stack;

#if !FILCH_IMPL_EXPORTS_THREAD_LOCALS
filch_impl_stack *filch_impl_v1_this_stack(void)
{
    return filch_impl_v1_stack;
}
#endif

void filch_impl_v2_interleaved(void)
{
    fatal("a task, loop or fork-join ended inside a later one on the same thread: fibers must not "
          "interleave them, nor longjmp leave one");
}

void filch_impl_v1_misuse(const char *task, const char *mistake)
{
    fatal("task %s %s", task, mistake);
}

void thread_ended_in_task(void)
{
    /* In a forked child the thread has left its pools, and may end as it likes. */
    if (this_thread.context)
        fatal("pthread_exit or pthread_cancel ended a thread inside a task, loop or fork-join");
}
