/* What another thread is doing. An identity is the thread's id. */
#include "platform/windows/windows.h"

#include <winternl.h>

uint64_t thread_identity(void)
{
    return GetCurrentThreadId();
}

unsigned thread_system_id(uint64_t identity)
{
    return (unsigned)identity;
}

HANDLE thread_open(uint64_t identity, DWORD access)
{
    HANDLE thread =
        OpenThread(access | THREAD_QUERY_INFORMATION | SYNCHRONIZE, FALSE, (DWORD)identity);
    /* The id may have passed to another process. */
    if (thread && (GetProcessIdOfThread(thread) != GetCurrentProcessId() ||
                   WaitForSingleObject(thread, 0) != WAIT_TIMEOUT)) {
        CloseHandle(thread);
        return nullptr;
    }
    return thread;
}

static int64_t nanoseconds_in(FILETIME time)
{
    return ((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

/* It advances only on the system's tick. */
int64_t thread_cpu_time(uint64_t identity)
{
    HANDLE thread = thread_open(identity, 0);
    if (!thread)
        return -1;
    FILETIME created, ended, kernel, user;
    bool known = GetThreadTimes(thread, &created, &ended, &kernel, &user);
    CloseHandle(thread);
    return known ? nanoseconds_in(kernel) + nanoseconds_in(user) : -1;
}

/* Windows 10 answers this, and Wine does not. */
static enum thread_run_state ask_kernel(HANDLE thread)
{
    enum { THREAD_SYSTEM_INFORMATION = 40, WAITING = 5 };
    SYSTEM_THREAD_INFORMATION information;
    if (!NT_SUCCESS(NtQueryInformationThread(thread, (THREADINFOCLASS)THREAD_SYSTEM_INFORMATION,
                                             &information, sizeof information, nullptr)))
        return THREAD_STATE_UNKNOWN;
    return information.ThreadState == WAITING ? THREAD_ASLEEP : THREAD_RUNNABLE;
}

#ifdef __x86_64__

/* Of a thread that is held, so that its code stays mapped. */
static bool follows_system_call(uintptr_t address)
{
    const unsigned char *code = (const void *)address;
    return address % 4096 >= 2 && code[-2] == 0x0F && code[-1] == 0x05;
}

static bool is_in_stub(uintptr_t address, const char *call)
{
    enum { STUB_SIZE = 32 };
    return address - (uintptr_t)system_function(L"ntdll.dll", call) < STUB_SIZE;
}

/* A thread that is inside a system call is taken to be asleep, unless it yields or reads the clock.
 * It is held only while its registers are read, which takes no lock that it could have. */
static enum thread_run_state sample(HANDLE thread)
{
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    if (SuspendThread(thread) == (DWORD)-1)
        return THREAD_STATE_UNKNOWN;
    bool known = GetThreadContext(thread, &context);
    bool in_call = known && follows_system_call(context.Rip);
    ResumeThread(thread);
    if (!known)
        return THREAD_STATE_UNKNOWN;
    bool spins = is_in_stub(context.Rip, "NtYieldExecution") ||
                 is_in_stub(context.Rip, "NtQueryPerformanceCounter");
    return in_call && !spins ? THREAD_ASLEEP : THREAD_RUNNABLE;
}

#else

static enum thread_run_state sample(HANDLE thread)
{
    (void)thread;
    return THREAD_STATE_UNKNOWN;
}

#endif

enum thread_run_state thread_run_state(uint64_t identity)
{
    if (identity == thread_identity())
        return THREAD_RUNNABLE;
    HANDLE thread = thread_open(identity, THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT);
    if (!thread)
        return THREAD_STATE_UNKNOWN;
    enum thread_run_state state = ask_kernel(thread);
    if (state == THREAD_STATE_UNKNOWN)
        state = sample(thread);
    CloseHandle(thread);
    return state;
}

bool thread_sleeps_on_lock(uint64_t identity)
{
    (void)identity;
    return true;
}

/* A child process belongs to no one thread. */
bool thread_children_compute(uint64_t identity)
{
    (void)identity;
    return false;
}
