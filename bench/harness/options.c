#include "harness/options.h"

#include "harness/complain.h"
#include "harness/values.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 4096, MAX_TIMEOUT_S = 86400 };
enum { DEFAULT_RUNS = 5, QUICK_RUNS = 3, DEFAULT_TIMEOUT_S = 60 };
#define SMOKE_SCALE 0.001

static const char usage[] =
    "Usage: filch-bench [OPTION]... [WORKLOAD]...\n"
    "       filch-bench --show RESULTS.json... [--format FORMAT] [--json MERGED.json]\n"
    "       filch-bench --compare OLD.json NEW.json\n"
    "Races filch against other thread pools and checks every answer.\n"
    "A WORKLOAD is a name, a family or a pattern such as 'fib*'; the default is all.\n"
    "A LIST is separated by commas.\n"
    "\n"
    "  --list             name the workloads, their variants and their contestants\n"
    "  --quick            a short race against serial code and the mutex pool\n"
    "  --smoke            every workload once, tiny: checks answers, times nothing useful\n"
    "  --rivals LIST      only these rivals, or 'none'; filch always runs\n"
    "  --variants LIST    only these variants of the workloads that have some\n"
    "  --threads LIST     thread counts (for most workloads: 1, 2, 4, ... all CPUs)\n"
    "  --producers LIST   submitting threads, for the workloads that have some\n"
    "  --task-sizes LIST  such as 100ns,1us, for the workloads that have a task size\n"
    "  --scale LIST       multiply the amount of work; 1,10 shows whether cost is linear\n"
    "  --static           also run filch linked statically\n"
    "  --against LIBRARY  also run filch on another build of libfilch.so, taking turns\n"
    "  --targets          also judge each row by the goal that filch's developers set\n"
    "  --runs N           samples per contestant (default 5)\n"
    "  --timeout SECONDS  call a sample hung after this long (default 60)\n"
    "  --format FORMAT    table (the default), brief, csv or json\n"
    "  --json FILE        also save the results as JSON\n"
    "  --csv FILE         also save the results as CSV\n"
    "  --quiet            show no progress\n"
    "  --once CONTESTANT  take one sample in this process, for a profiler or debugger\n"
    "  --help             show this text\n";

static const struct option known_options[] = {
    {"list", no_argument, nullptr, 'l'},
    {"quick", no_argument, nullptr, 'k'},
    {"smoke", no_argument, nullptr, 'm'},
    {"rivals", required_argument, nullptr, 'r'},
    {"variants", required_argument, nullptr, 'v'},
    {"threads", required_argument, nullptr, 't'},
    {"producers", required_argument, nullptr, 'p'},
    {"task-sizes", required_argument, nullptr, 'z'},
    {"scale", required_argument, nullptr, 'x'},
    {"static", no_argument, nullptr, 'a'},
    {"against", required_argument, nullptr, 'b'},
    {"targets", no_argument, nullptr, 'g'},
    {"runs", required_argument, nullptr, 'n'},
    {"timeout", required_argument, nullptr, 'w'},
    {"format", required_argument, nullptr, 'f'},
    {"json", required_argument, nullptr, 'j'},
    {"csv", required_argument, nullptr, 'c'},
    {"quiet", no_argument, nullptr, 'q'},
    {"once", required_argument, nullptr, 'o'},
    {"show", no_argument, nullptr, 's'},
    {"compare", no_argument, nullptr, 'd'},
    {"help", no_argument, nullptr, 'h'},
    {nullptr, 0, nullptr, 0},
};

static output_format parse_format(char *text)
{
    static const char *const names[] = {[FORMAT_TABLE] = "table",
                                        [FORMAT_BRIEF] = "brief",
                                        [FORMAT_CSV] = "csv",
                                        [FORMAT_JSON] = "json"};
    const char *name = parse_name("--format", text);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return (output_format)i;
    refuse("--format: '%s' is not table, brief, csv or json", name);
}

static void set_mode(options *chosen, run_mode mode)
{
    if (chosen->mode != MODE_RACE && chosen->mode != mode)
        refuse("choose only one of --list, --once, --show and --compare");
    chosen->mode = mode;
}

static void apply(options *chosen, int option, char *value)
{
    /* clang-format off */
    switch (option) {
    case 'l': set_mode(chosen, MODE_LIST); break;
    case 's': set_mode(chosen, MODE_SHOW); break;
    case 'd': set_mode(chosen, MODE_COMPARE); break;
    case 'o': set_mode(chosen, MODE_ONCE); chosen->contestant = parse_name("--once", value); break;
    case 'k': chosen->quick = true; break;
    case 'm': chosen->smoke = true; break;
    case 'a': chosen->with_static = true; break;
    case 'b': chosen->against = value; break;
    case 'g': chosen->with_targets = true; break;
    case 'q': chosen->quiet = true; break;
    case 'r': parse_names("--rivals", value, &chosen->rivals); break;
    case 'v': parse_names("--variants", value, &chosen->variants); break;
    case 't': parse_counts("--threads", value, MAX_THREADS, &chosen->threads); break;
    case 'p': parse_counts("--producers", value, MAX_THREADS, &chosen->producers); break;
    case 'z': parse_durations("--task-sizes", value, &chosen->task_ns); break;
    case 'x': parse_scales("--scale", value, &chosen->scales); break;
    case 'n': chosen->runs = parse_count("--runs", value, MAX_RUNS); break;
    case 'w': chosen->timeout_s = parse_count("--timeout", value, MAX_TIMEOUT_S); break;
    case 'f': chosen->format = parse_format(value); break;
    case 'j': chosen->json_path = value; break;
    case 'c': chosen->csv_path = value; break;
    case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
    default: refuse("see --help for the options"); /* getopt has named the culprit */
    }
    /* clang-format on */
}

static void take_operands(options *chosen, int count, char **operands)
{
    if (chosen->mode == MODE_SHOW && count == 0)
        refuse("--show needs a results file");
    if (chosen->mode == MODE_COMPARE && count != 2)
        refuse("--compare needs two results files, the old and the new");
    if (chosen->mode == MODE_SHOW || chosen->mode == MODE_COMPARE)
        chosen->files = operands;
    else
        for (int i = 0; i < count; i++)
            parse_names("workload", operands[i], &chosen->workloads);
}

static void fill_in_defaults(options *chosen)
{
    if (chosen->runs == 0)
        chosen->runs = chosen->smoke ? 1 : chosen->quick ? QUICK_RUNS : DEFAULT_RUNS;
    if (chosen->scales.count == 0)
        chosen->scales = (number_list){{chosen->smoke ? SMOKE_SCALE : 1}, 1};
    if (chosen->smoke && chosen->threads.count == 0)
        chosen->threads = (number_list){{2}, 1};
    if (chosen->quick && chosen->rivals.count == 0)
        chosen->rivals = (name_list){{"serial", "mutex"}, 2};
    if (chosen->timeout_s == 0 && chosen->mode != MODE_ONCE)
        chosen->timeout_s = DEFAULT_TIMEOUT_S;
}

void options_parse(options *chosen, int argc, char **argv)
{
    *chosen = (options){.mode = MODE_RACE};
    for (int option; (option = getopt_long(argc, argv, "h", known_options, nullptr)) != -1;)
        apply(chosen, option, optarg);
    take_operands(chosen, argc - optind, argv + optind);
    fill_in_defaults(chosen);
}
