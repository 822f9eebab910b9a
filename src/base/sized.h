/* Public structs cross the API with their size, which may be that of an older or newer release. */
#ifndef FILCH_BASE_SIZED_H
#define FILCH_BASE_SIZED_H

#include <stddef.h>
#include <string.h>

/* The size of `type` in the release whose last field was `last`. */
#define SIZE_THROUGH(type, last) (offsetof(type, last) + sizeof(((type *)0)->last))

/* Copies what fits, and zeroes the rest of `to`. A NULL `from` is all zeroes. */
static inline void sized_copy(void *to, size_t to_size, const void *from, size_t from_size)
{
    if (from && from_size >= to_size) {
        memcpy(to, from, to_size);
        return;
    }
    memset(to, 0, to_size);
    if (from)
        memcpy(to, from, from_size);
}

/* Copies a caller's options. False if they set a field that this release does not know. */
static inline bool sized_read(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    sized_copy(ours, our_size, theirs, their_size);
    for (size_t i = our_size; theirs && i < their_size; i++)
        if (((const char *)theirs)[i])
            return false;
    return true;
}

#endif
