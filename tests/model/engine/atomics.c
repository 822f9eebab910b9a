/* Atomic operations. Memory holds a variable's newest value, and its history the last few. */
#include <string.h>

#include "engine.h"

/* A store becomes visible in the end, or else whoever polls for it would seem to hang. */
enum { MOST_STALE_READS = 16 };

static struct variable {
    struct version {
        uint64_t value;
        struct clock released;
    } history[HISTORY];
    unsigned newest;
    unsigned stale_reads; /* since it last changed */
} variables[MAX_VARIABLES];

static unsigned variable_count;

void atomics_reset(void)
{
    variable_count = 0;
}

static uint64_t bits_at(const volatile void *place, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, (const void *)place, size);
    return bits;
}

static unsigned variable_at(const volatile void *place, size_t size, unsigned access,
                            const void *code)
{
    if (!memory_is_watched(place))
        model_fail("an atomic variable lies at a wild address: %p", place);
    memory_access(place, size, ACCESS_ATOMIC | access, code);
    uint16_t *number = memory_variable(place);
    if (!*number) {
        if (++variable_count == MAX_VARIABLES)
            model_fail("the check uses more than %d atomic variables", MAX_VARIABLES);
        *number = (uint16_t)variable_count;
        variables[*number].history[0] = (struct version){.value = bits_at(place, size)};
        variables[*number].newest = variables[*number].stale_reads = 0;
        relacy_reset(*number);
    }
    return *number;
}

static uint64_t read_version(unsigned number, unsigned index, bool acquires)
{
    const struct version *version = &variables[number].history[index];
    if (acquires)
        memory_acquire_from(&version->released);
    return version->value;
}

static void write_version(unsigned number, unsigned index, struct version version, bool releases,
                          volatile void *place, size_t size)
{
    memcpy((void *)place, &version.value, size);
    version.value = bits_at(place, size);
    if (releases)
        memory_release_to(&version.released);
    variables[number].history[index] = version;
    variables[number].newest = index;
    variables[number].stale_reads = 0;
}

/* A read-modify-write continues the release sequence. */
static void replace(unsigned number, unsigned strength, volatile void *place, size_t size,
                    uint64_t value)
{
    bool acquires = strength & MODEL_ACQUIRES, releases = strength & MODEL_RELEASES;
    unsigned newest = variables[number].newest;
    read_version(number, newest, acquires);
    struct version next = {strength & MODEL_WRITES ? value : bits_at(place, size),
                           variables[number].history[newest].released};
    write_version(number, relacy_modify(number, acquires, releases), next, releases, place, size);
}

uint64_t model_load(struct model_site *site, const volatile void *place, size_t size)
{
    threads_step(site);
    bool acquires = site->strength & MODEL_ACQUIRES;
    unsigned number = variable_at(place, size, ACCESS_READ, __builtin_return_address(0));
    unsigned index = variables[number].stale_reads < MOST_STALE_READS
                         ? relacy_load(number, acquires)
                         : relacy_load_newest(number, acquires);
    variables[number].stale_reads += index != variables[number].newest;
    uint64_t value = read_version(number, index, acquires);
    trace_add(site, place, value, index == variables[number].newest ? "" : "STALE");
    return value;
}

void model_store(struct model_site *site, volatile void *place, size_t size, uint64_t value)
{
    threads_step(site);
    if (!(site->strength & MODEL_WRITES))
        return;
    bool releases = site->strength & MODEL_RELEASES;
    unsigned number = variable_at(place, size, ACCESS_WRITE, __builtin_return_address(0));
    write_version(number, relacy_store(number, releases), (struct version){.value = value},
                  releases, place, size);
    trace_add(site, place, value, "");
}

static uint64_t apply(enum model_operation operation, uint64_t value, uint64_t operand)
{
    switch (operation) {
    case MODEL_ADD:
        return value + operand;
    case MODEL_SUB:
        return value - operand;
    case MODEL_AND:
        return value & operand;
    case MODEL_OR:
        return value | operand;
    case MODEL_XOR:
        return value ^ operand;
    default:
        return operand;
    }
}

uint64_t model_modify(struct model_site *site, volatile void *place, size_t size, uint64_t operand)
{
    threads_step(site);
    unsigned number = variable_at(place, size, ACCESS_WRITE, __builtin_return_address(0));
    uint64_t before = bits_at(place, size);
    replace(number, site->strength, place, size, apply(site->operation, before, operand));
    trace_add(site, place, bits_at(place, size), "");
    return before;
}

bool model_compare_exchange(struct model_site *site, volatile void *place, size_t size,
                            void *expected, uint64_t desired)
{
    const void *code = __builtin_return_address(0);
    threads_step(site);
    memory_access(expected, size, ACCESS_READ, code);
    unsigned number = variable_at(place, size, ACCESS_WRITE, code);
    if (bits_at(place, size) == bits_at(expected, size) &&
        !(site->operation == MODEL_WEAK_CAS && search_decide(DECIDE_SPURIOUS_FAILURE))) {
        replace(number, site->strength, place, size, desired);
        trace_add(site, place, desired, "");
        return true;
    }
    bool acquires = site->strength & MODEL_ACQUIRES_ON_FAILURE;
    uint64_t seen = read_version(number, relacy_load_newest(number, acquires), acquires);
    memory_access(expected, size, ACCESS_WRITE, code);
    memcpy(expected, &seen, size);
    trace_add(site, place, seen, "failed");
    return false;
}

void model_fence(struct model_site *site)
{
    site->reached = true;
    if (site->operation == MODEL_COMPILER_FENCE)
        return;
    threads_step(site);
    if (site->strength)
        relacy_fence();
    trace_add(site, nullptr, 0, site->strength ? "" : "REMOVED");
}

bool model_barrier(struct model_site *site)
{
    threads_step(site);
    if (system_has_barrier && site->strength)
        relacy_fence_all_threads();
    else if (system_has_barrier)
        relacy_fence();
    trace_add(site, nullptr, system_has_barrier, site->strength ? "" : "A MERE FENCE");
    return system_has_barrier;
}

void atomics_synchronize(volatile void *place)
{
    unsigned number = variable_at(place, 4, ACCESS_WRITE, __builtin_return_address(0));
    replace(number, MODEL_ACQUIRES | MODEL_RELEASES, place, 4, bits_at(place, 4));
}

uint32_t atomics_read_newest(const volatile void *place)
{
    unsigned number = variable_at(place, 4, ACCESS_READ, __builtin_return_address(0));
    return (uint32_t)read_version(number, relacy_load_newest(number, false), false);
}
