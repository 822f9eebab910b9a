/* Prints the CRC-32 of each regular file under a directory, by name, and then one of them all.
 *
 *     checksum DIRECTORY
 *
 * A loop goes over the files and, inside it, a reduce goes over each file's chunks, so one huge
 * file keeps all CPUs as busy as many small ones do. Links inside the directory are not followed.
 */
#include <filch.h>

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_SIZE = 256 * 1024 };

typedef struct {
    uLong crc;
    off_t length;
} digest;

typedef struct {
    char *path;
    off_t size;
    digest sum;
} file;

typedef struct {
    file *files;
    size_t count, capacity;
    filch_scratch *buffers;
    filch_group *group; /* fails on the first error, which stops everything */
} tree;

typedef struct {
    tree *all;
    const file *entry;
    int descriptor;
} open_file;

static int complain(const char *path, int error)
{
    fprintf(stderr, "checksum: %s: %s\n", path, strerror(error));
    return -error;
}

static int add_file(tree *all, const FTSENT *entry)
{
    if (all->count == all->capacity) {
        file *grown = reallocarray(all->files, 2 * all->count + 64, sizeof *grown);
        if (!grown)
            return complain(entry->fts_path, ENOMEM);
        all->files = grown;
        all->capacity = 2 * all->count + 64;
    }
    char *path = strdup(entry->fts_path);
    if (!path)
        return complain(entry->fts_path, ENOMEM);
    all->files[all->count++] = (file){.path = path, .size = entry->fts_statp->st_size};
    return 0;
}

static int list_files(tree *all)
{
    FTS *walk = fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return complain(".", errno);
    int error = 0;
    while (!error) {
        const FTSENT *entry = fts_read(walk);
        if (!entry) {
            error = errno ? complain(".", errno) : 0;
            break;
        }
        if (entry->fts_info == FTS_F)
            error = add_file(all, entry);
        else if (entry->fts_errno)
            error = complain(entry->fts_path, entry->fts_errno);
    }
    fts_close(walk);
    return error;
}

static void digest_chunks(void *ctx, void *value, size_t lo, size_t hi)
{
    const open_file *source = ctx;
    digest *sum = value;
    void *buffer;
    int error = -filch_scratch_acquire(source->all->buffers, &buffer);
    for (off_t at = (off_t)lo * CHUNK_SIZE, end = (off_t)hi * CHUNK_SIZE; !error && at < end;) {
        ssize_t got = pread(source->descriptor, buffer, (size_t)(CHUNK_SIZE - at % CHUNK_SIZE), at);
        if (got <= 0) {
            error = got < 0 ? errno : 0;
            break;
        }
        *sum = (digest){crc32(sum->crc, buffer, (uInt)got), sum->length + got};
        at += got;
    }
    filch_scratch_release(source->all->buffers, buffer);
    if (error)
        filch_group_fail(source->all->group, complain(source->entry->path, error));
}

static void append_digest(void *ctx, void *left, const void *right)
{
    (void)ctx;
    digest *sum = left;
    const digest *more = right;
    *sum = (digest){crc32_combine(sum->crc, more->crc, more->length), sum->length + more->length};
}

static void digest_files(void *ctx, size_t lo, size_t hi)
{
    tree *all = ctx;
    for (file *entry = &all->files[lo]; entry < &all->files[hi]; entry++) {
        open_file source = {all, entry, open(entry->path, O_RDONLY | O_CLOEXEC)};
        if (source.descriptor < 0) {
            filch_group_fail(all->group, complain(entry->path, errno));
            return;
        }
        size_t chunks = (size_t)(entry->size / CHUNK_SIZE + 1);
        filch_reduce_options options = {.grain = 1, .cancellable = true};
        int error = filch_reduce_with(NULL, 0, chunks, &entry->sum, sizeof entry->sum,
                                      digest_chunks, append_digest, &source, &options);
        close(source.descriptor);
        if (error)
            filch_group_fail(all->group, error == -ECANCELED ? 0 : complain(entry->path, -error));
    }
}

static int by_path(const void *a, const void *b, void *ctx)
{
    (void)ctx;
    return strcmp(((const file *)a)->path, ((const file *)b)->path);
}

static uLong print(uLong crc, const char *text)
{
    fputs(text, stdout);
    return crc32(crc, (const Bytef *)text, (uInt)strlen(text));
}

/* The last line is the CRC-32 of the lines above it. */
static int print_digests(const tree *all)
{
    uLong total = 0;
    for (size_t i = 0; i < all->count; i++) {
        char text[16];
        snprintf(text, sizeof text, "%08lx  ", all->files[i].sum.crc);
        total = print(total, text);
        for (const char *at = all->files[i].path + strlen("./"); *at; at++)
            total = print(total, *at == '\n' ? "\\n" : *at == '\\' ? "\\\\" : (char[]){*at, '\0'});
        total = print(total, "\n");
    }
    printf("%08lx\n", total);
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : complain("standard output", errno);
}

static int digest_tree(tree *all)
{
    int error = filch_scratch_create(NULL, &all->buffers, CHUNK_SIZE, NULL, NULL, NULL);
    if (!error)
        error = filch_group_create(NULL, &all->group);
    if (!error)
        error = filch_sort(NULL, all->files, all->count, sizeof *all->files, by_path, NULL);
    if (error)
        return complain("starting", -error);
    return filch_for_with(NULL, 0, all->count, digest_files, all,
                          &(filch_for_options){.group = all->group});
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: checksum DIRECTORY\n", stderr);
        return 2;
    }
    tree all = {0};
    int error = chdir(argv[1]) == 0 ? list_files(&all) : complain(argv[1], errno);
    if (!error)
        error = digest_tree(&all);
    if (!error)
        error = print_digests(&all);

    filch_group_destroy(all.group);
    filch_scratch_destroy(all.buffers);
    for (size_t i = 0; i < all.count; i++)
        free(all.files[i].path);
    free(all.files);
    return error != 0;
}
