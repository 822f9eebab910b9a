#include "observe/chrome.h"

#include <unistd.h>

#include "platform/ticks.h"

static const char ending[] = "\n]}\n";

/* The thread may be interrupted between two readings, so the closest of a few pairs counts. */
struct moment moment_now(void)
{
    struct moment best = {0, 0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = ticks_now();
        int64_t time = clock_now();
        uint64_t width = ticks_now() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct moment){before + width / 2, time};
        }
    }
    return best;
}

void chrome_open(struct output *out)
{
    put(out, "{\"otherData\":{\"filch_trace\":1},\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
             "{\"ph\":\"M\",\"pid\":0,\"name\":\"filch\",\"args\":{\"version\":\"");
    put(out, filch_version());
    put(out, "\"}}");
    chrome_checkpoint(out);
}

void chrome_checkpoint(struct output *out)
{
    output_flush(out);
    off_t end = lseek(out->file, 0, SEEK_CUR);
    if (end < 0)
        return;
    chrome_close(out);
    lseek(out->file, end, SEEK_SET);
}

void chrome_close(struct output *out)
{
    put(out, ending);
    output_flush(out);
}

void chrome_event(struct chrome *chrome, const char *phase, unsigned track, const char *category)
{
    struct output *out = chrome->out;
    put(out, ",\n{\"ph\":\"");
    put(out, phase);
    put(out, "\",\"pid\":");
    put_number(out, chrome->pool);
    put(out, ",\"tid\":");
    put_number(out, track);
    if (category) {
        put(out, ",\"cat\":\"");
        put(out, category);
        put(out, "\"");
    }
    put(out, ",\"name\":");
    chrome->has_arguments = false;
}

void chrome_function(struct chrome *chrome, uintptr_t address)
{
    struct known_function *known = &chrome->functions[address % KNOWN_FUNCTIONS];
    if (known->address != address)
        *known = (struct known_function){address, code_locate(address)};
    put(chrome->out, "\"");
    put_code(chrome->out, &known->place);
    put(chrome->out, "\"");
}

static uint64_t nanoseconds(const struct chrome *chrome, int64_t ticks)
{
    return ticks > 0 ? (uint64_t)((double)ticks * chrome->ns_per_tick) : 0;
}

void chrome_instant(struct chrome *chrome, int64_t time)
{
    put(chrome->out, ",\"ts\":");
    put_thousandths(chrome->out, nanoseconds(chrome, time));
}

/* The ends are rounded, not the length, so that spans which nest still do. */
void chrome_span(struct chrome *chrome, int64_t from, int64_t until)
{
    chrome_instant(chrome, from);
    put(chrome->out, ",\"dur\":");
    put_thousandths(chrome->out,
                    until > from ? nanoseconds(chrome, until) - nanoseconds(chrome, from) : 0);
}

void chrome_argument(struct chrome *chrome, const char *name)
{
    put(chrome->out, chrome->has_arguments ? ",\"" : ",\"args\":{\"");
    put(chrome->out, name);
    put(chrome->out, "\":");
    chrome->has_arguments = true;
}

void chrome_number_argument(struct chrome *chrome, const char *name, uint64_t number)
{
    chrome_argument(chrome, name);
    put_number(chrome->out, number);
}

void chrome_time_argument(struct chrome *chrome, const char *name, int64_t ticks)
{
    chrome_argument(chrome, name);
    put_thousandths(chrome->out, nanoseconds(chrome, ticks));
}

void chrome_end(struct chrome *chrome)
{
    put(chrome->out, chrome->has_arguments ? "}}" : "}");
}
