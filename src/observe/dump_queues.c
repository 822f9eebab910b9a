/* Tasks in a dump: one by one, and those that are queued, with like ones counted together. */
#include "observe/dump.h"

enum { MOST_KINDS = 20, MOST_EXAMINED = 10000 };

void put_function(struct output *out, uintptr_t function)
{
    struct code_place place = code_locate_in_program(function);
    put_code(out, &place);
}

void put_task(struct output *out, const struct task_snapshot *task)
{
    if (task->name[0]) {
        put_quoted(out, task->name, sizeof task->name);
        put(out, task->function ? " at " : "");
    }
    if (task->function)
        put_function(out, task->function);
    else if (!task->name[0])
        put(out, "(unreadable)");
    if (task->future) {
        put(out, ", future ");
        put_hex(out, (uintptr_t)task->future);
    }
    if (task->group) {
        put(out, ", group ");
        put_hex(out, (uintptr_t)task->group);
    }
    if (task->priority != FILCH_PRIORITY_NORMAL)
        put(out, task->priority == FILCH_PRIORITY_HIGH ? ", high priority" : ", low priority");
}

struct tally {
    uint64_t listed, others;
    size_t kinds;
    struct kind_of_task {
        struct task_snapshot example;
        uint64_t count;
    } found[MOST_KINDS];
};

static void add(const struct task_snapshot *task, void *context)
{
    struct tally *tally = context;
    tally->listed++;
    for (struct kind_of_task *kind = tally->found; kind < tally->found + tally->kinds; kind++) {
        if (tasks_are_alike(&kind->example, task)) {
            kind->example.future = nullptr;
            kind->count++;
            return;
        }
    }
    if (tally->kinds < MOST_KINDS)
        tally->found[tally->kinds++] = (struct kind_of_task){*task, 1};
    else
        tally->others++;
}

void dump_queues(struct output *out, const struct scheduler *pool, uint64_t queued)
{
    struct tally tally = {};
    bool saw_all = inspect_queues(pool, MOST_EXAMINED, add, &tally);
    put(out, queued || tally.listed ? "  queued:\n" : "  queued: nothing\n");
    for (size_t i = 0; i < tally.kinds; i++) {
        put_count(out, "    ", tally.found[i].count, " x ");
        put_task(out, &tally.found[i].example);
        put(out, "\n");
    }
    if (tally.others)
        put_count(out, "    ", tally.others, " of other kinds\n");
    if (queued > tally.listed)
        put_count(out, "    ", queued - tally.listed,
                  saw_all ? " delayed, over a group's limit, or on the way to a worker\n"
                          : " more, not examined\n");
}
