/* The CPU quota that Linux control groups put on this process. */
#ifndef FILCH_PLATFORM_CGROUP_H
#define FILCH_PLATFORM_CGROUP_H

/* The smallest quota from the process's group up to the mount point, in CPUs rounded up; 0 if there
 * is none or it cannot be read. Every path is taken below `root`, which is "" outside tests. */
unsigned cgroup_cpu_quota(const char *root);

/* How many of `cpus`, which is 0 if unknown, a recent quota allows; at least 1. */
unsigned cgroup_cap(unsigned cpus);

#endif
