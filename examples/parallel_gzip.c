/* Compresses standard input to standard output in gzip's format, on all CPUs.
 *
 *     parallel_gzip [LEVEL] < file > file.gz
 *
 * A pipeline reads blocks in order, deflates them in parallel and writes them in order. Each block
 * may refer back into the one before and ends on a whole byte, so together they are one stream.
 */
#include <filch.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "binary.h"

enum { BLOCK_SIZE = 128 * 1024, WINDOW_BITS = 15, WINDOW_SIZE = 1 << WINDOW_BITS };

typedef struct {
    unsigned char history[WINDOW_SIZE]; /* the end of the block before */
    unsigned char input[BLOCK_SIZE];
    unsigned char output[BLOCK_SIZE + BLOCK_SIZE / 8];
    unsigned history_size, input_size, output_size;
    uLong crc;
} block;

typedef struct {
    block *ring; /* one per item in flight */
    size_t ring_size, blocks_read;
} reader;

typedef struct {
    uLong crc, size;
} writer;

static int read_block(void *ctx, void **item)
{
    reader *in = ctx;
    block *next = &in->ring[in->blocks_read % in->ring_size];
    if (in->blocks_read > 0) {
        const block *last = &in->ring[(in->blocks_read - 1) % in->ring_size];
        if (last->input_size < BLOCK_SIZE)
            return FILCH_PIPELINE_END;
        memcpy(next->history, last->input + BLOCK_SIZE - WINDOW_SIZE, WINDOW_SIZE);
        next->history_size = WINDOW_SIZE;
    }
    next->input_size = (unsigned)fread(next->input, 1, BLOCK_SIZE, stdin);
    in->blocks_read++;
    *item = next;
    return ferror(stdin) ? -errno : 0;
}

static int open_stream(void *level, void *stream)
{
    int status =
        deflateInit2(stream, *(int *)level, Z_DEFLATED, -WINDOW_BITS, 8, Z_DEFAULT_STRATEGY);
    return status == Z_OK ? 0 : -ENOMEM;
}

static void close_stream(void *level, void *stream)
{
    (void)level;
    deflateEnd(stream);
}

static int deflate_block(void *streams, void **item)
{
    void *leased;
    int error = filch_scratch_acquire(streams, &leased);
    if (error)
        return error;
    z_stream *stream = leased;
    block *part = *item;
    bool last = part->input_size < BLOCK_SIZE;

    deflateReset(stream);
    deflateSetDictionary(stream, part->history, part->history_size);
    stream->next_in = part->input;
    stream->avail_in = part->input_size;
    stream->next_out = part->output;
    stream->avail_out = sizeof part->output;
    int status = deflate(stream, last ? Z_FINISH : Z_SYNC_FLUSH);
    bool whole = status == (last ? Z_STREAM_END : Z_OK) && stream->avail_out > 0;
    part->output_size = (unsigned)sizeof part->output - stream->avail_out;
    filch_scratch_release(streams, stream);

    part->crc = crc32(0, part->input, part->input_size);
    return whole ? 0 : -ENOBUFS;
}

static int write_bytes(const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stdout) == size ? 0 : -errno;
}

static int write_block(void *ctx, void **item)
{
    writer *out = ctx;
    const block *part = *item;
    out->crc = crc32_combine(out->crc, part->crc, (z_off_t)part->input_size);
    out->size += part->input_size;
    return write_bytes(part->output, part->output_size);
}

static int write_trailer(const writer *out)
{
    unsigned char trailer[8];
    for (int i = 0; i < 4; i++) {
        trailer[i] = (unsigned char)(out->crc >> 8 * i);
        trailer[4 + i] = (unsigned char)(out->size >> 8 * i);
    }
    int error = write_bytes(trailer, sizeof trailer);
    return error ? error : fflush(stdout) == 0 ? 0 : -errno;
}

static int write_gzip(reader *in, filch_scratch *streams)
{
    static const unsigned char header[10] = {0x1f, 0x8b, Z_DEFLATED, [9] = 3 /* Unix */};
    int error = write_bytes(header, sizeof header);
    if (error)
        return error;
    writer out = {};
    filch_stage stages[] = {
        {.fn = read_block, .ctx = in},
        {.fn = deflate_block, .ctx = streams, .parallel = true},
        {.fn = write_block, .ctx = &out},
    };
    error = filch_pipeline(nullptr, stages, 3, &(filch_pipeline_options){.limit = in->ring_size});
    return error ? error : write_trailer(&out);
}

int main(int argc, char **argv)
{
    const char *digit = argc < 2 ? "6" : argv[1] + (argv[1][0] == '-');
    if (argc > 2 || digit[0] < '1' || digit[0] > '9' || digit[1] != '\0') {
        fputs("usage: parallel_gzip [LEVEL] < file > file.gz, with a level from 1 to 9\n", stderr);
        return 2;
    }
    int level = digit[0] - '0';
    make_binary(stdin);
    make_binary(stdout);

    filch_scratch *streams;
    int error = filch_scratch_create(nullptr, &streams, sizeof(z_stream), open_stream, close_stream,
                                     &level);
    reader in = {.ring_size = 4 * (size_t)filch_pool_parallelism(nullptr)};
    in.ring = calloc(in.ring_size, sizeof *in.ring);
    if (!error)
        error = in.ring ? write_gzip(&in, streams) : -ENOMEM;
    free(in.ring);
    filch_scratch_destroy(streams);
    if (error)
        fprintf(stderr, "parallel_gzip: %s\n", strerror(-error));
    return error != 0;
}
