/* filch-torture: plays rounds (round.h) until told to stop or something breaks. */
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "delays.h"
#include "round.h"

static const char usage[] =
    "usage: filch-torture [OPTION...]\n"
    "\n"
    "Runs random programs over the whole API, and checks each against a ledger.\n"
    "\n"
    "  --seconds N    go on for at least this long (default 10, or 0 with --rounds or --tasks)\n"
    "  --tasks N      and until this many tasks have run; forks are counted apart\n"
    "  --rounds N     and until this many rounds are done\n"
    "  --seed N       the first round's seed (default: from the clock); each round adds 1\n"
    "  --repeat       play the same seed every round, to make a failure happen again\n"
    "  --workers N    the most workers of a pool, from 1 to 256 (default 256)\n"
    "  --flood N      a flood has at most 2^N tasks, from 0 to 19 (default 19)\n"
    "  --patience N   call a round hung after this many seconds (default 60)\n"
    "  --verbose      print each round's plan\n";

struct options {
    uint64_t seconds, tasks, rounds, seed, workers, flood, patience;
    bool repeat, verbose;
};

static uint64_t number(const char *option, uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(optarg, &end, 10);
    if (isdigit((unsigned char)*optarg) && !*end && !errno && value >= least && value <= most)
        return value;
    fprintf(stderr,
            "filch-torture: --%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'\n",
            option, least, most, optarg);
    exit(2);
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {{"seconds", required_argument, nullptr, 's'},
                                          {"tasks", required_argument, nullptr, 't'},
                                          {"rounds", required_argument, nullptr, 'n'},
                                          {"seed", required_argument, nullptr, 'S'},
                                          {"workers", required_argument, nullptr, 'w'},
                                          {"flood", required_argument, nullptr, 'f'},
                                          {"patience", required_argument, nullptr, 'p'},
                                          {"repeat", no_argument, nullptr, 'r'},
                                          {"verbose", no_argument, nullptr, 'v'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {nullptr, 0, nullptr, 0}};
    struct options options = {.seed = (uint64_t)time(nullptr) * 1000000,
                              .workers = MOST_WORKERS,
                              .flood = MOST_FLOOD_BITS,
                              .patience = 60};
    int index = 0;
    for (int letter; (letter = getopt_long(argc, argv, "h", known, &index)) != -1;) {
        const char *name = known[index].name;
        switch (letter) {
        case 's':
            options.seconds = number(name, 1, INT32_MAX);
            break;
        case 't':
            options.tasks = number(name, 1, UINT64_MAX);
            break;
        case 'n':
            options.rounds = number(name, 1, UINT64_MAX);
            break;
        case 'S':
            options.seed = number(name, 0, UINT64_MAX);
            break;
        case 'w':
            options.workers = number(name, 1, MOST_WORKERS);
            break;
        case 'f':
            options.flood = number(name, 0, MOST_FLOOD_BITS);
            break;
        case 'p':
            options.patience = number(name, 1, INT32_MAX);
            break;
        case 'r':
            options.repeat = true;
            break;
        case 'v':
            options.verbose = true;
            break;
        default:
            fputs(usage, letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? 0 : 2);
        }
    }
    if (optind < argc) {
        fprintf(stderr, "filch-torture: unexpected argument '%s'\n%s", argv[optind], usage);
        exit(2);
    }
    if (!options.seconds && !options.tasks && !options.rounds)
        options.seconds = 10;
    return options;
}

static void print_totals(const char *verdict, const struct totals *totals, int64_t elapsed)
{
    printf("%s: %" PRIu64 " rounds in %.1f s (%.1f s of CPU); %" PRIu64 " tasks run, %" PRIu64
           " cancelled; %" PRIu64 " forks, %" PRIu64 " steals, %" PRIu64 " workers started\n",
           verdict, totals->rounds, (double)elapsed / SECONDS, (double)clock() / CLOCKS_PER_SEC,
           totals->tasks, totals->cancelled, totals->forks, totals->steals, totals->threads);
}

int main(int argc, char **argv)
{
    const int64_t progress_interval = INT64_C(60) * SECONDS;
    struct options options = read_options(argc, argv);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    printf("first seed %" PRIu64 "\n", options.seed);
    watchdog_start((unsigned)options.patience);

    struct totals totals = {};
    int64_t began = now_ns(), elapsed = 0;
    while (elapsed < (int64_t)options.seconds * SECONDS || totals.tasks < options.tasks ||
           totals.rounds < options.rounds) {
        struct plan plan = plan_from_seed(options.seed + (options.repeat ? 0 : totals.rounds),
                                          (unsigned)options.workers);
        if (plan.flood_bits > options.flood)
            plan.flood_bits = (unsigned)options.flood;
        if (options.verbose)
            plan_print(&plan, stdout);
        round_play(&plan, &totals);

        int64_t before = elapsed;
        elapsed = now_ns() - began;
        if (elapsed / progress_interval > before / progress_interval)
            print_totals("so far", &totals, elapsed);
    }
    watchdog_stop();
    print_totals("passed", &totals, elapsed);
    return 0;
}
