#include "fake_leaks.h"

#include <math.h>
#include <string.h>

enum { BLOCK_BYTES = 256, FINER = 8 };

void shim_lost(struct fake_shim *shim, uint32_t stack, uint32_t head, int64_t birth_us,
               uint64_t blocks, uint64_t bytes)
{
    shim_record(shim, WIRE_LOST, stack, MAIN_THREAD, AT(birth_us), head != 0, head, blocks, bytes,
                bytes, blocks * WIRE_BLOCK_SCALE);
}

void shim_scan(struct fake_shim *shim, int64_t at_us, enum wire_scan_method method,
               uint32_t running_threads)
{
    shim_record(shim, WIRE_SCAN, AT(at_us), 0, WIRE_SCAN_DONE, method, false, running_threads, 1,
                0);
}

void shim_exit(struct fake_shim *shim, int64_t at_us)
{
    shim_record(shim, WIRE_END, AT(at_us), WIRE_END_EXIT, 0);
}

struct simulation {
    struct fake_shim shim;
    struct fake_service service;
    unsigned short random[3];
};

static double exponential(struct simulation *run, double mean)
{
    return -mean * log(1 - erand48(run->random));
}

static int64_t slice_before(double time_s)
{
    return (int64_t)(time_s * SECOND) / WIRE_HEAP_SLICE_US * WIRE_HEAP_SLICE_US;
}

static void add_block(struct simulation *run, const struct fake_site *site, uint32_t stack,
                      double birth_s, double chance)
{
    const struct fake_service *service = &run->service;
    double death_s = site->habit == HABIT_EVICTS_OLDEST ? birth_s + site->lifetime_s
                     : site->habit == HABIT_EVICTS_ANY
                         ? birth_s + exponential(run, site->lifetime_s)
                         : INFINITY;
    if (death_s < service->attach_s)
        return;
    uint64_t bytes = (uint64_t)(BLOCK_BYTES / chance);
    uint64_t blocks = (uint64_t)(WIRE_BLOCK_SCALE / chance);
    int64_t birth_us = slice_before(birth_s);
    bool is_old = birth_s < service->attach_s;
    shim_record(&run->shim, WIRE_HEAP,
                AT(is_old ? slice_before(service->attach_s) : birth_us + WIRE_HEAP_SLICE_US),
                is_old ? WIRE_HEAP_PRESENT : WIRE_HEAP_ALLOCATED, WIRE_POOL_HEAP, stack,
                MAIN_THREAD, AT(birth_us), 1, BLOCK_BYTES, bytes, blocks);
    if (death_s < service->end_s)
        shim_record(&run->shim, WIRE_HEAP, AT(slice_before(death_s) + WIRE_HEAP_SLICE_US),
                    WIRE_HEAP_FREED, WIRE_POOL_HEAP, stack, MAIN_THREAD, AT(birth_us), 1,
                    BLOCK_BYTES, bytes, blocks);
    if (site->habit == HABIT_DROPS && erand48(run->random) < 0.95)
        shim_record(&run->shim, WIRE_LOST, stack, MAIN_THREAD, AT(birth_us), false, 0, 1,
                    BLOCK_BYTES, bytes, blocks);
}

static void add_site(struct simulation *run, const struct fake_site *site)
{
    uint32_t stack = shim_frame(&run->shim, 0, PROGRAM_MODULE, site->name);
    double bounds_s[] = {0, run->service.attach_s, run->service.end_s};
    for (size_t phase = 0; phase < 2; phase++) {
        double interval_bytes = run->service.interval_bytes / (phase ? FINER : 1);
        double chance = interval_bytes > 0 ? -expm1(-BLOCK_BYTES / interval_bytes) : 1;
        double gap_s = BLOCK_BYTES / site->bytes_per_s / chance;
        double end_s = fmin(bounds_s[phase + 1], site->until_s > 0 ? site->until_s : INFINITY);
        double birth_s = bounds_s[phase] + exponential(run, gap_s);
        while (birth_s < end_s) {
            add_block(run, site, stack, birth_s, chance);
            birth_s += exponential(run, gap_s);
        }
    }
}

struct profile *profile_of_service(struct fake_service service, const struct fake_site *sites,
                                   size_t site_count)
{
    uint64_t seed = hash_mix(1, service.seed);
    struct simulation run = {shim_join(1, PID, 0, slice_before(service.attach_s)), service, {0}};
    memcpy(run.random, &seed, sizeof run.random);
    for (size_t i = 0; i < site_count; i++)
        add_site(&run, &sites[i]);
    shim_scan(&run.shim, slice_before(service.end_s), WIRE_SCAN_OF_SAMPLES, 2);
    return profile_of(&run.shim);
}

const struct leak_site *site_with(const struct profile *profile, const struct leaks *leaks,
                                  const char *name, enum verdict verdict)
{
    for (size_t i = 0; i < leaks->sites.count; i++) {
        const struct leak_site *site = &leaks->sites.items[i];
        if (site->judgement.verdict == verdict &&
            strcmp(profile->code.functions.items[site->place.function].name, name) == 0)
            return site;
    }
    return NULL;
}

void assert_verdicts(struct profile *profile, const struct suppressions *suppressions,
                     const char *expected)
{
    struct leaks *leaks = leaks_new(profile, &(struct query){0}, suppressions);
    struct text lines = {0};
    for (size_t i = 0; i < leaks->sites.count; i++) {
        const struct leak_site *site = &leaks->sites.items[i];
        text_format(&lines, "%s %s %lld\n", verdict_names[site->judgement.verdict],
                    profile->code.functions.items[site->place.function].name,
                    (long long)site->place.cost.weight);
    }
    assert_string_equal(text_string(&lines), expected);
    text_free(&lines);
    leaks_free(leaks);
    profile_free(profile);
}
