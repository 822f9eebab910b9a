/* The parent's side of a sample: starts the process and reads its report or its fate. */
#include "harness/sample.h"

#include "harness/complain.h"
#include "harness/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 12, WORD_SIZE = 128 };

typedef struct {
    char *argv[MAX_WORDS];
    char words[MAX_WORDS][WORD_SIZE];
    size_t count;
} command;

__attribute__((format(printf, 2, 3))) static void add_word(command *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->words[line->count], WORD_SIZE, format, arguments);
    va_end(arguments);
    line->argv[line->count] = line->words[line->count];
    line->count++;
}

static void describe(command *line, const bench_case *which, const char *contestant,
                     unsigned timeout_s)
{
    add_word(line, "filch-bench");
    add_word(line, "%s", which->workload->name);
    add_word(line, "--once=%s", contestant);
    add_word(line, "--threads=%u", which->threads);
    add_word(line, "--scale=%.17g", which->scale);
    add_word(line, "--timeout=%u", timeout_s);
    if (case_variant(which))
        add_word(line, "--variants=%s", case_variant(which));
    if (which->producers)
        add_word(line, "--producers=%u", which->producers);
    if (which->task_ns)
        add_word(line, "--task-sizes=%lld", (long long)which->task_ns);
}

/* The loader only warns of a library that it cannot preload, and filch would race against itself.
 */
const char *sample_other_version(const char *library)
{
    if (!strchr(library, '/') || strpbrk(library, " :"))
        refuse("--against: '%s' must be a path with a slash, and no space or colon", library);
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        refuse("--against: %s", dlerror());
    const char *(*version)(void);
    *(void **)&version = dlsym(handle, "filch_version");
    if (!version)
        refuse("--against: %s is not a build of libfilch", library);
    return version();
}

/* This process's environment, with `library` preloaded: its symbols then come before those of the
 * libfilch that the program was linked with, whatever the two sonames are. The loader heeds the
 * last LD_PRELOAD. The caller frees the list.
 */
static char **environment_with(const char *library)
{
    static char preload[PATH_MAX + sizeof "LD_PRELOAD="];
    size_t count = 0;
    while (environ[count])
        count++;
    char **list = memcpy(bench_alloc(count + 2, sizeof *list), environ, count * sizeof *list);
    if (library) {
        snprintf(preload, sizeof preload, "LD_PRELOAD=%s", library);
        list[count] = preload;
    }
    return list;
}

static pid_t start(const command *line, const options *chosen, filch_build build, int output)
{
    char self[PATH_MAX] = "";
    char path[PATH_MAX + sizeof "-static"];
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        refuse("/proc/self/exe: %s", strerror(errno));
    snprintf(path, sizeof path, "%s%s", self, build == BUILD_STATIC ? "-static" : "");

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    char **environment = environment_with(build == BUILD_OTHER ? chosen->against : nullptr);
    int error = posix_spawn(&child, path, &actions, nullptr, line->argv, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        refuse("cannot start %s: %s", path, strerror(error));
    return child;
}

static bool read_report(int input, const bench_workload *workload, measurement *taken)
{
    json_t *report = json_loadfd(input, 0, nullptr);
    bool whole = json_unpack(report, "{s:F, s:F, s:F}", "wall_s", &taken->wall_s, "cpu_s",
                             &taken->cpu_s, "peak_mib", &taken->peak_mib) == 0;
    FOR_EACH (bench_metric, metric, workload->metrics, name)
        whole = whole && json_unpack(report, "{s:F}", metric->name,
                                     &taken->values[metric - workload->metrics]) == 0;
    json_decref(report);
    return whole;
}

sample_status sample_apart(const options *chosen, const bench_case *which, const char *contestant,
                           filch_build build, measurement *taken)
{
    command line = {.count = 0};
    describe(&line, which, contestant, chosen->timeout_s);

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        refuse("pipe: %s", strerror(errno));
    pid_t child = start(&line, chosen, build, ends[1]);
    close(ends[1]);
    bool reported = read_report(ends[0], which->workload, taken);
    close(ends[0]);

    int fate;
    if (waitpid(child, &fate, 0) != child)
        refuse("waitpid: %s", strerror(errno));
    if (WIFSIGNALED(fate))
        return WTERMSIG(fate) == SIGALRM ? SAMPLE_HUNG : SAMPLE_FAILED;
    if (WEXITSTATUS(fate) == EXIT_WRONG)
        return SAMPLE_WRONG;
    return WEXITSTATUS(fate) == 0 && reported ? SAMPLE_OK : SAMPLE_FAILED;
}
