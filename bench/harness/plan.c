#include "harness/plan.h"

#include "harness/complain.h"
#include "harness/registry.h"
#include "support/system.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef bool matcher(const char *pattern, const bench_workload *workload);

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

/* "mutex" also chooses "mutex-cutoff". */
static bool matches_entry(const char *pattern, const bench_entry *entry)
{
    size_t length = strlen(pattern);
    return matches(pattern, entry->name) ||
           (strncmp(pattern, entry->name, length) == 0 && entry->name[length] == '-');
}

static bool names_workload(const char *pattern, const bench_workload *workload)
{
    return matches(pattern, workload->name) || matches(pattern, workload->family);
}

static bool names_rival(const char *pattern, const bench_workload *workload)
{
    FOR_EACH (bench_entry, entry, workload->entries, name)
        if (matches_entry(pattern, entry))
            return true;
    return strcmp(pattern, "none") == 0;
}

static bool names_variant(const char *pattern, const bench_workload *workload)
{
    for (size_t i = 0; i < BENCH_MAX_AXIS && workload->variants[i]; i++)
        if (matches(pattern, workload->variants[i]))
            return true;
    return false;
}

static void refuse_unknown(const char *kind, const name_list *names, matcher *is_named)
{
    for (size_t i = 0; i < names->count; i++) {
        const bench_workload *const *workload = registry_workloads();
        while (*workload && !is_named(names->at[i], *workload))
            workload++;
        if (!*workload)
            refuse("no %s is named '%s'; --list shows them", kind, names->at[i]);
    }
}

static bool includes_workload(const options *chosen, const bench_workload *workload)
{
    for (size_t i = 0; i < chosen->workloads.count; i++)
        if (names_workload(chosen->workloads.at[i], workload))
            return true;
    return chosen->workloads.count == 0 && (workload->quick || !chosen->quick);
}

static bool includes_variant(const options *chosen, const char *variant)
{
    for (size_t i = 0; variant && i < chosen->variants.count; i++)
        if (matches(chosen->variants.at[i], variant))
            return true;
    return !variant || chosen->variants.count == 0;
}

bool plan_includes(const options *chosen, const bench_entry *entry)
{
    for (size_t i = 0; i < chosen->rivals.count; i++)
        if (matches_entry(chosen->rivals.at[i], entry))
            return true;
    return chosen->rivals.count == 0 || entry_is_filch(entry);
}

const char *case_variant(const bench_case *which)
{
    return which->workload->variants[which->variant];
}

/* The values along one axis: a lone 0 if the workload lacks it. */
static number_list axis(const options *chosen, const number_list *asked, const int64_t *usual)
{
    if (usual[0] == 0)
        return (number_list){{}, 1};
    if (asked->count > 0)
        return *asked;
    number_list values = {{}, 0};
    size_t most = chosen->smoke ? 2 : BENCH_MAX_AXIS;
    for (size_t i = 0; i < most && usual[i]; i++)
        values.at[values.count++] =
            usual[i] == BENCH_ALL_CPUS ? bench_cpu_count() : (double)usual[i];
    return values;
}

static number_list thread_axis(const options *chosen, const bench_workload *workload)
{
    if (workload->threads[0] != 0)
        return axis(chosen, &chosen->threads, workload->threads);

    /* --quick stays quick on a large machine by skipping the steps between. */
    int64_t doubling[BENCH_MAX_AXIS] = {};
    size_t count = 0;
    for (unsigned threads = 1; threads < bench_cpu_count(); threads *= 2)
        if (threads == 1 || !chosen->quick)
            doubling[count++] = threads;
    doubling[count] = BENCH_ALL_CPUS;
    return axis(chosen, &chosen->threads, doubling);
}

static void add_cases(plan *made, const options *chosen, const bench_workload *workload,
                      unsigned variant)
{
    number_list threads = thread_axis(chosen, workload);
    number_list producers = axis(chosen, &chosen->producers, workload->producers);
    number_list sizes = axis(chosen, &chosen->task_ns, workload->task_ns);
    size_t added = threads.count * producers.count * sizes.count * chosen->scales.count;
    made->cases =
        bench_need("memory", reallocarray(made->cases, made->count + added, sizeof *made->cases));

    for (size_t t = 0; t < threads.count; t++)
        for (size_t p = 0; p < producers.count; p++)
            for (size_t z = 0; z < sizes.count; z++)
                for (size_t s = 0; s < chosen->scales.count; s++)
                    made->cases[made->count++] = (bench_case){
                        .workload = workload,
                        .variant = variant,
                        .threads = (unsigned)threads.at[t],
                        .producers = (unsigned)producers.at[p],
                        .task_ns = (int64_t)sizes.at[z],
                        .scale = chosen->scales.at[s],
                    };
}

plan plan_make(const options *chosen)
{
    refuse_unknown("workload", &chosen->workloads, names_workload);
    refuse_unknown("rival", &chosen->rivals, names_rival);
    refuse_unknown("variant", &chosen->variants, names_variant);

    plan made = {nullptr, 0};
    for (const bench_workload *const *each = registry_workloads(); *each; each++) {
        const bench_workload *workload = *each;
        if (!includes_workload(chosen, workload))
            continue;
        for (unsigned v = 0; v < BENCH_MAX_AXIS && (v == 0 || workload->variants[v]); v++)
            if (includes_variant(chosen, workload->variants[v]))
                add_cases(&made, chosen, workload, v);
    }
    if (made.count == 0)
        refuse("--variants: none of them belongs to the chosen workloads");
    return made;
}
