/* Of this header, tests that run on Windows use only fresh memory and files with no name. */
#include <stddef.h>

void *map_fresh_memory(size_t size);
int munmap(void *start, size_t size);

#define mmap(place, size, access, flags, file, offset) map_fresh_memory(size)
#define MAP_FAILED nullptr
#define memfd_create(name, flags) temporary_file()
