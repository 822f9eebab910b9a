/* CPU quotas, read from directory trees made here. */
#include "platform/cgroup.h"
#include "support/tree.h"

#include <stdlib.h>

#define MOUNT(root, point, type, options)                                                          \
    "30 24 0:26 " root " " point " rw,nosuid shared:4 - " type " cgroup " options "\n"
#define DISK "24 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define V2 DISK MOUNT("/", "/cg", "cgroup2", "rw,nsdelegate")
#define V1                                                                                         \
    DISK MOUNT("/", "/cg/cpuset", "cgroup", "rw,cpuset")                                           \
        MOUNT("/", "/cg/cpu", "cgroup", "rw,cpu,cpuacct")

typedef struct {
    const char *story;
    unsigned quota;
    const char *cgroup;
    const char *mountinfo;
    struct {
        const char *path;
        const char *text;
    } files[4];
} machine;

/* clang-format off */
static const machine machines[] = {
    {"v2 rounds up", 2, "0::/a\n", V2, {{"cg/a/cpu.max", "150000 100000\n"}}},
    {"v2 whole CPUs", 3, "0::/a\n", V2, {{"cg/a/cpu.max", "150000 50000\n"}}},
    {"v2 below one CPU", 1, "0::/a\n", V2, {{"cg/a/cpu.max", "1000 100000\n"}}},
    {"v2 unlimited", 0, "0::/a\n", V2, {{"cg/a/cpu.max", "max 100000\n"}}},
    {"v2 in a namespace", 2, "0::/\n", V2, {{"cg/cpu.max", "150000 100000\n"}}},
    {"no final newlines", 2, "0::/a", V2, {{"cg/a/cpu.max", "150000 100000"}}},
    {"parent is tighter", 2, "0::/a/b/c\n", V2,
     {{"cg/a/b/c/cpu.max", "800000 100000\n"}, {"cg/a/b/cpu.max", "max 100000\n"},
      {"cg/a/cpu.max", "150000 100000\n"}}},
    {"child is tighter", 1, "0::/a/b\n", V2,
     {{"cg/a/b/cpu.max", "100000 100000\n"}, {"cg/a/cpu.max", "400000 100000\n"}}},
    {"child has no file", 4, "0::/a/b\n", V2, {{"cg/a/cpu.max", "400000 100000\n"}}},
    {"siblings and files above the mount do not count", 0, "0::/a\n", V2,
     {{"cg/b/cpu.max", "100000 100000\n"}, {"cpu.max", "100000 100000\n"}}},
    {"colon and space in the group's name", 2, "0::/a:b c\n", V2,
     {{"cg/a:b c/cpu.max", "150000 100000\n"}}},
    {"space in the mount point", 2, "0::/a\n", MOUNT("/", "/c\\040g", "cgroup2", "rw"),
     {{"c g/a/cpu.max", "150000 100000\n"}}},
    {"v1 rounds up", 2, "5:cpuset:/b\n4:cpu,cpuacct:/a\n", V1,
     {{"cg/cpu/a/cpu.cfs_quota_us", "150000\n"}, {"cg/cpu/a/cpu.cfs_period_us", "100000\n"}}},
    {"v1 unlimited", 0, "4:cpu,cpuacct:/a\n", V1,
     {{"cg/cpu/a/cpu.cfs_quota_us", "-1\n"}, {"cg/cpu/a/cpu.cfs_period_us", "100000\n"}}},
    {"v1 on the parent", 2, "4:cpuacct,cpu:/a/b\n", V1,
     {{"cg/cpu/a/b/cpu.cfs_quota_us", "-1\n"}, {"cg/cpu/a/b/cpu.cfs_period_us", "100000\n"},
      {"cg/cpu/a/cpu.cfs_quota_us", "150000\n"}, {"cg/cpu/a/cpu.cfs_period_us", "100000\n"}}},
    {"v1 mounted from the container's own group", 2, "4:cpu:/docker/1f\n",
     MOUNT("/docker/1f", "/cg/cpu", "cgroup", "rw,cpu"),
     {{"cg/cpu/cpu.cfs_quota_us", "150000\n"}, {"cg/cpu/cpu.cfs_period_us", "100000\n"}}},
    {"v1 wins over v2", 3, "0::/a\n4:cpu,cpuacct:/a\n", V2 V1,
     {{"cg/cpu/a/cpu.cfs_quota_us", "300000\n"}, {"cg/cpu/a/cpu.cfs_period_us", "100000\n"},
      {"cg/a/cpu.max", "100000 100000\n"}}},
    {"v1 without the cpu controller leaves it to v2", 2, "5:cpuset:/b\n3:cpuacct:/b\n0::/a\n", V2 V1,
     {{"cg/a/cpu.max", "150000 100000\n"}}},
    {"v1 without a period", 0, "4:cpu:/a\n", V1, {{"cg/cpu/a/cpu.cfs_quota_us", "150000\n"}}},
    {"period of zero", 0, "0::/a\n", V2, {{"cg/a/cpu.max", "150000 0\n"}}},
    {"empty quota file", 0, "0::/a\n", V2, {{"cg/a/cpu.max", ""}}},
    {"quota that is a directory", 0, "0::/a\n", V2, {{"cg/a/cpu.max/file", ""}}},
    {"garbage", 0, "::\n\n:\nnonsense", "- -\n\n1 2 3\n", {{"cg/cpu.max", "1 1\n"}}},
    {"no mount", 0, "0::/a\n", DISK, {{"cg/a/cpu.max", "150000 100000\n"}}},
    {"no /proc", 0, nullptr, nullptr, {{"cg/cpu.max", "150000 100000\n"}}},
};
/* clang-format on */

TEST_EACH(quota_is_the_tightest_from_the_group_up_to_the_mount, i, COUNT_OF(machines))
{
    const machine *self = &machines[i];
    char root[] = "cgroup-XXXXXX";
    REQUIRE(mkdtemp(root));
    tree_write(root, "proc/self/cgroup", self->cgroup);
    tree_write(root, "proc/self/mountinfo", self->mountinfo);
    for (size_t f = 0; f < COUNT_OF(self->files); f++)
        tree_write(root, self->files[f].path, self->files[f].text);

    unsigned quota = cgroup_cpu_quota(root);
    tree_remove(root);
    ck_assert_msg(quota == self->quota, "%s: %u CPUs, not %u", self->story, quota, self->quota);
}
