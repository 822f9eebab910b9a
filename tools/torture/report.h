/* Ending the run when a check fails or nothing moves, with what it takes to find out why. */
#ifndef TORTURE_REPORT_H
#define TORTURE_REPORT_H

#include <filch.h>

#define CHECK(claim) ((claim) ? (void)0 : fail("%s:%d: %s", __FILE__, __LINE__, #claim))

/* Prints the message, the round's seed and plan and the state of the listed pools, and aborts. */
[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char *format, ...);

enum { MOST_POOLS = 3 };

/* NULL takes the pool at `index` off the list. */
void report_list_pool(unsigned index, filch_pool *pool);

/* Fails if no round begins for so long. */
void watchdog_start(unsigned seconds);
void watchdog_note_round(void);
void watchdog_stop(void);

#endif
