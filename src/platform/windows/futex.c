/* Time, and sleeping on a word.
 *
 * WaitOnAddress is a futex whose timeouts end only on the system's tick, every 15.6 ms. A sleep
 * that must end sharply takes an alarm instead, and waits for that alarm's event or its
 * high-resolution timer. No wake-up is lost:
 *
 *   sleeper: 1. writes the word's address in its alarm   2. reads the word     3. waits
 *   waker:   1. writes the word                          2. reads the alarms   3. sets the event
 *
 * Each has a full fence between steps 1 and 2, so one of them sees the other's write. An event that
 * is set too late ends the alarm's next sleep for no reason, which futex_wait allows.
 */
#include "platform/windows/windows.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

enum { ALARMS = 256, TICK = 16 * MILLISECOND };

/* Their handles last as long as the process. */
static struct alarm {
    _Atomic(bool) taken;
    _Atomic(void *) word;
    HANDLE event, timer;
} alarms[ALARMS];
static _Atomic(unsigned) alarms_used;

static thread_local bool is_punctual;

int64_t clock_now(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    if (rate.QuadPart == SECOND / 100) /* as it nearly always is; this saves two divisions */
        return count.QuadPart * 100;
    return count.QuadPart / rate.QuadPart * SECOND +
           count.QuadPart % rate.QuadPart * SECOND / rate.QuadPart;
}

void thread_set_punctual(bool punctual)
{
    is_punctual = punctual;
}

static struct alarm *take_alarm(void)
{
    for (unsigned i = 0; i < ALARMS; i++) {
        if (atomic_exchange_explicit(&alarms[i].taken, true, memory_order_acquire))
            continue;
        unsigned used = atomic_load_explicit(&alarms_used, memory_order_relaxed);
        while (used <= i &&
               !atomic_compare_exchange_weak_explicit(&alarms_used, &used, i + 1,
                                                      memory_order_relaxed, memory_order_relaxed))
            continue;
        return &alarms[i];
    }
    return nullptr;
}

static bool set_timer(struct alarm *alarm, int64_t timeout)
{
    if (!alarm->event)
        alarm->event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    if (!alarm->timer)
        alarm->timer = CreateWaitableTimerExW(
            nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    /* A negative time is relative, in units of 100 ns. */
    LARGE_INTEGER due = {.QuadPart = -(timeout / 100 + 1)};
    return alarm->event && alarm->timer &&
           SetWaitableTimer(alarm->timer, &due, 0, nullptr, nullptr, FALSE);
}

/* False, without sleeping, if no alarm is to be had. */
static bool sleep_sharply(_Atomic(uint32_t) *word, uint32_t expected, int64_t timeout)
{
    struct alarm *alarm = take_alarm();
    if (!alarm)
        return false;
    bool is_set = set_timer(alarm, timeout);
    if (is_set) {
        /* Publishes the event; pairs with the acquire in futex_wake. */
        atomic_store_explicit(&alarm->word, (void *)word, memory_order_release);
        atomic_thread_fence(memory_order_seq_cst);
        if (atomic_load_explicit(word, memory_order_relaxed) == expected)
            WaitForMultipleObjects(2, (HANDLE[]){alarm->event, alarm->timer}, FALSE, INFINITE);
        atomic_store_explicit(&alarm->word, nullptr, memory_order_relaxed);
    }
    /* Publishes the handles; pairs with the acquire in take_alarm. */
    atomic_store_explicit(&alarm->taken, false, memory_order_release);
    return is_set;
}

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    if (deadline == FILCH_FOREVER) {
        WaitOnAddress((void *)word, &expected, sizeof expected, INFINITE);
        return true;
    }
    int64_t timeout = time_min(deadline - clock_now(), INT64_C(86400) * SECOND);
    if (timeout <= 0)
        return atomic_load_explicit(word, memory_order_relaxed) != expected;
    if (!((is_punctual || timeout < TICK) && sleep_sharply(word, expected, timeout)))
        WaitOnAddress((void *)word, &expected, sizeof expected, (DWORD)(timeout / MILLISECOND + 1));
    return clock_now() < deadline;
}

void futex_wake(_Atomic(uint32_t) *word)
{
    atomic_thread_fence(memory_order_seq_cst);
    WakeByAddressAll((void *)word);
    unsigned used = atomic_load_explicit(&alarms_used, memory_order_relaxed);
    for (unsigned i = 0; i < used; i++)
        if (atomic_load_explicit(&alarms[i].word, memory_order_acquire) == (void *)word)
            SetEvent(alarms[i].event);
}
