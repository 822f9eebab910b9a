/* The parent's side of a sample: starts the process and reads its report or its fate. */
#include "harness/sample.h"

#include "harness/complain.h"
#include "harness/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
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

static pid_t start(const command *line, bool linked_statically, int output)
{
    char self[PATH_MAX] = "";
    char path[PATH_MAX + sizeof "-static"];
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        refuse("/proc/self/exe: %s", strerror(errno));
    snprintf(path, sizeof path, "%s%s", self, linked_statically ? "-static" : "");

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int error = posix_spawn(&child, path, &actions, NULL, line->argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        refuse("cannot start %s: %s", path, strerror(error));
    return child;
}

static bool read_report(int input, const bench_workload *workload, measurement *taken)
{
    json_t *report = json_loadfd(input, 0, NULL);
    bool whole = json_unpack(report, "{s:F, s:F, s:F}", "wall_s", &taken->wall_s, "cpu_s",
                             &taken->cpu_s, "peak_mib", &taken->peak_mib) == 0;
    FOR_EACH (bench_metric, metric, workload->metrics, name)
        whole = whole && json_unpack(report, "{s:F}", metric->name,
                                     &taken->values[metric - workload->metrics]) == 0;
    json_decref(report);
    return whole;
}

sample_status sample_apart(const bench_case *which, const char *contestant, bool linked_statically,
                           unsigned timeout_s, measurement *taken)
{
    command line = {.count = 0};
    describe(&line, which, contestant, timeout_s);

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        refuse("pipe: %s", strerror(errno));
    pid_t child = start(&line, linked_statically, ends[1]);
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
