#include "platform/kernel_files.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/undisturbed.h"

bool kernel_file_read(const char *path, char *text, size_t size)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    ssize_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        length = read(file, text, size - 1);
        close(file);
    }
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool kernel_file_any(const char *path, char separator, char *buffer, size_t size,
                     bool (*visit)(char *piece, void *context), void *context)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    bool found = false, skipping = false;
    size_t held = 0; /* the start of a piece, left from the last read */
    ssize_t length;
    while (!found && (length = read(file, buffer + held, size - held)) > 0) {
        char *piece = buffer, *end = buffer + held + length, *stop;
        while (!found && (stop = memchr(piece, separator, (size_t)(end - piece)))) {
            *stop = '\0';
            found = !skipping && visit(piece, context);
            skipping = false;
            piece = stop + 1;
        }
        held = (size_t)(end - piece);
        if (held == size) {
            skipping = true;
            held = 0;
        }
        memmove(buffer, piece, held);
    }
    close(file);
    buffer[held] = '\0';
    return found || (held && !skipping && visit(buffer, context));
}

/* What getdents64 writes. */
struct directory_entry {
    uint64_t inode, offset;
    uint16_t size;
    uint8_t type;
    char name[];
};

bool kernel_directory_any(const char *path, bool (*visit)(int id, void *context), void *context)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    int directory = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (directory < 0)
        return false;

    alignas(struct directory_entry) char entries[512] = "";
    bool found = false;
    long length;
    while (!found && (length = syscall(SYS_getdents64, directory, entries, sizeof entries)) > 0) {
        for (long at = 0; !found && at < length;) {
            const struct directory_entry *entry = (const void *)(entries + at);
            int id = atoi(entry->name);
            found = id > 0 && visit(id, context);
            at += entry->size;
        }
    }
    close(directory);
    return found;
}
