/* Reclamation: knowing when no thread can still be reading something that has been unlinked.
 *
 * A reader brackets its reads with a *read section*. Whoever has unlinked an object waits for a
 * *grace period*, which ends once every section that was open at its start has closed.
 *
 * Workers use liburcu, whose sections cost no fence. All other threads are counted instead, and so
 * are workers where liburcu is absent or would hang or abort: in a forked child, with little
 * address space left, or in a sandbox that has taken membarrier away. Each thread counts on a cache
 * line of its own, as in Linux's SRCU:
 *
 *     reader                         grace period
 *     1. raise its counter           1. unlink the object
 *     2. full fence                  2. full fence
 *     3. follow links and read       3. see each counter at 0
 *     4. lower its counter
 *
 * Either the grace period sees the raised counter and waits for step 4, or the reader sees the
 * object unlinked. A line has two counters, and new readers are steered away from the one that is
 * awaited, so that a stream of them cannot hold a grace period up.
 */
#ifndef FILCH_MEMORY_RECLAIM_H
#define FILCH_MEMORY_RECLAIM_H

#include "base/atomics.h"

struct reader {
    unsigned line; /* 0 until the thread is first counted */
    bool uses_urcu, lacked_room;
};

extern INTERNAL thread_local struct reader this_reader;

/* Pass the result to read_section_end. Sections nest. */
unsigned read_section_begin(void);
/* Likewise, with no use of thread-local storage, for signal handlers. */
unsigned read_section_begin_in_handler(void);
void read_section_end(unsigned section);

/* A worker's thread calls the first whenever it wakes, and the second as it ends. */
void reclaim_enlist_thread(void);
void reclaim_release_thread(void);

/* It lasts for as long as any user of liburcu in the process stays in a section. False if there can
 * be none until the workers that still use liburcu have woken or ended. */
bool await_grace_period(void);
/* A grace period for what only read_section_begin_in_handler protects. */
void await_handler_sections(void);

void reclaim_after_fork(void);

#endif
