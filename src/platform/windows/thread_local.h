/* Thread-local variables under gcc. The build includes this ahead of each of the library's sources.
 *
 * gcc reaches such a variable through __emutls_get_address. The one in libgcc takes a lock, aborts
 * if malloc fails, and frees a thread's variables while key destructors may still need them. So the
 * library's calls, and no others, go to thread_local.c.
 */
#ifndef FILCH_PLATFORM_WINDOWS_THREAD_LOCAL_H
#define FILCH_PLATFORM_WINDOWS_THREAD_LOCAL_H

void *thread_local_address(void *variable);

__asm__(".set __emutls_get_address, thread_local_address");

#endif
