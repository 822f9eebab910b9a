#include "observe/queue_delays.h"

#include <stdlib.h>

struct mention {
    uint64_t key;
    int64_t time;
    uint64_t *taker; /* NULL where the task is queued */
};

/* The clock is read out of order, so a task can seem to start just before it was queued. */
static int64_t sorting_time(const struct mention *mention)
{
    return mention->taker ? mention->time + (int64_t)ticks_per_microsecond() : mention->time;
}

static int compare(const void *left, const void *right)
{
    const struct mention *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (sorting_time(a) > sorting_time(b)) - (sorting_time(a) < sorting_time(b));
}

/* Returns how many there are, and fills in up to `room`. Once any event has been dropped, pairs
 * could be wrong. */
static size_t gather(struct event_merger *merger, struct mention *mentions, size_t room)
{
    size_t count = 0;
    for (struct event_stream *stream = merger->streams; stream < merger->streams + merger->count;
         stream++) {
        for (stream_rewind(stream, merger); stream->event; stream_advance(stream, merger)) {
            uint64_t *event = stream->event, *taker = event_takes_task(event) ? event : nullptr;
            if (!taker && event_kind(event) != EVENT_QUEUED)
                continue;
            bool counts = stream->time <= merger->complete_until;
            if (counts && count < room)
                mentions[count] = (struct mention){event[1], stream->time, taker};
            if (mentions && taker)
                taker[1] = DELAY_UNKNOWN;
            count += counts;
        }
    }
    return count;
}

static int64_t pair(const struct mention *mentions, const struct mention *end)
{
    int64_t unpaired = 0;
    for (const struct mention *at = mentions, *oldest = mentions; at < end; at++) {
        if (!at->taker)
            continue;
        while (oldest < at && (oldest->taker || oldest->key != at->key))
            oldest++;
        if (oldest == at) {
            unpaired++;
        } else {
            at->taker[1] = at->time > oldest->time ? (uint64_t)(at->time - oldest->time) : 0;
            oldest++;
        }
    }
    return unpaired;
}

int64_t queue_delays_work_out(struct event_merger *merger)
{
    size_t count = gather(merger, nullptr, 0);
    /* One more, since asking for none may give NULL. */
    struct mention *mentions = calloc(count + 1, sizeof *mentions);
    if (!mentions)
        return -ENOMEM;
    gather(merger, mentions, count);
    qsort(mentions, count, sizeof *mentions, compare);
    int64_t unpaired = pair(mentions, mentions + count);
    free(mentions);
    return unpaired;
}
