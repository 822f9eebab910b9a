/* Reading the files under /proc and /sys, with no malloc. A file that cannot be read is empty. */
#ifndef FILCH_PLATFORM_KERNEL_FILES_H
#define FILCH_PLATFORM_KERNEL_FILES_H

#include <stddef.h>

/* Reads as much of the file's start as fits in a string of `size` bytes. False if it is empty. */
bool kernel_file_read(const char *path, char *text, size_t size);

/* Calls `visit` with each piece between separators, until it returns true, and says whether it did.
 * A piece too long for `buffer` is skipped. */
bool kernel_file_any(const char *path, char separator, char *buffer, size_t size,
                     bool (*visit)(char *piece, void *context), void *context);

/* The same for each entry of a directory whose name is a process's or a thread's id. */
bool kernel_directory_any(const char *path, bool (*visit)(int id, void *context), void *context);

#endif
