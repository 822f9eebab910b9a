/* The monitor: finds threads that block without saying so, and takes their slots away.
 *
 * It looks only while work waits, no slot is free and a stand-in could be added. A thread is
 * blocked if its CPU clock has not moved for a while and the kernel says that it sleeps. The clock
 * alone would mistake a descheduled thread for a blocked one, and the state alone a contended
 * mutex.
 *
 * The clock of a thread that polls between sleeps, or that signals keep waking, never stands still.
 * So after a long *lull*, in which nearly every poll finds that the holders of slots have together
 * used little CPU, each one that sleeps counts as blocked. Threads that contend for a mutex make no
 * lull, since one of them has it, and nor do threads that are known to starve.
 */
#ifndef FILCH_POOL_MONITOR_H
#define FILCH_POOL_MONITOR_H

#include <filch/base.h>

struct monitor {
    bool watching;
    int64_t interval;
    int64_t polled_at;
    int64_t lull;       /* how long it has lasted */
    int64_t stalled_at; /* when it last took a slot away */
};

/* Returns when to call again, at the latest. */
int64_t monitor_service(filch_pool *pool, int64_t now);

#endif
