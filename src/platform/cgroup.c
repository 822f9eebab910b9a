#include "platform/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/kernel_files.h"
#include "platform/platform.h"
#include "platform/undisturbed.h"

struct hierarchy {
    const char *root;
    int version; /* 0 until one is found */
    char group[PATH_MAX];
    unsigned smallest; /* the quota so far */
};

static bool join_path(char path[PATH_MAX], const char *directory, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX;
}

static bool lists_cpu(char *comma_separated)
{
    while (comma_separated)
        if (strcmp(strsep(&comma_separated, ","), "cpu") == 0)
            return true;
    return false;
}

/* A line is "id:controllers:path". A version 1 cpu controller wins over the unified hierarchy. */
static bool read_group(char *line, void *hierarchy)
{
    struct hierarchy *found = hierarchy;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return false;
    int version = !*controllers ? 2 : lists_cpu(controllers) ? 1 : 0;
    if (version) {
        found->version = version;
        snprintf(found->group, sizeof found->group, "%s", line);
    }
    return version == 1;
}

/* The kernel writes a space in a path as \040. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; to++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 4;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return path;
}

/* The file's first number, and its second if `second` is not NULL. Anything else reads as 0. */
static long long read_numbers(const char *directory, const char *name, long long *second)
{
    char path[PATH_MAX], text[64] = "";
    if (join_path(path, directory, name))
        kernel_file_read(path, text, sizeof text);
    char *rest;
    long long first = strtoll(text, &rest, 10);
    if (second)
        *second = strtoll(rest, nullptr, 10);
    return first;
}

static unsigned quota_in(const char *directory, int version)
{
    long long quota, period;
    if (version == 2) {
        quota = read_numbers(directory, "cpu.max", &period);
    } else {
        quota = read_numbers(directory, "cpu.cfs_quota_us", nullptr);
        period = read_numbers(directory, "cpu.cfs_period_us", nullptr);
    }
    if (quota <= 0 || period <= 0)
        return 0;
    long long cpus = (quota - 1) / period + 1;
    return cpus < UINT_MAX ? (unsigned)cpus : UINT_MAX;
}

/* Reads the quotas from the group up to the mount point, if the mounted subtree holds the group. */
static void read_quotas(struct hierarchy *found, const char *subtree, const char *mount_point)
{
    size_t hidden = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
    char directory[PATH_MAX];
    if (strncmp(found->group, subtree, hidden) != 0 || !strchr("/", found->group[hidden]) ||
        snprintf(directory, sizeof directory, "%s%s%s", found->root, mount_point,
                 found->group + hidden) >= PATH_MAX)
        return;

    char *below_mount = directory + strlen(found->root) + strlen(mount_point);
    for (;;) {
        unsigned quota = quota_in(directory, found->version);
        if (quota && (!found->smallest || quota < found->smallest))
            found->smallest = quota;
        char *last_step = strrchr(below_mount, '/');
        if (!last_step)
            return;
        *last_step = '\0';
    }
}

/* A line is "id parent device subtree mount-point ... - type source options". Every mount of the
 * hierarchy is read, since any one may be unreadable or show only a part. */
static bool read_mount(char *line, void *hierarchy)
{
    struct hierarchy *found = hierarchy;
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += 3;
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (found->version == 2 ? strcmp(type, "cgroup2") != 0
                            : strcmp(type, "cgroup") != 0 || !lists_cpu(tail))
        return false;

    char *fields[5];
    for (size_t i = 0; i < 5; i++)
        if (!(fields[i] = strsep(&line, " ")))
            return false;
    read_quotas(found, unescape(fields[3]), unescape(fields[4]));
    return false;
}

static void read_lines(struct hierarchy *found, const char *name, bool (*read_line)(char *, void *))
{
    char text[PATH_MAX]; /* the path, and then each line */
    if (join_path(text, found->root, name))
        kernel_file_any(text, '\n', text, sizeof text, read_line, found);
}

unsigned cgroup_cpu_quota(const char *root)
{
    KEEP_ERRNO;
    struct hierarchy found = {.root = root};
    read_lines(&found, "proc/self/cgroup", read_group);
    if (found.version)
        read_lines(&found, "proc/self/mountinfo", read_mount);
    return found.smallest;
}

/* Reading the quota takes longer than all the rest of making a pool, so it is kept a while. */
static unsigned recent_quota(void)
{
    static _Atomic(int64_t) valid_until;
    static _Atomic(unsigned) quota;
    int64_t now = clock_now();
    if (now >= atomic_load_explicit(&valid_until, memory_order_acquire)) {
        atomic_store_explicit(&quota, cgroup_cpu_quota(""), memory_order_relaxed);
        /* Publishes the quota; pairs with the acquire above. */
        atomic_store_explicit(&valid_until, now + 100 * (int64_t)MILLISECOND, memory_order_release);
    }
    return atomic_load_explicit(&quota, memory_order_relaxed);
}

unsigned cgroup_cap(unsigned cpus)
{
    unsigned quota = recent_quota();
    if (quota && (quota < cpus || !cpus))
        return quota;
    return cpus ? cpus : 1;
}
