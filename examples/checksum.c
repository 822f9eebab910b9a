/* Prints the CRC-32 of each regular file under a directory, by name, and then one of them all.
 *
 *     checksum DIRECTORY
 *
 * A loop goes over the files and, inside it, a reduce goes over each file's chunks, so one huge
 * file keeps all CPUs as busy as many small ones do. Links inside the directory are not followed,
 * except on Windows.
 */
#define _FILE_OFFSET_BITS 64
#include <filch.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "binary.h"

#ifdef _WIN32
#define lstat stat
#endif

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
} file_in_tree;

static int complain(const char *path, int error)
{
    fprintf(stderr, "checksum: %s: %s\n", path, strerror(error));
    return -error;
}

static int add_file(tree *all, const char *path, off_t size)
{
    if (all->count == all->capacity) {
        file *grown = realloc(all->files, (2 * all->count + 64) * sizeof *grown);
        if (!grown)
            return complain(path, ENOMEM);
        all->files = grown;
        all->capacity = 2 * all->count + 64;
    }
    char *copy = strdup(path);
    if (!copy)
        return complain(path, ENOMEM);
    all->files[all->count++] = (file){.path = copy, .size = size};
    return 0;
}

/* Adds the file at `path`, or those below it. The path is extended in place, and put back. */
static int list_files(tree *all, char path[PATH_MAX])
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return complain(path, errno);
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) ? add_file(all, path, status.st_size) : 0;
    DIR *directory = opendir(path);
    if (!directory)
        return complain(path, errno);

    int error = 0;
    size_t length = strlen(path), room = PATH_MAX - length;
    for (const struct dirent *entry; !error && (errno = 0, entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        bool fits = (size_t)snprintf(path + length, room, "/%s", entry->d_name) < room;
        error = fits ? list_files(all, path) : complain(path, ENAMETOOLONG);
        path[length] = '\0';
    }
    if (!error && errno)
        error = complain(path, errno);
    closedir(directory);
    return error;
}

/* Returns 0 or an errno value. */
static int digest_stream(FILE *stream, size_t chunks, void *buffer, digest *sum)
{
    for (size_t got = CHUNK_SIZE; got == CHUNK_SIZE && chunks-- > 0;) {
        got = fread(buffer, 1, CHUNK_SIZE, stream);
        *sum = (digest){crc32(sum->crc, buffer, (uInt)got), sum->length + (off_t)got};
    }
    return ferror(stream) ? errno : 0;
}

static void digest_chunks(void *ctx, void *value, size_t lo, size_t hi)
{
    const file_in_tree *source = ctx;
    FILE *stream = fopen(source->entry->path, "rb");
    int error = stream && fseeko(stream, (off_t)lo * CHUNK_SIZE, SEEK_SET) == 0 ? 0 : errno;
    void *buffer;
    if (!error && !(error = -filch_scratch_acquire(source->all->buffers, &buffer))) {
        error = digest_stream(stream, hi - lo, buffer, value);
        filch_scratch_release(source->all->buffers, buffer);
    }
    if (stream)
        fclose(stream);
    if (error)
        filch_group_fail(source->all->group, complain(source->entry->path, error));
}

static void append_digest(void *ctx, void *left, const void *right)
{
    (void)ctx;
    digest *sum = left;
    const digest *more = right;
    off_t length = more->length;
    for (; length > INT32_MAX; length -= INT32_MAX) /* zlib's lengths may have only 32 bits */
        sum->crc = crc32_combine(sum->crc, 0, INT32_MAX);
    *sum =
        (digest){crc32_combine(sum->crc, more->crc, (z_off_t)length), sum->length + more->length};
}

static void digest_files(void *ctx, size_t lo, size_t hi)
{
    tree *all = ctx;
    for (file *entry = &all->files[lo]; entry < &all->files[hi]; entry++) {
        file_in_tree source = {all, entry};
        size_t chunks = (size_t)(entry->size / CHUNK_SIZE + 1);
        filch_reduce_options options = {.grain = 1, .cancellable = true};
        int error = filch_reduce_with(nullptr, 0, chunks, &entry->sum, sizeof entry->sum,
                                      digest_chunks, append_digest, &source, &options);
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
    int error = filch_scratch_create(nullptr, &all->buffers, CHUNK_SIZE, nullptr, nullptr, nullptr);
    if (!error)
        error = filch_group_create(nullptr, &all->group);
    if (!error)
        error = filch_sort(nullptr, all->files, all->count, sizeof *all->files, by_path, nullptr);
    if (error)
        return complain("starting", -error);
    return filch_for_with(nullptr, 0, all->count, digest_files, all,
                          &(filch_for_options){.group = all->group});
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: checksum DIRECTORY\n", stderr);
        return 2;
    }
    make_binary(stdout);
    tree all = {};
    int error =
        chdir(argv[1]) == 0 ? list_files(&all, (char[PATH_MAX]){"."}) : complain(argv[1], errno);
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
