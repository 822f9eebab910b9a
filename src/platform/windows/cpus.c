/* Which CPUs threads may use. A mask covers one processor group, of at most 64 CPUs. */
#include "platform/windows/windows.h"

/* Both are 0 if the mask is unknown. The process's is 0 too if its threads span groups. */
static KAFFINITY mask_of(HANDLE thread)
{
    GROUP_AFFINITY affinity;
    return GetThreadGroupAffinity(thread, &affinity) ? affinity.Mask : 0;
}

static KAFFINITY mask_of_process(void)
{
    DWORD_PTR process, system;
    return GetProcessAffinityMask(GetCurrentProcess(), &process, &system) ? process : 0;
}

/* A thread that may use all of its group is unconfined, and Windows 11 runs it in any group. */
static unsigned count_of(KAFFINITY mask)
{
    PROCESSOR_NUMBER here;
    GetCurrentProcessorNumberEx(&here);
    unsigned count = (unsigned)__builtin_popcountll(mask);
    if (!count || count == GetActiveProcessorCount(here.Group))
        count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count ? count : 1;
}

/* Setting a mask ties a thread to one group, so it is done only where it changes something. */
static void set_mask(HANDLE thread, KAFFINITY mask)
{
    if (mask && mask != mask_of(thread))
        SetThreadAffinityMask(thread, mask);
}

void threads_pass_mask(HANDLE thread)
{
    set_mask(thread, mask_of(GetCurrentThread()));
}

unsigned cpus_usable(void)
{
    return count_of(mask_of(GetCurrentThread()));
}

unsigned cpus_of_process(void)
{
    return count_of(mask_of_process());
}

/* No thread inherits a priority, so there is none to undo. */
void thread_join_process(void)
{
    set_mask(GetCurrentThread(), mask_of_process());
}

static KAFFINITY mask_if_alive(uint64_t identity)
{
    HANDLE thread = thread_open(identity, 0);
    if (!thread)
        return 0;
    KAFFINITY mask = mask_of(thread);
    CloseHandle(thread);
    return mask;
}

unsigned cpus_of_creator(uint64_t identity)
{
    KAFFINITY mask = mask_if_alive(identity);
    return mask ? count_of(mask) : 0;
}

void thread_follow(uint64_t identity)
{
    set_mask(GetCurrentThread(), mask_if_alive(identity));
}

void thread_pin(unsigned index)
{
    KAFFINITY mask = mask_of(GetCurrentThread());
    if (!mask)
        return;
    for (index %= (unsigned)__builtin_popcountll(mask); index > 0; index--)
        mask &= mask - 1;
    set_mask(GetCurrentThread(), mask & ~(mask - 1));
}

unsigned thread_cache(void)
{
    return 0;
}
