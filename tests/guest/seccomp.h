#ifndef TESTS_GUEST_SECCOMP_H
#define TESTS_GUEST_SECCOMP_H

/* From now on the system call fails with EPERM in this process and its children, as it might in a
 * container. Returns 0, or -1 with errno set. */
int refuse_system_call(unsigned number);

#endif
