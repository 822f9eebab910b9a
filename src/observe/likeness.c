#include "observe/likeness.h"

enum { SMALLEST_PAGE = 4096 };

/* The name may end just before an unmapped page, so no copy crosses into the next. */
static void peek_name(char *copy, const char *name)
{
    size_t first = SMALLEST_PAGE - (uintptr_t)name % SMALLEST_PAGE;
    first = first < LIKENESS_NAME_SIZE ? first : LIKENESS_NAME_SIZE;
    if (memory_peek(copy, name, first) && first < LIKENESS_NAME_SIZE && !memchr(copy, 0, first))
        memory_peek(copy + first, name + first, LIKENESS_NAME_SIZE - first);
}

struct likeness likeness_of_job(const struct task *job, bool with_name)
{
    struct likeness likeness = {};
    struct task task;
    if (!job || !memory_peek(&task, job, sizeof task))
        return likeness;
    memory_peek(&likeness.function, (const void *)((uintptr_t)job + task_shown_offset(&task)),
                sizeof likeness.function);
    likeness.future = task_is_future(&task) ? job : nullptr;
    likeness.group = task.group;
    likeness.rank = (enum priority)task.priority;
    struct task_extras extras;
    if (with_name && (task.traits & TASK_HAS_EXTRAS) &&
        memory_peek(&extras, (const void *)((uintptr_t)job + task.size), sizeof extras) &&
        extras.name)
        peek_name(likeness.name, extras.name);
    return likeness;
}

void put_function(struct output *out, uintptr_t function)
{
    struct code_place place = code_locate_in_program(function);
    put_code(out, &place);
}

void put_likeness(struct output *out, const struct likeness *likeness)
{
    if (likeness->name[0]) {
        put_quoted(out, likeness->name, sizeof likeness->name);
        put(out, " at ");
    }
    if (likeness->function)
        put_function(out, likeness->function);
    else
        put(out, "(unreadable)");
    if (likeness->future) {
        put(out, ", future ");
        put_hex(out, (uintptr_t)likeness->future);
    }
    if (likeness->group) {
        put(out, ", group ");
        put_hex(out, (uintptr_t)likeness->group);
    }
    if (likeness->rank != PRIORITY_NORMAL)
        put(out, likeness->rank == PRIORITY_HIGH ? ", high priority" : ", low priority");
}
