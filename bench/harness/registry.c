#include "harness/registry.h"

#include "harness/complain.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WORKLOADS = 256 };

static const bench_workload *workloads[MAX_WORKLOADS + 1];
static size_t workload_count;

static bool comes_before(const bench_workload *a, const bench_workload *b)
{
    int order = strcmp(a->family, b->family);
    return (order != 0 ? order : strcmp(a->name, b->name)) < 0;
}

void bench_register(const bench_workload *workload)
{
    if (workload_count == MAX_WORKLOADS)
        refuse("more than %d workloads", MAX_WORKLOADS);
    for (size_t i = 0; i < workload_count; i++)
        if (strcmp(workloads[i]->name, workload->name) == 0)
            refuse("two workloads are named '%s'", workload->name);

    size_t place = workload_count++;
    for (; place > 0 && comes_before(workload, workloads[place - 1]); place--)
        workloads[place] = workloads[place - 1];
    workloads[place] = workload;
}

const bench_workload *const *registry_workloads(void)
{
    return workloads;
}

bool entry_is_filch(const bench_entry *entry)
{
    return strncmp(entry->name, "filch", strlen("filch")) == 0;
}

static void print_workload(const bench_workload *workload)
{
    printf("  %-18s %s\n%21s", workload->name, workload->summary, "contestants:");
    FOR_EACH (bench_entry, entry, workload->entries, name)
        printf(" %s%s", entry->name, entry->run ? "" : " (missing)");
    for (size_t i = 0; i < BENCH_MAX_AXIS && workload->variants[i]; i++)
        printf(i == 0 ? "\n            variants: %s" : ", %s", workload->variants[i]);
    putchar('\n');
}

void registry_print(void)
{
    for (size_t i = 0; i < workload_count; i++) {
        if (i == 0 || strcmp(workloads[i]->family, workloads[i - 1]->family) != 0)
            printf("%s\n", workloads[i]->family);
        print_workload(workloads[i]);
    }
}
