/* Lane: a first-in, first-out queue of entries, stored by value in a chain of segments. The
 * injection queue is one lane per producing thread or, in a fifo pool, one lane that they all
 * share.
 *
 * A cell goes from empty to filled, once. Consumers claim cells in order by raising the segment's
 * `head`. A lane's own producer simply fills the next cell. Producers of a shared lane draw a
 * ticket from `tail` and fill their cell by compare-and-swap; a consumer that finds a ticketed cell
 * still empty fills it with a skip mark, so it passes a frozen producer, which draws again.
 *
 * Once a lone producer has filled a segment, no claim there can reach an empty cell. So a consumer
 * may add to `head` blindly, and keep what lies below the capacity; `head` may thus end up beyond
 * it.
 *
 * A thread pins the segment that it works on, so that it needs a read section once per segment, not
 * per entry. The lane holds a pin too, until it moves on; whoever drops the last retires the
 * segment.
 *
 * A *purge* replaces a full segment that consumers have not reached by a smaller copy, without the
 * entries that are no longer wanted. It swaps the link that leads to the segment by
 * compare-and-swap. A consumer seals that link before it follows it, which fails the swap, as in
 * Harris's linked list.
 */
#ifndef FILCH_QUEUE_LANE_H
#define FILCH_QUEUE_LANE_H

#include "memory/blocks.h"
#include "queue/entry.h"

/* The cells follow it. */
struct segment {
    alignas(CACHE_LINE) struct block block;
    _Atomic(uintptr_t) next; /* a segment, and a bit that says that the link is sealed */
    uint32_t capacity;
    struct range positions; /* in the lane; a purged segment has fewer cells than positions */
    alignas(CACHE_LINE) _Atomic(uint32_t) head;
    alignas(CACHE_LINE) _Atomic(uint32_t) tail; /* shared lanes only */
    _Atomic(uint32_t) pins;
};

/* Zeroed, it is empty and has one producer. */
struct lane {
    _Atomic(struct segment *) first;
    _Atomic(struct segment *) last; /* shared lanes only; never behind `first` */
    bool shared;
    _Atomic(bool) is_being_purged;
};

/* One thread's place in one lane. Zeroed but for `lane`, it is ready. */
struct lane_writer {
    struct cell *next, *end; /* equal in a shared lane */
    struct lane *lane;
    struct segment *segment; /* pinned in a shared lane */
};

struct lane_reader {
    struct lane *lane;
    struct segment *segment; /* pinned */
    uint32_t head;           /* where this reader last saw the segment's head */
};

enum { LANE_READ_AHEAD = 8 * CACHE_LINE, LANE_WRITE_AHEAD = 4 * CACHE_LINE };

#define LANE_SKIP UINT64_C(1)

static inline struct cell *segment_cells(struct segment *segment)
{
    return (struct cell *)(void *)(segment + 1);
}

/* These three are false if there is no memory. */
bool lane_init_shared(struct lane *lane, struct blocks *blocks);
bool lane_push_slow(struct lane_writer *writer, struct blocks *blocks, struct entry entry);
/* For a lane's own producer: makes lane_room more than 0. */
bool lane_make_room(struct lane_writer *writer, struct blocks *blocks);

/* Every reader and writer must be closed first. */
void lane_destroy(struct lane *lane, struct blocks *blocks);
void lane_writer_close(struct lane_writer *writer, struct blocks *blocks);
void lane_reader_close(struct lane_reader *reader, struct blocks *blocks);

/* How many pushes are certain to succeed. */
static inline size_t lane_room(const struct lane_writer *writer)
{
    return ((uintptr_t)writer->end - (uintptr_t)writer->next) / sizeof(struct cell);
}

/* For a lane that has room. */
static inline void lane_put(struct lane_writer *writer, struct entry entry)
{
    prefetch_to_write(writer->next, LANE_WRITE_AHEAD);
    cell_write(writer->next++, entry);
}

/* For a lane's own producer: the position of its next push. */
static inline int64_t lane_written(const struct lane_writer *writer)
{
    return writer->segment ? writer->segment->positions.to - (int64_t)lane_room(writer) : 0;
}

static inline bool lane_push(struct lane_writer *writer, struct blocks *blocks, struct entry entry)
{
    if (unlikely(writer->next == writer->end))
        return lane_push_slow(writer, blocks, entry);
    lane_put(writer, entry);
    return true;
}

/* Moves the reader to the oldest entry of `lane`. False if there is none. */
bool lane_seek(struct lane_reader *reader, struct lane *lane, struct blocks *blocks);

static inline struct entry lane_peek(const struct lane_reader *reader)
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

/* Takes up to `most` of the oldest entries from `lane`, and returns how many. */
unsigned lane_take(struct lane_reader *reader, struct lane *lane, struct blocks *blocks,
                   struct entry *entries, unsigned most);
/* The same, but it makes one attempt, and returns LANE_LOST if another consumer was first. */
enum { LANE_LOST = -1 };
int lane_try_take(struct lane_reader *reader, struct lane *lane, struct blocks *blocks,
                  struct entry *entries, unsigned most);
/* The same for when rivals are many, since it neither pins nor loses a race. It works only while
 * the oldest segment is full, so 0 says only that lane_try_take is needed. */
unsigned lane_take_bulk(struct lane *lane, struct entry *entries, unsigned most);

/* The short way to take an entry: false says only that lane_take is needed. */
static inline bool lane_take_next(struct lane_reader *reader, struct entry *entry)
{
    if (!reader->segment || reader->head == reader->segment->capacity)
        return false;
    *entry = lane_peek(reader);
    prefetch_to_read(&segment_cells(reader->segment)[reader->head], LANE_READ_AHEAD);
    return entry->code > LANE_SKIP && lane_claim(reader, 1);
}

/* Whether the reader is within `distance` entries of the producer, as far as its segment tells. */
static inline bool lane_is_near_end(const struct lane_reader *reader, uint32_t distance)
{
    return reader->segment && reader->head + distance < reader->segment->capacity &&
           !cell_read(&segment_cells(reader->segment)[reader->head + distance]).code;
}

/* How many entries lie ahead of a reader that is within `most` of the producer. */
static inline uint32_t lane_distance_to_end(const struct lane_reader *reader, uint32_t most)
{
    uint32_t least = 0;
    while (least < most) {
        uint32_t middle = (least + most) / 2;
        if (lane_is_near_end(reader, middle))
            most = middle;
        else
            least = middle + 1;
    }
    return least;
}

/* Whether another consumer has taken from the reader's segment since the reader did. */
static inline bool lane_is_contended(const struct lane_reader *reader)
{
    return reader->segment &&
           atomic_load_explicit(&reader->segment->head, memory_order_relaxed) != reader->head;
}

static inline bool lane_was_ever_used(const struct lane *lane)
{
    return atomic_load_explicit(&lane->first, memory_order_relaxed) != nullptr;
}

/* For a shared lane: no entry pushed from now on lies before this position. */
int64_t lane_end(const struct lane *lane);

/* For any thread in a read section. */

/* True also for a cell that is ticketed or skipped, which lane_take clears away. */
bool lane_has_work(const struct lane *lane);
/* Shows `match` the entries in the range, oldest first, and starts the range after the one that it
 * accepts. It may also be shown entries that were taken meanwhile, or that lie near the range. */
bool lane_find(const struct lane *lane, struct range *range, entry_matcher match, void *context);
/* Takes out entries for which `is_stale` is true, where they fill half a segment, and gives each to
 * `drop`. Returns how many cells are left in the segments that it looked at. */
int64_t lane_purge(struct lane *lane, struct blocks *blocks, entry_matcher is_stale,
                   entry_matcher drop, void *context);

#endif
