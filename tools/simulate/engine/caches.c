#include "caches.h"

#include "ledger.h"

/* The hardware prefetcher follows this many streams. Once it has seen a stream take that many
 * steps, it keeps that many transfers under way. */
enum { STREAMS = 4, STEPS_TO_LEARN = 3, TRANSFERS_AT_ONCE = 8 };

static struct cpu {
    unsigned socket, cache;
    struct cpu_set same_cache, same_socket;
    struct stream {
        const struct line *last;
        unsigned steps;
    } streams[STREAMS];
    unsigned oldest_stream;
} cpus[MOST_CPUS];

struct line *lines;

static void cpu_set_add(struct cpu_set *set, unsigned cpu)
{
    set->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

void caches_init(void)
{
    for (unsigned cpu = 0; cpu < cpu_count; cpu++) {
        cpus[cpu].socket = (unsigned)((uint64_t)cpu * costs.sockets / cpu_count) % MOST_CPUS;
        cpus[cpu].cache = cpus[cpu].socket * MOST_CPUS + cpu / costs.cpus_per_cache;
        for (unsigned other = 0; other <= cpu; other++) {
            if (cpus[cpu].socket == cpus[other].socket) {
                cpu_set_add(&cpus[cpu].same_socket, other);
                cpu_set_add(&cpus[other].same_socket, cpu);
            }
            if (cpus[cpu].cache == cpus[other].cache) {
                cpu_set_add(&cpus[cpu].same_cache, other);
                cpu_set_add(&cpus[other].same_cache, cpu);
            }
        }
    }
}

unsigned caches_of_cpu(unsigned cpu)
{
    return cpus[cpu].cache;
}

/* A reader needs one copy from within `region`; a writer needs all the copies to lie there. */
static bool is_served_within(const struct line *line, const struct cpu_set *region, bool to_write)
{
    uint64_t inside = 0, outside = 0;
    for (size_t word = 0; word < MOST_CPUS / 64; word++) {
        inside |= line->holders.words[word] & region->words[word];
        outside |= line->holders.words[word] & ~region->words[word];
    }
    return to_write ? !outside : inside != 0;
}

static picoseconds transfer_time(const struct line *line, bool to_write)
{
    const struct cpu *cpu = &cpus[running.cpu];
    return is_served_within(line, &cpu->same_cache, to_write)    ? costs.near_transfer
           : is_served_within(line, &cpu->same_socket, to_write) ? costs.far_transfer
                                                                 : costs.remote_transfer;
}

static void grant(struct line *line, bool to_write)
{
    if (to_write)
        line->holders = (struct cpu_set){};
    line->owner = (uint16_t)(to_write ? running.cpu + 1 : 0);
    cpu_set_add(&line->holders, running.cpu);
}

/* True if nobody had the line, which is now the running thread's. */
static bool claim_if_unused(struct line *line)
{
    bool is_unused = is_served_within(line, &(struct cpu_set){}, true);
    if (is_unused)
        grant(line, true);
    return is_unused;
}

/* Joins the line's queue, and returns when the line will arrive. */
static picoseconds request(struct line *line, bool to_write)
{
    threads_catch_up();
    picoseconds transfer = transfer_time(line, to_write);
    picoseconds start = line->busy_until > running.now ? line->busy_until : running.now;
    line->busy_until = start + (to_write || line->is_modified ? transfer : costs.copy_interval);
    line->is_modified = to_write;
    return start + transfer;
}

static bool continues_stream(const struct line *line)
{
    struct cpu *cpu = &cpus[running.cpu];
    for (struct stream *stream = cpu->streams; stream < cpu->streams + STREAMS; stream++) {
        if (stream->last == line - 1 || stream->last == line + 1) {
            stream->last = line;
            return ++stream->steps >= STEPS_TO_LEARN;
        }
    }
    cpu->streams[cpu->oldest_stream++ % STREAMS] = (struct stream){line, 0};
    return false;
}

static void stall_until(picoseconds end, code_address site, code_address writer)
{
    if (end <= running.now)
        return;
    ledger_add(COST_STALL, site, writer, end - running.now);
    spend_exactly(end - running.now);
}

static void await_prefetch(struct line *line, code_address site)
{
    if (line->prefetcher != running.cpu + 1)
        return;
    line->prefetcher = 0;
    stall_until(line->prefetch_done_at, site, line->writer);
}

void caches_load_slowly(struct line *line, code_address site)
{
    await_prefetch(line, site);
    if (cpu_set_has(&line->holders, running.cpu) || claim_if_unused(line))
        return;
    picoseconds arrival = request(line, false);
    if (continues_stream(line))
        arrival -= transfer_time(line, false) * (TRANSFERS_AT_ONCE - 1) / TRANSFERS_AT_ONCE;
    stall_until(arrival, site, line->writer);
    grant(line, false);
}

void caches_store_slowly(struct line *line)
{
    if (claim_if_unused(line))
        return;
    picoseconds arrival = request(line, true);
    if (arrival > running.thread->stores_done_at)
        running.thread->stores_done_at = arrival;
    grant(line, true);
}

void caches_fence(code_address site)
{
    stall_until(running.thread->stores_done_at, site, 0);
    running.now += costs.atomic;
}

void caches_lock(const volatile void *place, code_address site)
{
    struct line *line = line_of(place);
    caches_fence(site);
    await_prefetch(line, site);
    threads_catch_up();
    if (line->owner != running.cpu + 1 && !claim_if_unused(line)) {
        picoseconds arrival = request(line, true);
        stall_until(arrival, site, line->writer);
        grant(line, true);
    }
    line->is_modified = true;
    line->writer = site;
}

void simulated_prefetch(uintptr_t address, bool to_write)
{
    struct line *line = line_of((const void *)address);
    if ((to_write ? line->owner == running.cpu + 1 : cpu_set_has(&line->holders, running.cpu)) ||
        claim_if_unused(line))
        return;
    line->prefetch_done_at = request(line, to_write);
    line->prefetcher = (uint16_t)(running.cpu + 1);
    grant(line, to_write);
}
