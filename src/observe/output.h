/* Text on its way to a file, through the caller's buffer: no lock, no allocation and no locale. */
#ifndef FILCH_OBSERVE_OUTPUT_H
#define FILCH_OBSERVE_OUTPUT_H

#include <stdint.h>
#include <string.h>

#include "platform/code.h"

struct output {
    int file;
    int error; /* the first; nothing is written after it */
    char *buffer;
    size_t capacity, used;
};

/* Returns the first error. */
int output_flush(struct output *out);

/* No more than the buffer holds. */
static inline void put_bytes(struct output *out, const char *bytes, size_t size)
{
    if (size > out->capacity - out->used)
        output_flush(out);
    memcpy(out->buffer + out->used, bytes, size);
    out->used += size;
}

static inline void put(struct output *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

void put_number(struct output *out, uint64_t number);
void put_hex(struct output *out, uint64_t number);
/* `number` / 1000, to three places. */
void put_thousandths(struct output *out, uint64_t number);

/* Up to `most` bytes of anybody's text, fit for the inside of a JSON string and for a terminal.
 * What is not UTF-8 becomes U+FFFD. */
void put_escaped(struct output *out, const char *text, size_t most);
/* The same in quotes. */
void put_quoted(struct output *out, const char *text, size_t most);
/* Like program+0x1a40; escaped too. */
void put_code(struct output *out, const struct code_place *place);

#endif
