/* Square RGB pictures through libjxl, for the test and the benchmark. A failure is fatal. */
#ifndef PICTURES_H
#define PICTURES_H

#include <jxl/parallel_runner.h>

/* The receiver frees `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
} bytes;

/* With no function, libjxl runs serially. */
typedef struct {
    JxlParallelRunner function;
    void *opaque;
} picture_runner;

/* Makes up a picture, always the same for one size, and compresses it. */
bytes picture_encode(uint32_t side, picture_runner runner);

bytes picture_decode(bytes file, uint32_t side, picture_runner runner);

/* Frees `actual`. */
bool bytes_match(bytes actual, bytes expected);

#endif
