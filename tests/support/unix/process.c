#include "support/process.h"

#include "support/waiting.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long number_in(const char *text)
{
    return strtol(text, nullptr, 10);
}

const char *thread_status(pid_t thread, const char *field)
{
    static thread_local char line[256];
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", (int)thread);
    FILE *file = fopen(path, "r");
    if (!file)
        return "";

    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, field, strlen(field)) == 0;
    fclose(file);
    if (!found)
        return "";
    line[strcspn(line, "\n")] = '\0';
    return line + strlen(field) + strlen("\t");
}

int list_threads(const char *prefix, pid_t ids[MAX_LISTED_THREADS])
{
    DIR *tasks = opendir("/proc/self/task");
    REQUIRE(tasks);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) {
        pid_t id = (pid_t)number_in(entry->d_name);
        if (id == 0 || strncmp(thread_status(id, "Name:"), prefix, strlen(prefix)) != 0)
            continue;
        if (ids) {
            REQUIRE(count < MAX_LISTED_THREADS);
            ids[count] = id;
        }
        count++;
    }
    closedir(tasks);
    return count;
}

bool thread_is_asleep(pid_t thread)
{
    return thread_status(thread, "State:")[0] == 'S';
}

long context_switches(const char *prefix)
{
    pid_t ids[MAX_LISTED_THREADS];
    long total = 0;
    for (int i = list_threads(prefix, ids); i-- > 0;) {
        total += number_in(thread_status(ids[i], "voluntary_ctxt_switches:"));
        total += number_in(thread_status(ids[i], "nonvoluntary_ctxt_switches:"));
    }
    return total;
}

bool stays_silent(const char *prefix)
{
    pid_t ids[MAX_LISTED_THREADS];
    int count = list_threads(prefix, ids);
    if (count == 0) /* they have yet to name themselves */
        return false;
    for (int i = 0; i < count; i++)
        if (!thread_is_asleep(ids[i]))
            return false;
    long before = context_switches(prefix);
    sleep_ns(200 * MILLISECOND);
    return context_switches(prefix) == before;
}

int usable_cpus(void)
{
    cpu_set_t mask;
    REQUIRE_OK(sched_getaffinity(0, sizeof mask, &mask));
    return CPU_COUNT(&mask);
}

void confine_to_cpus(int count)
{
    cpu_set_t mask;
    REQUIRE_OK(sched_getaffinity(0, sizeof mask, &mask));
    for (size_t cpu = CPU_SETSIZE - 1; CPU_COUNT(&mask) > count; cpu--)
        CPU_CLR(cpu, &mask);
    REQUIRE_OK(sched_setaffinity(0, sizeof mask, &mask));
}

long resident_bytes(void)
{
    return number_in(thread_status(getpid(), "VmRSS:")) * 1024;
}

child_outcome run_in_child(void (*body)(void *), void *arg)
{
    FILE *output = tmpfile();
    REQUIRE(output);
    fflush(nullptr);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        body(arg);
        fflush(stdout);
        _exit(0);
    }

    child_outcome outcome = {};
    REQUIRE_EQ(waitpid(child, &outcome.status, 0), child);
    REQUIRE_GE(pread(fileno(output), outcome.output, sizeof outcome.output - 1, 0), 0);
    fclose(output);
    return outcome;
}
