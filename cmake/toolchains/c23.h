/* C23's new keywords for GCC 12, which is Debian's mingw-w64. The build includes this ahead of each
 * source. It leaves C++ and C11 alone, so that the public headers are tested without it. */
#if !defined(__cplusplus) && __STDC_VERSION__ > 201710L

#include <stdalign.h>
#include <stdbool.h>

#define nullptr ((void *)0)
#define static_assert _Static_assert
#define thread_local _Thread_local
#define typeof __typeof__

/* GCC 12 takes `{}` for an extension. It also ignores [[noreturn]], and sees paths that do not
 * exist. The other compilers give these warnings on the same sources. */
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wattributes"
#pragma GCC diagnostic ignored "-Wreturn-type"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"

#endif
