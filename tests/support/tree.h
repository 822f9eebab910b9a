/* Made-up directory trees, in place of /proc and /sys. */
#ifndef TESTS_TREE_H
#define TESTS_TREE_H

#include "support/test.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define mkdir(path, mode) mkdir(path)
#endif

/* Makes the directories too. A NULL text does nothing. */
static inline void tree_write(const char *root, const char *name, const char *text)
{
    char path[PATH_MAX];
    if (!text)
        return;
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        REQUIRE(mkdir(path, 0700) == 0 || errno == EEXIST);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(text, file);
    REQUIRE_OK(fclose(file));
}

static inline int tree_remove_entry(const char *path, const struct stat *status, int type,
                                    struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path) == 0 ? 0 : rmdir(path);
}

static inline void tree_remove(const char *root)
{
    REQUIRE_OK(nftw(root, tree_remove_entry, 8, FTW_DEPTH | FTW_PHYS));
}

#endif
