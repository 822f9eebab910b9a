/* Lane: a first-in, first-out queue of tasks, stored by value in a chain of segments. The injection
 * queue is one lane per producing thread or, in a fifo pool, one lane that they all share.
 *
 * A cell goes from empty to filled, once. Consumers claim cells in order by raising the segment's
 * `head`. A lane's own producer simply fills the next cell. Producers of a shared lane draw a
 * ticket from `tail` and fill their cell by compare-and-swap; a consumer that finds a ticketed cell
 * still empty fills it with a skip mark, so it passes a frozen producer, which draws again.
 *
 * A thread pins the segment that it works on, so that it needs a read section once per segment, not
 * per task. The lane holds a pin too, until it moves on; whoever drops the last retires the
 * segment.
 */
#ifndef FILCH_QUEUE_LANE_H
#define FILCH_QUEUE_LANE_H

#include "queue/reclaim.h"
#include "queue/task.h"

/* The cells follow it. */
struct segment {
    alignas(CACHE_LINE) struct block block;
    _Atomic(struct segment *) next;
    _Atomic(uint32_t) pins;
    uint32_t capacity;
    int64_t start; /* the position in the lane of its first cell */
    alignas(CACHE_LINE) _Atomic(uint32_t) head;
    alignas(CACHE_LINE) _Atomic(uint32_t) tail; /* shared lanes only */
};

/* Zeroed, it is empty and has one producer. */
struct lane {
    _Atomic(struct segment *) first;
    _Atomic(struct segment *) last; /* shared lanes only; never behind `first` */
    bool shared;
};

/* One thread's place in one lane. Zeroed but for `lane`, it is ready. */
struct lane_writer {
    struct task_cell *next, *end; /* equal in a shared lane */
    struct lane *lane;
    struct segment *segment; /* pinned in a shared lane */
};

struct lane_reader {
    struct lane *lane;
    struct segment *segment; /* pinned */
    uint32_t head;           /* where this reader last saw the segment's head */
};

enum { LANE_READ_AHEAD = 8 * CACHE_LINE, LANE_WRITE_AHEAD = 4 * CACHE_LINE };

#define LANE_SKIP ((uintptr_t)1)

static inline struct task_cell *segment_cells(struct segment *segment)
{
    return (struct task_cell *)(void *)(segment + 1);
}

/* These three are false if there is no memory. */
bool lane_init_shared(struct lane *lane, struct reclaim *reclaim);
bool lane_push_slow(struct lane_writer *writer, struct reclaim *reclaim, struct task task);
/* For a lane's own producer: makes lane_room more than 0. */
bool lane_make_room(struct lane_writer *writer, struct reclaim *reclaim);

/* Every reader and writer must be closed first. */
void lane_destroy(struct lane *lane, struct reclaim *reclaim);
void lane_writer_close(struct lane_writer *writer, struct reclaim *reclaim);
void lane_reader_close(struct lane_reader *reader, struct reclaim *reclaim);

/* How many pushes are certain to succeed. */
static inline size_t lane_room(const struct lane_writer *writer)
{
    return ((uintptr_t)writer->end - (uintptr_t)writer->next) / sizeof(struct task_cell);
}

/* For a lane that has room. */
static inline void lane_put(struct lane_writer *writer, struct task task)
{
    prefetch_to_write(writer->next, LANE_WRITE_AHEAD);
    cell_write(writer->next++, task);
}

static inline bool lane_push(struct lane_writer *writer, struct reclaim *reclaim, struct task task)
{
    if (unlikely(writer->next == writer->end))
        return lane_push_slow(writer, reclaim, task);
    lane_put(writer, task);
    return true;
}

/* Moves the reader to the oldest task of `lane`. False if there is none. */
bool lane_seek(struct lane_reader *reader, struct lane *lane, struct reclaim *reclaim);

static inline struct task lane_peek(const struct lane_reader *reader)
{
    return cell_read(&segment_cells(reader->segment)[reader->head]);
}

/* Claims the next `count` cells. False if another consumer has moved the head. */
static inline bool lane_claim(struct lane_reader *reader, uint32_t count)
{
    uint32_t head = reader->head;
    if (!atomic_compare_exchange_strong_explicit(&reader->segment->head, &head, head + count,
                                                 memory_order_relaxed, memory_order_relaxed))
        return false;
    reader->head += count;
    return true;
}

/* Takes up to `most` of the oldest tasks from `lane`, and returns how many. */
unsigned lane_take(struct lane_reader *reader, struct lane *lane, struct reclaim *reclaim,
                   struct task *tasks, unsigned most);

/* The short way to take a task: false says only that lane_take is needed. */
static inline bool lane_take_next(struct lane_reader *reader, struct task *task)
{
    if (!reader->segment || reader->head == reader->segment->capacity)
        return false;
    *task = lane_peek(reader);
    prefetch_to_read(&segment_cells(reader->segment)[reader->head], LANE_READ_AHEAD);
    return task->code > LANE_SKIP && lane_claim(reader, 1);
}

/* Whether the reader is within `distance` tasks of the producer, as far as its segment tells. */
static inline bool lane_is_near_end(const struct lane_reader *reader, uint32_t distance)
{
    return reader->segment && reader->head + distance < reader->segment->capacity &&
           !cell_read(&segment_cells(reader->segment)[reader->head + distance]).code;
}

/* Whether another consumer has taken from the reader's segment since the reader did. */
static inline bool lane_is_contended(const struct lane_reader *reader)
{
    return reader->segment &&
           atomic_load_explicit(&reader->segment->head, memory_order_relaxed) != reader->head;
}

/* For any thread in a read section. */

/* True also for a cell that is ticketed or skipped, which lane_take clears away. */
bool lane_has_work(const struct lane *lane);
/* For a shared lane: no task pushed from now on lies before this position. */
int64_t lane_end(const struct lane *lane);
/* Shows `match` the tasks from `*position` on, oldest first, and leaves `*position` after the one
 * that it accepts. It may also be shown tasks that were taken meanwhile. */
bool lane_find(const struct lane *lane, int64_t *position, task_matcher match, void *context);

#endif
