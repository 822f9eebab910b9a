#include "platform/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hierarchy {
    const char *root;
    int version; /* 0 until one is found */
    char group[PATH_MAX];
    char directory[PATH_MAX]; /* where the group is in the file system */
    size_t mount_length;      /* the part of `directory` that is the mount point */
};

static FILE *open_below(const char *directory, const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path)
        return NULL;
    return fopen(path, "re");
}

static bool lists_cpu(char *comma_separated)
{
    while (comma_separated)
        if (strcmp(strsep(&comma_separated, ","), "cpu") == 0)
            return true;
    return false;
}

/* A line is "id:controllers:path". A version 1 cpu controller wins over the unified hierarchy. */
static void read_group(struct hierarchy *found, char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line || found->version == 1)
        return;
    int version = !*controllers ? 2 : lists_cpu(controllers) ? 1 : 0;
    if (version) {
        found->version = version;
        snprintf(found->group, sizeof found->group, "%s", line);
    }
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

/* A line is "id parent device subtree mount-point ... - type source options". */
static void read_mount(struct hierarchy *found, char *line)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return;
    *tail = '\0';
    tail += 3;
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (found->version == 2 ? strcmp(type, "cgroup2") != 0
                            : strcmp(type, "cgroup") != 0 || !lists_cpu(tail))
        return;

    char *fields[5];
    for (size_t i = 0; i < 5; i++)
        if (!(fields[i] = strsep(&line, " ")))
            return;
    const char *subtree = unescape(fields[3]);
    const char *mount_point = unescape(fields[4]);

    size_t hidden = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
    if (strncmp(found->group, subtree, hidden) != 0 || !strchr("/", found->group[hidden]))
        return;
    int length = snprintf(found->directory, sizeof found->directory, "%s%s%s", found->root,
                          mount_point, found->group + hidden);
    found->mount_length = length < PATH_MAX ? strlen(found->root) + strlen(mount_point) : 0;
}

static void read_lines(struct hierarchy *found, const char *name,
                       void (*read_line)(struct hierarchy *, char *))
{
    FILE *file = open_below(found->root, name);
    if (!file)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\r\n")] = '\0';
        read_line(found, line);
    }
    free(line);
    fclose(file);
}

/* The file's first number, and its second if `second` is not NULL. Anything else reads as 0. */
static long long read_numbers(const char *directory, const char *name, long long *second)
{
    char text[64] = "";
    FILE *file = open_below(directory, name);
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    char *rest;
    long long first = strtoll(text, &rest, 10);
    if (second)
        *second = strtoll(rest, NULL, 10);
    return first;
}

static unsigned quota_in(const struct hierarchy *found)
{
    long long quota, period;
    if (found->version == 2) {
        quota = read_numbers(found->directory, "cpu.max", &period);
    } else {
        quota = read_numbers(found->directory, "cpu.cfs_quota_us", NULL);
        period = read_numbers(found->directory, "cpu.cfs_period_us", NULL);
    }
    if (quota <= 0 || period <= 0)
        return 0;
    long long cpus = (quota - 1) / period + 1;
    return cpus < UINT_MAX ? (unsigned)cpus : UINT_MAX;
}

unsigned cgroup_cpu_quota(const char *root)
{
    struct hierarchy found = {.root = root};
    read_lines(&found, "proc/self/cgroup", read_group);
    if (found.version)
        read_lines(&found, "proc/self/mountinfo", read_mount);
    if (!found.mount_length)
        return 0;

    unsigned smallest = 0;
    for (;;) {
        unsigned quota = quota_in(&found);
        if (quota && (!smallest || quota < smallest))
            smallest = quota;
        char *last_step = strrchr(found.directory + found.mount_length, '/');
        if (!last_step)
            return smallest;
        *last_step = '\0';
    }
}
