/* Chrome's trace-event format. A pool is a "process" there, and a track is a "thread".
 *
 * An event is written as chrome_event, its name in quotes, then chrome_span or chrome_instant, any
 * arguments, and chrome_end.
 */
#ifndef FILCH_OBSERVE_CHROME_H
#define FILCH_OBSERVE_CHROME_H

#include "observe/output.h"

/* Both clocks at once, by which ticks are turned into time. */
struct moment {
    uint64_t ticks;
    int64_t time;
};

struct moment moment_now(void);

/* These three flush. After the first two, a file that can seek is whole as it stands. */
void chrome_open(struct output *out);
void chrome_checkpoint(struct output *out);
void chrome_close(struct output *out);

enum { KNOWN_FUNCTIONS = 61 };

/* Writes one pool's events. Times are in ticks. */
struct chrome {
    struct output *out;
    uint64_t pool;
    double ns_per_tick;
    bool has_arguments;
    struct known_function {
        uintptr_t address;
        struct code_place place;
    } functions[KNOWN_FUNCTIONS];
};

/* `category` may be NULL. */
void chrome_event(struct chrome *chrome, const char *phase, unsigned track, const char *category);
/* Writes a function's place, in quotes. */
void chrome_function(struct chrome *chrome, uintptr_t address);
void chrome_span(struct chrome *chrome, int64_t from, int64_t until);
void chrome_instant(struct chrome *chrome, int64_t time);

/* The value must follow. */
void chrome_argument(struct chrome *chrome, const char *name);
void chrome_number_argument(struct chrome *chrome, const char *name, uint64_t number);
void chrome_time_argument(struct chrome *chrome, const char *name, int64_t ticks);
void chrome_end(struct chrome *chrome);

#endif
