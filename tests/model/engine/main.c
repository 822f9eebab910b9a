/* The command line of the model checker. */
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engine.h"

static const char usage[] =
    "usage: test-model [OPTION...] [CHECK or FILE.c...]\n"
    "  --list           name the checks\n"
    "  --bound N        try every execution with at most N deviations\n"
    "  --samples N      then try N random executions\n"
    "  --seed N         of the random search\n"
    "  --mutants        after the checks, name each mutant and say if its line was reached\n"
    "  --weaken MUTANT  run with that ordering, fence or write taken away\n";

/* From the linker. */
extern const struct model_check __start_model_checks[], __stop_model_checks[];
extern struct model_site __start_model_sites[], __stop_model_sites[];

static struct {
    long bound, samples; /* negative for each check's own */
    long seed;
    bool lists, names_mutants;
} options = {.bound = -1, .samples = -1};

[[noreturn]] static void refuse(const char *complaint, const char *word)
{
    fprintf(stderr, "test-model: %s '%s'\n%s", complaint, word, usage);
    _exit(2);
}

static long number(const char *text)
{
    char *rest;
    long value = strtol(text, &rest, 10);
    if (rest == text || *rest || value < 0)
        refuse("expected a number, not", text);
    return value;
}

static const char *mutant_name(const struct model_site *site, unsigned bit)
{
    static char name[256];
    const char *lost = bit == MODEL_ACQUIRES                     ? "acquire"
                       : bit == MODEL_WRITES                     ? "write"
                       : bit == MODEL_RELEASES                   ? "release"
                       : bit == MODEL_ACQUIRES_ON_FAILURE        ? "failure-acquire"
                       : site->operation == MODEL_BARRIER        ? "barrier"
                       : site->operation == MODEL_COMPILER_FENCE ? "compiler-fence"
                                                                 : "fence";
    snprintf(name, sizeof name, "%s:%d:%s", site_path(site), site->line, lost);
    return name;
}

/* A line in a header has a site in each file that includes it. */
static void weaken(const char *mutant)
{
    bool found = false;
    for (struct model_site *site = __start_model_sites; site < __stop_model_sites; site++) {
        for (unsigned bit = 1; bit <= MODEL_WRITES; bit *= 2) {
            if ((site->strength & bit) && strcmp(mutant_name(site, bit), mutant) == 0) {
                site->strength &= ~bit;
                found = true;
            }
        }
    }
    if (!found)
        refuse("there is no mutant", mutant);
}

static void name_mutants(void)
{
    for (const struct model_site *site = __start_model_sites; site < __stop_model_sites; site++)
        for (unsigned bit = 1; bit <= MODEL_WRITES; bit *= 2)
            if (site->strength & bit)
                printf("mutant %s %s %s\n", mutant_name(site, bit), site->function,
                       site->reached ? "reached" : "unreached");
}

static void run(const struct model_check *check)
{
    unsigned bound = options.bound < 0 ? check->bound : (unsigned)options.bound;
    uint64_t samples = options.samples < 0 ? check->samples : (uint64_t)options.samples;
    if (options.lists) {
        printf("%s %u %" PRIu64 "\n", check->name, bound, samples);
        return;
    }
    search_exhaustively(bound);
    struct totals totals = threads_run(check);
    if (samples) {
        search_randomly((uint64_t)options.seed, samples);
        threads_run(check);
    }
    printf("passed %s: all %" PRIu64 " executions within bound %u", check->name, totals.executions,
           bound);
    if (totals.frozen)
        printf(" (%" PRIu64 " with a frozen thread)", totals.frozen);
    printf(", and %" PRIu64 " random ones\n", samples);
    fflush(stdout);
}

/* NULL selects all. */
static void run_selected(const char *word)
{
    bool found = false;
    for (const struct model_check *check = __start_model_checks; check < __stop_model_checks;
         check++) {
        if (!word || !strcmp(word, check->name) || !strcmp(word, basename(check->file))) {
            run(check);
            found = true;
        }
    }
    if (!found)
        refuse("there is no check", word ? word : "at all");
}

static void report_crash(int signal_number)
{
    model_fail("crashed with signal %d in thread %d", signal_number, running);
}

int main(int argc, char **argv)
{
    static const struct option known[] = {{"list", no_argument, nullptr, 'l'},
                                          {"bound", required_argument, nullptr, 'b'},
                                          {"samples", required_argument, nullptr, 'n'},
                                          {"seed", required_argument, nullptr, 's'},
                                          {"mutants", no_argument, nullptr, 'm'},
                                          {"weaken", required_argument, nullptr, 'w'},
                                          {nullptr, 0, nullptr, 0}};
    for (int option; (option = getopt_long(argc, argv, ":", known, nullptr)) != -1;) {
        if (option == 'l')
            options.lists = true;
        else if (option == 'b')
            options.bound = number(optarg);
        else if (option == 'n')
            options.samples = number(optarg);
        else if (option == 's')
            options.seed = number(optarg);
        else if (option == 'm')
            options.names_mutants = true;
        else if (option == 'w')
            weaken(optarg);
        else
            refuse("unknown or incomplete option", argv[optind - 1]);
    }
    struct sigaction on_crash = {.sa_handler = report_crash};
    sigaction(SIGSEGV, &on_crash, nullptr);
    sigaction(SIGABRT, &on_crash, nullptr);

    if (optind == argc)
        run_selected(nullptr);
    for (int i = optind; i < argc; i++)
        run_selected(argv[i]);
    if (options.names_mutants)
        name_mutants();
    /* The library's destructors cannot run outside an execution. */
    fflush(stdout);
    _exit(0);
}
