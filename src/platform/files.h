/* Files for reports. Each call returns a negative errno value on failure. */
#ifndef FILCH_PLATFORM_FILES_H
#define FILCH_PLATFORM_FILES_H

#include <stddef.h>

/* Opens an empty file for writing, and returns its descriptor. -EBUSY, and the file is untouched,
 * if another process has it open through this call. */
int file_create(const char *path);

/* Writes it all. It takes no lock, and a closed pipe or a size limit raises no signal. */
int file_write(int file, const char *bytes, size_t size);

#endif
