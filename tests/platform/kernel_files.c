/* Reading without stdio, and control groups that are mounted more than once. */
#include "platform/kernel_files.h"
#include "platform/cgroup.h"
#include "support/tree.h"

#include <stdlib.h>

enum { LIST_SIZE = 64 };

static bool append(char *piece, void *list)
{
    size_t length = strlen(list);
    snprintf((char *)list + length, LIST_SIZE - length, "<%s>", piece);
    return strcmp(piece, "stop") == 0;
}

static const char *const texts[][2] = {
    {"one two three four ", "<one><two><three><four>"},
    {"seven77 end", "<seven77><end>"},
    {"a eight888 b far-too-long-for-two-buffers c too-long-as-well", "<a><b><c>"},
    {"a stop b", "<a><stop>"},
    {"", ""},
};

TEST_EACH(pieces_span_reads_and_long_ones_are_skipped, i, COUNT_OF(texts))
{
    char root[] = "pieces-XXXXXX", path[64], buffer[8], list[LIST_SIZE] = "";
    REQUIRE(mkdtemp(root));
    tree_write(root, "file", texts[i][0]);
    snprintf(path, sizeof path, "%s/file", root);
    bool stopped = kernel_file_any(path, ' ', buffer, sizeof buffer, append, list);
    tree_remove(root);
    ck_assert_str_eq(list, texts[i][1]);
    REQUIRE_EQ(stopped, strstr(list, "stop") != nullptr);
}

#define MOUNT(subtree, point) "30 24 0:26 " subtree " " point " rw - cgroup2 cgroup rw\n"

static const char *const mounts[] = {
    MOUNT("/", "/cg") MOUNT("/", "/unreadable"),   MOUNT("/", "/unreadable") MOUNT("/", "/cg"),
    MOUNT("/", "/cg") MOUNT("/a/b", "/subtree"),   MOUNT("/a/b", "/subtree") MOUNT("/", "/cg"),
    MOUNT("/", "/cg") MOUNT("/other", "/subtree"),
};

TEST_EACH(second_cgroup_mount_does_not_hide_the_quota, i, COUNT_OF(mounts))
{
    char root[] = "cgroup-XXXXXX";
    REQUIRE(mkdtemp(root));
    tree_write(root, "proc/self/cgroup", "0::/a/b\n");
    tree_write(root, "proc/self/mountinfo", mounts[i]);
    tree_write(root, "cg/a/cpu.max", "200000 100000\n");
    tree_write(root, "subtree/cpu.max", "max 100000\n");
    unsigned quota = cgroup_cpu_quota(root);
    tree_remove(root);
    REQUIRE_EQ(quota, 2);
}
