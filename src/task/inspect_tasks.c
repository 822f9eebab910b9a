/* Snapshots of tasks that belong to other threads.
 *
 * A task may end at any moment, and its record, its frames and its name be freed. So:
 * 1. They are only ever copied, with memory_peek, which cannot fault.
 * 2. No pointer in a copy is followed in any other way.
 * 3. A copy counts only if the task is seen to be still there afterwards, as with a seqlock.
 */
#include <string.h>

#include "task/group.h"
#include "task/inspect.h"

enum { SMALLEST_PAGE = 4096 };

#define PEEK(copy, address) memory_peek(&(copy), address, sizeof(copy))

/* The name may end just before an unmapped page, so no copy crosses into the next. */
static void peek_name(char *copy, const char *name)
{
    size_t first = SMALLEST_PAGE - (uintptr_t)name % SMALLEST_PAGE;
    first = first < SNAPSHOT_NAME_SIZE ? first : SNAPSHOT_NAME_SIZE;
    if (name && memory_peek(copy, name, first) && first < SNAPSHOT_NAME_SIZE &&
        !memchr(copy, 0, first))
        memory_peek(copy + first, name + first, SNAPSHOT_NAME_SIZE - first);
}

/* As run.c's task_name does. */
static const char *find_name(const struct task *address, const struct task *task)
{
    struct task_extras extras;
    filch_group group;
    struct frame sponsor;
    if ((task->traits & TASK_HAS_EXTRAS) &&
        PEEK(extras, (const void *)((uintptr_t)address + task->size)) && extras.name)
        return extras.name;
    return task->group && PEEK(group, task->group) && group.sponsor && PEEK(sponsor, group.sponsor)
               ? sponsor.name
               : nullptr;
}

static struct task_snapshot peek_task(const struct task *address, bool with_name)
{
    struct task task;
    if (!address || !PEEK(task, address))
        return (struct task_snapshot){};
    struct task_snapshot snapshot = {.future = task_is_future(&task) ? address : nullptr,
                                     .group = task.group,
                                     .priority =
                                         task.priority == PRIORITY_HIGH  ? FILCH_PRIORITY_HIGH
                                         : task.priority == PRIORITY_LOW ? FILCH_PRIORITY_LOW
                                                                         : FILCH_PRIORITY_NORMAL};
    PEEK(snapshot.function, (const void *)((uintptr_t)address + task_shown_offset(&task)));
    if (with_name)
        peek_name(snapshot.name, find_name(address, &task));
    return snapshot;
}

/* A stolen fork is described by the frame that it was forked for. */
static struct level level_of(const struct frame *frame)
{
    struct level level = {.kind = IN_FORK_JOIN};
    struct frame owner = *frame;
    if (frame->role == FRAME_STOLEN_FORK) {
        level.stolen_fork = frame->code;
        if (!PEEK(owner, frame->home))
            return level;
    }
    if (owner.role == FRAME_TASK || owner.role == FRAME_TASK_DONE) {
        level.kind = owner.role == FRAME_TASK ? IN_TASK : IN_DONE;
        level.task = peek_task(owner.task, level.kind == IN_TASK);
    } else if (owner.role == FRAME_ALGORITHM) {
        level.kind = IN_ALGORITHM;
        level.task = (struct task_snapshot){.function = owner.code, .group = owner.group};
        peek_name(level.task.name, owner.name);
    }
    return level;
}

static const struct frame *innermost_frame(const struct worker *worker)
{
    const struct thread *thread = nullptr;
    const struct frame *frame = nullptr;
    if (PEEK(thread, &worker->local.thread) && thread)
        PEEK(frame, &thread->frame);
    return frame;
}

static uint64_t progress_of(const struct worker *worker)
{
    return worker_starts(worker) + counter_read(&worker->status.finished);
}

bool inspect_stack(const struct scheduler *pool, unsigned index, struct stack_snapshot *stack)
{
    const struct worker *worker = worker_at(pool, index);
    uint64_t progress = progress_of(worker);
    const struct frame *innermost = innermost_frame(worker), *at = innermost;
    struct entry running = cell_read(&worker->status.running);
    stack->depth = 0;
    /* Fork-joins take no level, and a stale link could lead round a ring of them. */
    for (int frames = 0; at && stack->depth < SNAPSHOT_DEPTH && frames < 8 * SNAPSHOT_DEPTH;
         frames++) {
        struct frame frame, again;
        if (!PEEK(frame, at))
            return false;
        struct level level = level_of(&frame);
        if (!PEEK(again, at) || again.role != frame.role)
            return false;
        if (level.kind != IN_FORK_JOIN || level.stolen_fork)
            stack->levels[stack->depth++] = level;
        at = frame.outer;
    }
    struct frame next;
    stack->is_deeper = at && PEEK(next, at) && next.role != FRAME_BASE;
    /* A plain task has no frame, and is always the outermost. */
    if (running.code && !entry_has_record(running))
        stack->levels[stack->depth++] =
            (struct level){.kind = IN_TASK, .task.function = (uintptr_t)running.code};
    return innermost_frame(worker) == innermost && progress_of(worker) == progress;
}

struct queue_walk {
    size_t left;
    void (*visit)(const struct task_snapshot *task, void *context);
    void *context;
};

/* The record may have gone to a new task with the same tag meanwhile, so two looks must agree. */
static void visit_record(const struct queue_walk *walk, const struct task *task, const void *tag)
{
    if (task_state(task) != tag)
        return;
    struct task_snapshot first = peek_task(task, true);
    if (task_state(task) != tag)
        return;
    struct task_snapshot second = first.name[0] ? peek_task(task, true) : first;
    if (tasks_are_alike(&first, &second) && task_state(task) == tag)
        walk->visit(&first, walk->context);
}

static bool visit_entry(struct entry entry, void *context)
{
    struct queue_walk *walk = context;
    if (!walk->left)
        return true;
    walk->left--;
    if (entry_has_record(entry))
        visit_record(walk, entry_task(entry), entry.arg);
    else
        walk->visit(&(struct task_snapshot){.function = (uintptr_t)entry.code}, walk->context);
    return false;
}

bool inspect_queues(const struct scheduler *pool, size_t most,
                    void (*visit)(const struct task_snapshot *task, void *context), void *context)
{
    struct queue_walk walk = {most, visit, context};
    unsigned section = read_section_begin_in_handler();
    for (unsigned i = 0; i < table_count(&pool->workers); i++)
        deque_find(&worker_at(pool, i)->deque, &WHOLE_QUEUE, visit_entry, &walk);
    for (unsigned i = 0; i < table_count(&pool->producers); i++)
        for (size_t priority = 0; priority < PRIORITIES; priority++)
            lane_find(&producer_at(pool, i)->lanes[priority], &WHOLE_QUEUE, visit_entry, &walk);
    read_section_end(section);
    return walk.left > 0;
}

bool tasks_are_alike(const struct task_snapshot *a, const struct task_snapshot *b)
{
    return a->function == b->function && a->group == b->group && a->priority == b->priority &&
           strncmp(a->name, b->name, sizeof a->name) == 0;
}
