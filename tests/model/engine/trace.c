/* The steps of the present execution, printed if it fails. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "engine.h"

enum { KEPT_STEPS = 1024 };

static struct step {
    const struct model_site *site;
    const volatile void *place;
    uint64_t value;
    const char *remark;
    int thread;
} steps[KEPT_STEPS];

static unsigned step_count;
static const char *check_name;

void trace_begin(const char *check)
{
    check_name = check;
    step_count = 0;
}

void trace_add(const struct model_site *site, const volatile void *place, uint64_t value,
               const char *remark)
{
    steps[step_count++ % KEPT_STEPS] = (struct step){site, place, value, remark, running};
}

const char *site_path(const struct model_site *site)
{
    size_t length = strlen(SOURCE_ROOT);
    /* ccache makes paths relative to the build folder. */
    return site->file +
           (strncmp(site->file, SOURCE_ROOT, length) == 0 ? length : strspn(site->file, "./"));
}

void model_fail(const char *format, ...)
{
    static const char *const operations[] = {"load",  "store", "exchange", "add", "sub",
                                             "and",   "or",    "xor",      "cas", "cas",
                                             "fence", "fence", "barrier",  "call"};
    for (unsigned i = step_count > KEPT_STEPS ? step_count - KEPT_STEPS : 0; i < step_count; i++) {
        const struct step *step = &steps[i % KEPT_STEPS];
        printf("thread %d  %s:%d %s: %s", step->thread, site_path(step->site), step->site->line,
               step->site->function, operations[step->site->operation]);
        if (step->place)
            printf(" %p = %" PRIx64, step->place, step->value);
        printf(" %s\n", step->remark);
    }
    printf("FAILED %s: ", check_name);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    fflush(stdout);
    _exit(1);
}
