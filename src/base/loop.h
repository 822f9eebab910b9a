/* A loop, as an algorithm describes it to the scheduler. */
#ifndef FILCH_BASE_LOOP_H
#define FILCH_BASE_LOOP_H

#include <stddef.h>
#include <stdint.h>

enum {
    LOOP_ONE_BY_ONE = 1, /* each index is a piece, however short */
    LOOP_IN_ORDER = 2,   /* a thread that gets no help goes straight from 0 to the end */
    LOOP_SEATED = 4,     /* no two threads at once have the same `seat` */
    LOOP_MAY_STOP = 8,
    LOOP_PAYLOAD_WORDS = 6
};

/* It is copied, so that a helper finds all of it beside the word that it watches. */
struct loop {
    /* False, now and from then on, if the loop has stopped and the piece was skipped. */
    bool (*run)(const void *payload, unsigned seat, size_t lo, size_t hi);
    size_t count;
    uintptr_t code;        /* for dumps and traces */
    uint16_t seats;        /* with LOOP_SEATED, every seat is below this */
    uint16_t sharing_cost; /* nanoseconds that sharing costs beyond what it does any loop */
    uint8_t flags;
    uint64_t payload[LOOP_PAYLOAD_WORDS];
};

#endif
