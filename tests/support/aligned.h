/* aligned_allocate and aligned_release, for allocators that work on every system. */
#include "../../src/platform/libc.h"
