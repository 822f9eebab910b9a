#include "queue/lane.h"

/* A model checker sets these lower. Segments grow fourfold from the first size to the last. */
#ifndef SEGMENT_FIRST_SIZE
#define SEGMENT_FIRST_SIZE (BLOCK_SIZE / 64)
#define SEGMENT_LAST_SIZE BLOCK_SIZE
#define PATIENCE_WITH_PRODUCER 16
#endif

static struct segment *segment_create(struct reclaim *reclaim, const struct segment *previous)
{
    size_t size = previous ? 4 * previous->block.size : SEGMENT_FIRST_SIZE;
    if (size > SEGMENT_LAST_SIZE)
        size = SEGMENT_LAST_SIZE;
    struct segment *segment = (struct segment *)(void *)block_allocate(reclaim, size);
    if (!segment)
        return NULL;
    segment->capacity = (uint32_t)((size - sizeof *segment) / sizeof(struct task_cell));
    segment->start = previous ? previous->start + previous->capacity : 0;
    atomic_store_explicit(&segment->pins, 1, memory_order_relaxed);
    return segment;
}

/* Pairs with the release of whoever linked the segment. */
static struct segment *follow(const _Atomic(struct segment *) *link)
{
    return atomic_load_explicit(link, memory_order_acquire);
}

/* False if another thread changed the link first. */
static bool relink(_Atomic(struct segment *) *link, struct segment *from, struct segment *to)
{
    /* Publishes the segment; pairs with the acquire in follow. */
    return atomic_compare_exchange_strong_explicit(link, &from, to, memory_order_release,
                                                   memory_order_relaxed);
}

/* Pins the segment at one end of a lane; NULL if it has none. */
static struct segment *pin(const _Atomic(struct segment *) *end, struct reclaim *reclaim)
{
    unsigned section = reclaim_read_begin(reclaim);
    struct segment *segment;
    while ((segment = follow(end))) {
        uint32_t pins = atomic_load_explicit(&segment->pins, memory_order_relaxed);
        if (pins &&
            atomic_compare_exchange_strong_explicit(&segment->pins, &pins, pins + 1,
                                                    memory_order_relaxed, memory_order_relaxed))
            break;
        cpu_relax();
    }
    reclaim_read_end(reclaim, section);
    return segment;
}

static void unpin(struct segment *segment, struct reclaim *reclaim)
{
    /* Each holder's use of the segment comes before the last one retires it. */
    if (segment && atomic_fetch_sub_explicit(&segment->pins, 1, memory_order_acq_rel) == 1)
        block_retire(reclaim, &segment->block);
}

bool lane_init_shared(struct lane *lane, struct reclaim *reclaim)
{
    struct segment *segment = segment_create(reclaim, NULL);
    atomic_store_explicit(&lane->first, segment, memory_order_relaxed);
    atomic_store_explicit(&lane->last, segment, memory_order_relaxed);
    lane->shared = true;
    return segment != NULL;
}

void lane_destroy(struct lane *lane, struct reclaim *reclaim)
{
    for (struct segment *segment = follow(&lane->first), *next; segment; segment = next) {
        next = follow(&segment->next);
        block_free(reclaim, &segment->block);
    }
}

void lane_writer_close(struct lane_writer *writer, struct reclaim *reclaim)
{
    if (writer->lane->shared) {
        unpin(writer->segment, reclaim);
        writer->segment = NULL;
    }
}

void lane_reader_close(struct lane_reader *reader, struct reclaim *reclaim)
{
    unpin(reader->segment, reclaim);
    reader->segment = NULL;
}

bool lane_make_room(struct lane_writer *writer, struct reclaim *reclaim)
{
    if (writer->next != writer->end)
        return true;
    struct segment *segment = segment_create(reclaim, writer->segment);
    if (!segment)
        return false;
    /* From here on consumers may retire the old segment. */
    relink(writer->segment ? &writer->segment->next : &writer->lane->first, NULL, segment);
    writer->segment = segment;
    writer->next = segment_cells(segment);
    writer->end = writer->next + segment->capacity;
    return true;
}

/* Fills an empty cell of a shared lane. False if it was filled first. */
static bool fill(struct task_cell *cell, uintptr_t code)
{
    uintptr_t empty = 0;
    /* Publishes the task; pairs with the acquire in cell_read. */
    return atomic_compare_exchange_strong_explicit(&cell->code, &empty, code, memory_order_release,
                                                   memory_order_relaxed);
}

static bool extend_shared(struct lane *lane, struct segment *full, struct reclaim *reclaim)
{
    if (!follow(&full->next)) {
        struct segment *fresh = segment_create(reclaim, full);
        if (!fresh)
            return false;
        if (!relink(&full->next, NULL, fresh))
            block_free(reclaim, &fresh->block);
    }
    relink(&lane->last, full, follow(&full->next));
    return true;
}

static bool push_shared(struct lane_writer *writer, struct reclaim *reclaim, struct task task)
{
    for (;;) {
        if (!writer->segment)
            writer->segment = pin(&writer->lane->last, reclaim);
        struct segment *segment = writer->segment;
        /* Publishes what this and earlier producers counted before they drew, also through the
         * link to the next segment; pairs with the acquires in lane_end. */
        uint32_t ticket = atomic_fetch_add_explicit(&segment->tail, 1, memory_order_acq_rel);
        if (ticket < segment->capacity) {
            struct task_cell *cell = &segment_cells(segment)[ticket];
            prefetch_to_write(cell, LANE_WRITE_AHEAD);
            atomic_store_explicit(&cell->arg, task.arg, memory_order_relaxed);
            if (fill(cell, task.code))
                return true;
        } else if (extend_shared(writer->lane, segment, reclaim)) {
            lane_writer_close(writer, reclaim);
        } else {
            /* Keeps refused pushes from wrapping the count round. */
            atomic_fetch_sub_explicit(&segment->tail, 1, memory_order_relaxed);
            return false;
        }
    }
}

bool lane_push_slow(struct lane_writer *writer, struct reclaim *reclaim, struct task task)
{
    if (writer->lane->shared)
        return push_shared(writer, reclaim, task);
    if (!lane_make_room(writer, reclaim))
        return false;
    lane_put(writer, task);
    return true;
}

static bool is_ticketed(const struct lane *lane, const struct segment *segment, uint32_t index)
{
    return lane->shared && index < atomic_load_explicit(&segment->tail, memory_order_relaxed);
}

/* Gives the producer of a ticketed cell a moment, and then skips the cell. */
static void hurry_producer(struct task_cell *cell)
{
    for (int wait = 0; wait < PATIENCE_WITH_PRODUCER && !cell_read(cell).code; wait++)
        cpu_relax();
    fill(cell, LANE_SKIP);
}

/* Moves the lane and the reader past a spent segment. False if nothing follows it yet. */
static bool leave_segment(struct lane_reader *reader, struct reclaim *reclaim)
{
    struct lane *lane = reader->lane;
    struct segment *spent = reader->segment;
    struct segment *next = follow(&spent->next);
    if (!next)
        return false;
    if (lane->shared)
        relink(&lane->last, spent, next);
    if (relink(&lane->first, spent, next))
        unpin(spent, reclaim);
    lane_reader_close(reader, reclaim);
    return true;
}

bool lane_seek(struct lane_reader *reader, struct lane *lane, struct reclaim *reclaim)
{
    if (reader->lane != lane) {
        lane_reader_close(reader, reclaim);
        reader->lane = lane;
    }
    while (reader->segment || (reader->segment = pin(&lane->first, reclaim))) {
        struct segment *segment = reader->segment;
        uint32_t head = atomic_load_explicit(&segment->head, memory_order_relaxed);
        reader->head = head;
        if (head == segment->capacity) {
            if (!leave_segment(reader, reclaim))
                return false;
            continue;
        }
        uintptr_t code = lane_peek(reader).code;
        if (code == LANE_SKIP)
            lane_claim(reader, 1);
        else if (code)
            return true;
        else if (is_ticketed(lane, segment, head))
            hurry_producer(&segment_cells(segment)[head]);
        else
            return false;
    }
    return false;
}

unsigned lane_take(struct lane_reader *reader, struct lane *lane, struct reclaim *reclaim,
                   struct task *tasks, unsigned most)
{
    while (lane_seek(reader, lane, reclaim)) {
        const struct task_cell *cells = segment_cells(reader->segment) + reader->head;
        uint32_t left = reader->segment->capacity - reader->head;
        unsigned count = 0;
        while (count < most && count < left &&
               (tasks[count] = cell_read(&cells[count])).code > LANE_SKIP)
            count++;
        if (lane_claim(reader, count))
            return count;
    }
    return 0;
}

bool lane_has_work(const struct lane *lane)
{
    for (struct segment *at = follow(&lane->first); at; at = follow(&at->next)) {
        uint32_t head = atomic_load_explicit(&at->head, memory_order_relaxed);
        if (head < at->capacity)
            return cell_read(&segment_cells(at)[head]).code || is_ticketed(lane, at, head);
    }
    return false;
}

int64_t lane_end(const struct lane *lane)
{
    struct segment *last = follow(&lane->last);
    /* Pairs with the release in push_shared. */
    uint32_t tail = atomic_load_explicit(&last->tail, memory_order_acquire);
    return last->start + (tail < last->capacity ? tail : last->capacity);
}

bool lane_find(const struct lane *lane, int64_t *position, task_matcher match, void *context)
{
    for (struct segment *at = follow(&lane->first); at; at = follow(&at->next)) {
        int64_t index = atomic_load_explicit(&at->head, memory_order_relaxed);
        if (index < *position - at->start)
            index = *position - at->start;
        for (; index < at->capacity; index++) {
            struct task task = cell_read(&segment_cells(at)[index]);
            if (!task.code && !is_ticketed(lane, at, (uint32_t)index))
                return false;
            if (task.code > LANE_SKIP && match(task, context)) {
                *position = at->start + index + 1;
                return true;
            }
        }
    }
    return false;
}
