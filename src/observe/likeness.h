/* Likeness: what a dump can say about a task that it does not own.
 *
 * The task may end at any moment, and its record and name be freed. So they are only ever copied
 * with memory_peek, which cannot fault, and whoever asks must check afterwards that the task is
 * still there; if it is not, the likeness may be nonsense.
 */
#ifndef FILCH_OBSERVE_LIKENESS_H
#define FILCH_OBSERVE_LIKENESS_H

#include "observe/output.h"
#include "scheduler/registry.h"
#include "task/stopping.h"

enum { LIKENESS_NAME_SIZE = 96 };

/* Zeroed, it is a task that could not be read. */
struct likeness {
    uintptr_t function;
    const void *future; /* the handle, if the task has one */
    const void *group;
    enum priority rank;
    bool is_algorithm; /* no task, only a frame for a loop's group */
    char name[LIKENESS_NAME_SIZE];
};

struct likeness likeness_of_job(const struct task *job, bool with_name);

/* Like `"resize" at program+0x1a40, group 0x55d0c8`. */
void put_likeness(struct output *out, const struct likeness *likeness);
void put_function(struct output *out, uintptr_t function);

#endif
