/* The warnings about numbers that are there, but uncertain. */
#include "analysis/warnings.h"

#include <math.h>

#include "base/memory.h"
#include "base/units.h"

enum { ENOUGH_SAMPLES = 100, HIGH_RATE_HZ = 999, MIN_SAMPLES_TO_JUDGE = 20 };

static const double low_rate_share = 0.7;
static const double low_complete_share = 0.9;
static const double high_heap_error_share = 0.15;
static const double notable_hidden_share = 0.05;
static const double notable_blur_share = 0.01;

/* The lowest rate that any process asked for, so that merged recordings raise no false alarm. */
static uint32_t asked_cpu_hz(const struct profile *profile)
{
    uint32_t lowest_hz = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        uint32_t hz = profile->processes.items[i].cpu_hz;
        if (hz && (!lowest_hz || hz < lowest_hz))
            lowest_hz = hz;
    }
    return lowest_hz;
}

static void add_few_samples(struct findings *findings, uint32_t asked_hz)
{
    const struct cost *cpu = &findings->types[TYPE_CPU].total;
    const char *next_step =
        asked_hz < HIGH_RATE_HZ ? "Run it longer, or add --cpu-hz 999." : "Run it longer.";
    if (!cpu->weight || cpu->samples >= ENOUGH_SAMPLES)
        return;
    /* Two standard deviations of a share of one half, the least certain kind. */
    char *cause = cpu->samples
                      ? memory_format("Only %d CPU sample%s: shares may be off by %.0f points.",
                                      (int)cpu->samples, units_plural((double)cpu->samples),
                                      PERCENT / sqrt((double)cpu->samples))
                      : memory_format("No CPU samples: %s of CPU time is too brief to catch.",
                                      units_time(cpu->weight).text);
    warnings_add(findings, "few-samples", ON_CPU, cause, next_step);
}

static void add_cpu_doubts(struct findings *findings, const struct profile *profile)
{
    const struct cost *cpu = &findings->types[TYPE_CPU].total;
    uint32_t asked_hz = asked_cpu_hz(profile);
    add_few_samples(findings, asked_hz);

    double sampled_s = (double)(cpu->weight - findings->unsampled_cpu_us) / SECOND_US;
    if (cpu->samples >= MIN_SAMPLES_TO_JUDGE &&
        (double)cpu->samples < low_rate_share * asked_hz * sampled_s)
        warnings_add(
            findings, "low-rate", ON_CPU,
            memory_format("The CPU was sampled at %.0f Hz, not %u: in the kernel, and wherever "
                          "perf events are not allowed, the kernel's tick limits the rate.",
                          (double)cpu->samples / sampled_s, asked_hz),
            "Totals are still right. For more samples, run it longer.");
    double cut_samples = (double)(findings->stack_samples - findings->complete_samples);
    if (findings->stack_samples >= MIN_SAMPLES_TO_JUDGE &&
        (double)findings->complete_samples < low_complete_share * (double)findings->stack_samples)
        warnings_add(findings, "cut-stacks", ON_ALL,
                     memory_format("%s of CPU stacks are cut, and sit under " LABEL_TRUNCATED
                                   ": they are over %d deep, or pass through code with no unwind "
                                   "table.",
                                   units_share(cut_samples, (double)findings->stack_samples).text,
                                   WIRE_STACK_MAX_FRAMES),
                     "Trust self costs over totals, or build with -fasynchronous-unwind-tables.");
}

static void add_heap_doubt(struct findings *findings, enum type_id type, uint32_t types)
{
    const struct cost *total = &findings->types[type].total;
    double error = selection_error(type, total, total);
    if (error > high_heap_error_share * (double)total->weight)
        warnings_add(findings, "few-heap-samples", types,
                     memory_format("Few heap samples: the %s total may be off by %s.",
                                   type_table[type].is_live ? "live" : "allocated",
                                   units_size(2 * error).text),
                     "Add --heap exact.");
}

static void add_hidden_waits(struct findings *findings)
{
    double hidden_us = (double)findings->hidden_wait_us;
    if (hidden_us > notable_hidden_share * (double)findings->types[TYPE_WALL].total.weight)
        warnings_add(findings, "hidden-waits", ON_WAITS,
                     memory_format("%s of waiting has no stack: the kernel hides the threads of a "
                                   "process that changed its user or is not dumpable.",
                                   units_time(hidden_us).text),
                     "Start the program as the user that it changes to.");
}

void warnings_add_doubts(struct findings *findings, const struct profile *profile)
{
    if (!(profile->imports.types & ON_CPU))
        add_cpu_doubts(findings, profile);
    add_hidden_waits(findings);
    add_heap_doubt(findings, TYPE_ALLOC, ON_ALLOCATED);
    add_heap_doubt(findings, TYPE_LIVE, ON_LIVE);
    warnings_add_symbols(findings, profile);
    warnings_add_generated(findings, profile);
}

static int64_t blur_at_us(const struct profile *profile, const struct grain *grain,
                          int64_t offset_us)
{
    int64_t time_us = profile->start_us + offset_us;
    return offset_us && time_us <= profile->end_us
               ? timeline_blur_us(&profile->timeline, grain, time_us)
               : 0;
}

static void add_coarse_grain(struct findings *findings, const struct profile *profile,
                             const struct query *query, const struct grain *grain, uint32_t types)
{
    double blur_us = fmax((double)blur_at_us(profile, grain, query->from_us),
                          (double)blur_at_us(profile, grain, query->to_us));
    if (blur_us > notable_blur_share * (double)findings->elapsed_us)
        warnings_add(findings, "coarse-range", types,
                     memory_format("The range is an estimate: in a run this long, times are kept "
                                   "only to %s.",
                                   units_time(blur_us).text),
                     "For an exact range, save the recording and give `prof report` its path.");
}

void warnings_add_coarse_range(struct findings *findings, const struct profile *profile,
                               const struct query *query)
{
    const struct timeline *timeline = &profile->timeline;
    add_coarse_grain(findings, profile, query, &timeline->sample_grain, ON_CPU | ON_WAITS);
    add_coarse_grain(findings, profile, query, &timeline->heap_grain, ON_HEAP | ON_MAPPED);
}
