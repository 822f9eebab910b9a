/* Starting and ending threads. Windows has neither signal masks nor fork(). */
#include <process.h>
#include <stdlib.h>

#include "platform/windows/windows.h"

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
    return 0;
}

void platform_after_fork(void) {}

struct launch {
    void *(*run)(void *);
    void *arg;
};

static unsigned __stdcall run_own_thread(void *allocated)
{
    struct launch launch = *(struct launch *)allocated;
    free(allocated);
    launch.run(launch.arg);
    /* It runs the keys' destructors now. After a return they would run under the loader's lock,
     * where a slow one keeps every other thread from starting. */
    pthread_exit(nullptr);
    return 0;
}

/* pthread_create would commit the whole stack, which Windows charges for at once. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg)
{
    KEEP_ERRNO;
    struct launch *launch = stack_size <= UINT_MAX ? malloc(sizeof *launch) : nullptr;
    if (!launch)
        return -EAGAIN;
    *launch = (struct launch){run, arg};
    uintptr_t handle =
        _beginthreadex(nullptr, (unsigned)stack_size, run_own_thread, launch,
                       STACK_SIZE_PARAM_IS_A_RESERVATION | CREATE_SUSPENDED, nullptr);
    if (!handle) {
        free(launch);
        return -EAGAIN;
    }
    *thread = (pthread_t)handle;
    threads_pass_mask((HANDLE)handle);
    ResumeThread((HANDLE)handle);
    return 0;
}

void thread_join(pthread_t thread)
{
    WaitForSingleObject((HANDLE)thread, INFINITE);
    thread_detach(thread);
}

int thread_try_join(pthread_t thread)
{
    if (WaitForSingleObject((HANDLE)thread, 0) != WAIT_OBJECT_0)
        return -EBUSY;
    thread_detach(thread);
    return 0;
}

void thread_detach(pthread_t thread)
{
    CloseHandle((HANDLE)thread);
}

/* A key's destructor sees ExitThread as well as pthread_exit, and neither unwinds the stack. */
static pthread_key_t unwinding_key;
static bool has_unwinding_key;

static void call_unwound(void *unwound)
{
    if (unwound) /* mingw-w64 calls this even for a value that was set back to NULL */
        ((void (*)(void))(uintptr_t)unwound)();
}

/* Threads and key destructors must outlive FreeLibrary, so the library stays loaded. */
__attribute__((constructor(101))) static void settle_in(void)
{
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const void *)&unwinding_key, &(HMODULE){nullptr});
    has_unwinding_key = pthread_key_create(&unwinding_key, call_unwound) == 0;
}

void thread_on_unwind(void (*body)(void *), void *arg, void (*unwound)(void))
{
    if (!has_unwinding_key) {
        body(arg);
        return;
    }
    void *outer = pthread_getspecific(unwinding_key);
    pthread_setspecific(unwinding_key, (void *)(uintptr_t)unwound);
    body(arg);
    pthread_setspecific(unwinding_key, outer);
}

size_t stack_left(void)
{
    /* The guard pages, and what the system keeps for reporting an overflow. */
    enum { UNUSABLE = 32 * 1024 };
    ULONG_PTR lowest, highest;
    GetCurrentThreadStackLimits(&lowest, &highest);
    size_t left = (uintptr_t)__builtin_frame_address(0) - lowest;
    if (left >= highest - lowest)
        return SIZE_MAX;
    return left > UNUSABLE ? left - UNUSABLE : 0;
}

void thread_set_name(const char *name)
{
    typedef HRESULT WINAPI describer(HANDLE, const wchar_t *);
    describer *describe = (describer *)system_function(L"kernelbase.dll", "SetThreadDescription");
    wchar_t wide[64];
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, ARRAYSIZE(wide)))
        describe(GetCurrentThread(), wide);
}

void thread_yield(void)
{
    SwitchToThread();
}
