/* Failing what the library asks of the system, and counting what it holds.
 *
 * The linker sends the library's calls here (--wrap), so the library's objects are the ones that
 * ship. A shared library is out of reach, and sees no faults.
 */
#ifndef TORTURE_FAULTS_H
#define TORTURE_FAULTS_H

#include <filch.h>
#include <pthread.h>

enum fault {
    FAULT_ALLOCATION,
    FAULT_MAPPING,
    FAULT_THREAD,
    FAULT_BARRIER,
    FAULT_WAKEUP, /* a sleep ends for no reason */
    FAULTS
};

/* Of the calls from the `first` on, counted from 0, the next `count` each fail one time in `odds`.
 * All zero means no faults. */
struct fault_plan {
    long first, count;
    unsigned odds;
};

void faults_plan(enum fault fault, struct fault_plan plan);
/* Since the fault was last planned. */
long faults_struck(enum fault fault);

/* Counts its blocks, and fills them with rubbish. */
extern const filch_allocator counting_allocator;

/* Bytes from that allocator, mapped bytes and unjoined threads. */
struct holdings {
    long allocated, mapped, threads;
};

struct holdings faults_holdings(void);

/* For the torture's own threads, which are spared. */
pthread_t start_own_thread(void *(*run)(void *), void *arg);

#endif
