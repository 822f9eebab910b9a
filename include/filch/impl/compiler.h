/* What differs between compilers and systems. Include <filch.h>, not this. */
#ifndef FILCH_IMPL_COMPILER_H
#define FILCH_IMPL_COMPILER_H

#include <errno.h>

#ifdef __cplusplus
#define FILCH_IMPL_EXTERN extern "C"
#else
#define FILCH_IMPL_EXTERN extern
#endif

#ifdef _WIN32
/* The DLL has a list of its exports, so one declaration serves it and the static library. */
#define FILCH_API FILCH_IMPL_EXTERN
#define FILCH_IMPL_EXPORTS_THREAD_LOCALS 0
#else
#define FILCH_API FILCH_IMPL_EXTERN __attribute__((visibility("default")))
#define FILCH_IMPL_EXPORTS_THREAD_LOCALS 1
#endif

/* C++'s thread_local would call a function at each use, in case the variable has a constructor. */
#define FILCH_IMPL_THREAD_LOCAL __thread

#ifndef ESHUTDOWN
#define ESHUTDOWN 10058 /* as Windows sockets number it */
#endif

/* A task's own timeout, as opposed to a wait's. FreeBSD has no ETIME. */
#if defined(ETIME) && !defined(__FreeBSD__)
#define FILCH_EEXPIRED ETIME
#else
#define FILCH_EEXPIRED 1000
#endif

#endif
