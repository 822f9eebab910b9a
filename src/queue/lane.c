#include "queue/lane.h"

#include "policy/picking.h"

/* A model checker sets these lower. Segments grow fourfold from the first size to the last. */
#ifndef SEGMENT_FIRST_SIZE
#define SEGMENT_FIRST_SIZE (BLOCK_SIZE / 64)
#define SEGMENT_LAST_SIZE BLOCK_SIZE
#endif

enum { SEALED = 1 };

static struct segment *segment_allocate(struct blocks *blocks, size_t size)
{
    struct segment *segment = (struct segment *)(void *)block_allocate(blocks, size);
    if (!segment)
        return nullptr;
    segment->capacity = (uint32_t)((size - sizeof *segment) / sizeof(struct cell));
    atomic_store_explicit(&segment->pins, 1, memory_order_relaxed);
    return segment;
}

static struct segment *segment_create(struct blocks *blocks, const struct segment *previous)
{
    size_t size = previous ? 4 * previous->block.size : SEGMENT_FIRST_SIZE;
    struct segment *segment =
        segment_allocate(blocks, size < SEGMENT_LAST_SIZE ? size : SEGMENT_LAST_SIZE);
    int64_t start = previous ? previous->positions.to : 0;
    if (segment)
        segment->positions = (struct range){start, start + segment->capacity};
    return segment;
}

static struct segment *next_of(const struct segment *segment)
{
    /* Pairs with the release in link_next. */
    uintptr_t link = atomic_load_explicit(&segment->next, memory_order_acquire);
    return (struct segment *)(link & ~(uintptr_t)SEALED);
}

/* False if another thread changed or sealed the link first. */
static bool link_next(struct segment *segment, const struct segment *from, struct segment *to)
{
    uintptr_t expected = (uintptr_t)from;
    /* Publishes the segment; pairs with the acquires in next_of and leave_segment. */
    return atomic_compare_exchange_strong_explicit(&segment->next, &expected, (uintptr_t)to,
                                                   memory_order_release, memory_order_relaxed);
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
static struct segment *pin(const _Atomic(struct segment *) *end)
{
    unsigned section = read_section_begin();
    struct segment *segment;
    while ((segment = follow(end))) {
        uint32_t pins = atomic_load_explicit(&segment->pins, memory_order_relaxed);
        if (pins &&
            atomic_compare_exchange_strong_explicit(&segment->pins, &pins, pins + 1,
                                                    memory_order_relaxed, memory_order_relaxed))
            break;
        cpu_relax();
    }
    read_section_end(section);
    return segment;
}

static void unpin(struct segment *segment, struct blocks *blocks)
{
    /* Each holder's use of the segment comes before the last one retires it. */
    if (segment && atomic_fetch_sub_explicit(&segment->pins, 1, memory_order_acq_rel) == 1)
        block_retire(blocks, &segment->block);
}

bool lane_init_shared(struct lane *lane, struct blocks *blocks)
{
    struct segment *segment = segment_create(blocks, nullptr);
    atomic_store_explicit(&lane->first, segment, memory_order_relaxed);
    atomic_store_explicit(&lane->last, segment, memory_order_relaxed);
    lane->shared = true;
    return segment != nullptr;
}

void lane_destroy(struct lane *lane, struct blocks *blocks)
{
    for (struct segment *segment = follow(&lane->first), *next; segment; segment = next) {
        next = next_of(segment);
        block_free(blocks, &segment->block);
    }
}

void lane_writer_close(struct lane_writer *writer, struct blocks *blocks)
{
    if (writer->lane->shared) {
        unpin(writer->segment, blocks);
        writer->segment = nullptr;
    }
}

void lane_reader_close(struct lane_reader *reader, struct blocks *blocks)
{
    unpin(reader->segment, blocks);
    reader->segment = nullptr;
}

bool lane_make_room(struct lane_writer *writer, struct blocks *blocks)
{
    if (writer->next != writer->end)
        return true;
    struct segment *segment = segment_create(blocks, writer->segment);
    if (!segment)
        return false;
    /* From here on consumers may retire the old segment. */
    if (writer->segment)
        link_next(writer->segment, nullptr, segment);
    else
        relink(&writer->lane->first, nullptr, segment);
    writer->segment = segment;
    writer->next = segment_cells(segment);
    writer->end = writer->next + segment->capacity;
    return true;
}

/* Fills an empty cell of a shared lane. False if it was filled first. */
static bool fill(struct cell *cell, uint64_t code)
{
    uint64_t empty = 0;
    /* Publishes the entry; pairs with the acquire in cell_read. */
    return atomic_compare_exchange_strong_explicit(&cell->code, &empty, code, memory_order_release,
                                                   memory_order_relaxed);
}

static bool extend_shared(struct lane *lane, struct segment *full, struct blocks *blocks)
{
    if (!next_of(full)) {
        struct segment *fresh = segment_create(blocks, full);
        if (!fresh)
            return false;
        if (!link_next(full, nullptr, fresh))
            block_free(blocks, &fresh->block);
    }
    relink(&lane->last, full, next_of(full));
    return true;
}

static bool push_shared(struct lane_writer *writer, struct blocks *blocks, struct entry entry)
{
    for (;;) {
        if (!writer->segment)
            writer->segment = pin(&writer->lane->last);
        struct segment *segment = writer->segment;
        /* Publishes what this and earlier producers counted before they drew, also through the
         * link to the next segment; pairs with the acquires in lane_end. */
        uint32_t ticket = atomic_fetch_add_explicit(&segment->tail, 1, memory_order_acq_rel);
        if (ticket < segment->capacity) {
            struct cell *cell = &segment_cells(segment)[ticket];
            prefetch_to_write(cell, LANE_WRITE_AHEAD);
            atomic_store_explicit(&cell->arg, entry.arg, memory_order_relaxed);
            if (fill(cell, entry.code))
                return true;
        } else if (extend_shared(writer->lane, segment, blocks)) {
            lane_writer_close(writer, blocks);
        } else {
            /* Keeps refused pushes from wrapping the count round. */
            atomic_fetch_sub_explicit(&segment->tail, 1, memory_order_relaxed);
            return false;
        }
    }
}

bool lane_push_slow(struct lane_writer *writer, struct blocks *blocks, struct entry entry)
{
    if (writer->lane->shared)
        return push_shared(writer, blocks, entry);
    if (!lane_make_room(writer, blocks))
        return false;
    lane_put(writer, entry);
    return true;
}

static bool is_ticketed(const struct lane *lane, const struct segment *segment, uint32_t index)
{
    return lane->shared && index < atomic_load_explicit(&segment->tail, memory_order_relaxed);
}

/* Gives the producer of a ticketed cell a moment, and then skips the cell. */
static void hurry_producer(struct cell *cell)
{
    for (int wait = 0; wait < PATIENCE_WITH_PRODUCER && !cell_read(cell).code; wait++)
        cpu_relax();
    fill(cell, LANE_SKIP);
}

/* Moves the lane and the reader past a spent segment. False if nothing follows it yet. */
static bool leave_segment(struct lane_reader *reader, struct blocks *blocks)
{
    struct lane *lane = reader->lane;
    struct segment *spent = reader->segment;
    if (!next_of(spent))
        return false;
    /* Pairs with the release in link_next. */
    if (!(atomic_load_explicit(&spent->next, memory_order_relaxed) & SEALED))
        atomic_fetch_or_explicit(&spent->next, SEALED, memory_order_acquire);
    struct segment *next = next_of(spent);
    if (lane->shared)
        relink(&lane->last, spent, next);
    if (follow(&lane->first) == spent && relink(&lane->first, spent, next))
        unpin(spent, blocks);
    lane_reader_close(reader, blocks);
    return true;
}

bool lane_seek(struct lane_reader *reader, struct lane *lane, struct blocks *blocks)
{
    if (reader->lane != lane) {
        lane_reader_close(reader, blocks);
        reader->lane = lane;
    }
    while (reader->segment || (reader->segment = pin(&lane->first))) {
        struct segment *segment = reader->segment;
        uint32_t head = atomic_load_explicit(&segment->head, memory_order_relaxed);
        reader->head = head < segment->capacity ? head : segment->capacity;
        if (head >= segment->capacity) {
            if (!leave_segment(reader, blocks))
                return false;
            continue;
        }
        uint64_t code = lane_peek(reader).code;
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

int lane_try_take(struct lane_reader *reader, struct lane *lane, struct blocks *blocks,
                  struct entry *entries, unsigned most)
{
    if (!lane_seek(reader, lane, blocks))
        return 0;
    const struct cell *cells = segment_cells(reader->segment) + reader->head;
    uint32_t left = reader->segment->capacity - reader->head;
    unsigned count = 0;
    while (count < most && count < left &&
           (entries[count] = cell_read(&cells[count])).code > LANE_SKIP)
        count++;
    return lane_claim(reader, count) ? (int)count : LANE_LOST;
}

unsigned lane_take(struct lane_reader *reader, struct lane *lane, struct blocks *blocks,
                   struct entry *entries, unsigned most)
{
    int count;
    while ((count = lane_try_take(reader, lane, blocks, entries, most)) == LANE_LOST)
        continue;
    return (unsigned)count;
}

unsigned lane_take_bulk(struct lane *lane, struct entry *entries, unsigned most)
{
    unsigned count = 0, section = read_section_begin();
    struct segment *segment = lane->shared ? nullptr : follow(&lane->first);
    /* The look at `head` keeps vain claims from wrapping it round. */
    if (segment && atomic_load_explicit(&segment->head, memory_order_relaxed) < segment->capacity &&
        cell_read(&segment_cells(segment)[segment->capacity - 1]).code) {
        uint32_t head = atomic_fetch_add_explicit(&segment->head, most, memory_order_relaxed);
        for (; count < most && head + count < segment->capacity; count++)
            entries[count] = cell_read(&segment_cells(segment)[head + count]);
    }
    read_section_end(section);
    return count;
}

bool lane_has_work(const struct lane *lane)
{
    for (struct segment *at = follow(&lane->first); at; at = next_of(at)) {
        uint32_t head = atomic_load_explicit(&at->head, memory_order_relaxed);
        if (head < at->capacity)
            return cell_read(&segment_cells(at)[head]).code || is_ticketed(lane, at, head);
    }
    return false;
}

int64_t lane_end(const struct lane *lane)
{
    unsigned section = read_section_begin();
    struct segment *last = follow(&lane->last);
    /* Pairs with the release in push_shared. */
    uint32_t tail = atomic_load_explicit(&last->tail, memory_order_acquire);
    int64_t end = last->positions.from + (tail < last->capacity ? tail : last->capacity);
    read_section_end(section);
    return end;
}

bool lane_find(const struct lane *lane, struct range *range, entry_matcher match, void *context)
{
    for (struct segment *at = follow(&lane->first); at; at = next_of(at)) {
        int64_t start = at->positions.from;
        if (at->positions.to <= range->from)
            continue;
        int64_t index = atomic_load_explicit(&at->head, memory_order_relaxed);
        bool was_purged = at->capacity != at->positions.to - start;
        if (!was_purged && index < range->from - start)
            index = range->from - start;
        for (; index < at->capacity; index++) {
            struct entry entry = cell_read(&segment_cells(at)[index]);
            if (start + index >= range->to ||
                (!entry.code && !is_ticketed(lane, at, (uint32_t)index)))
                return false;
            if (entry.code > LANE_SKIP && match(entry, context)) {
                range->from = start + index + 1;
                return true;
            }
        }
    }
    return false;
}

struct purge {
    struct blocks *blocks;
    entry_matcher is_stale, drop;
    void *context;
};

/* Copies up to `room` wanted entries, and returns how many there are. A cell that its producer has
 * yet to fill makes them all count as wanted. */
static uint32_t copy_wanted(const struct purge *purge, struct segment *from, struct cell *to,
                            uint32_t room)
{
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < from->capacity; i++) {
        struct entry entry = cell_read(&segment_cells(from)[i]);
        if (!entry.code)
            return from->capacity;
        if (entry.code == LANE_SKIP || purge->is_stale(entry, purge->context))
            continue;
        if (wanted < room)
            cell_write(&to[wanted], entry);
        wanted++;
    }
    return wanted;
}

static void drop_uncopied(const struct purge *purge, struct segment *old, struct segment *copy)
{
    for (uint32_t i = 0, copied = 0; i < old->capacity; i++) {
        struct entry entry = cell_read(&segment_cells(old)[i]);
        struct entry next = copy && copied < copy->capacity
                                ? cell_read(&segment_cells(copy)[copied])
                                : (struct entry){};
        if (next.code == entry.code && next.arg == entry.arg)
            copied++;
        else if (entry.code != LANE_SKIP)
            purge->drop(entry, purge->context);
    }
}

/* Returns the segment from which to go on. */
static struct segment *purge_segment(const struct purge *purge, struct segment *before,
                                     struct segment *old)
{
    uint32_t wanted = copy_wanted(purge, old, nullptr, 0);
    if (wanted > old->capacity / 2)
        return old;
    struct segment *copy = nullptr;
    if (wanted) {
        copy = segment_allocate(purge->blocks, sizeof *copy + wanted * sizeof(struct cell));
        if (!copy)
            return old;
        copy->capacity = copy_wanted(purge, old, segment_cells(copy), wanted);
        copy->positions = old->positions;
        atomic_init(&copy->next, (uintptr_t)next_of(old));
    }
    if ((copy && copy->capacity > wanted) || !link_next(before, old, copy ? copy : next_of(old))) {
        block_free(purge->blocks, copy ? &copy->block : nullptr);
        return old;
    }
    drop_uncopied(purge, old, copy);
    unpin(old, purge->blocks);
    return copy ? copy : before;
}

int64_t lane_purge(struct lane *lane, struct blocks *blocks, entry_matcher is_stale,
                   entry_matcher drop, void *context)
{
    /* This and the release below order one purge before the next. */
    if (atomic_exchange_explicit(&lane->is_being_purged, true, memory_order_acquire))
        return 0;
    struct purge purge = {blocks, is_stale, drop, context};
    /* Producers of a shared lane may still be led to any segment from `last` on. */
    int64_t end = lane->shared ? follow(&lane->last)->positions.from : INT64_MAX;
    int64_t left = 0;
    struct segment *before = follow(&lane->first);
    for (struct segment *at;
         before && (at = next_of(before)) && next_of(at) && at->positions.to <= end;) {
        struct segment *kept = purge_segment(&purge, before, at);
        left += kept != before ? kept->capacity : 0;
        before = kept;
    }
    atomic_store_explicit(&lane->is_being_purged, false, memory_order_release);
    return left;
}
