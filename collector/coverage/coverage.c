#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "coverage/audit.h"

struct unseen *audit_add(struct audit *audit, struct warning warning, uint32_t lacks)
{
    array_push(&audit->coverage->parts, (struct unseen){.warning = warning, .lacks = lacks});
    return array_last(&audit->coverage->parts);
}

int64_t audit_overlap_us(const struct audit *audit, int64_t start_us, int64_t end_us)
{
    start_us = greater(start_us, audit->scope->from_us);
    return greater(lesser(end_us, audit->scope->to_us), start_us) - start_us;
}

static bool has_range(const struct coverage_scope *scope)
{
    return scope->from_us != INT64_MIN || scope->to_us != INT64_MAX;
}

bool audit_is_of_all(const struct audit *audit)
{
    return !has_range(audit->scope) &&
           audit->coverage->process_count + 1 == audit->profile->processes.count;
}

bool audit_judges(const struct audit *audit, size_t process)
{
    return audit->scope->keeps_process[process] && !audit->scope->is_passed_over[process];
}

size_t audit_count_processes(const struct audit *audit, process_test *test, const void *context,
                             const struct process **first)
{
    size_t count = 0;
    for (size_t i = 1; i < audit->profile->processes.count; i++) {
        if (test(audit, i, context) && !count++)
            *first = &audit->profile->processes.items[i];
    }
    return count;
}

void audit_name_processes(struct text *text, const struct process *first, size_t count)
{
    text_format(text, "\"%s\"", first->name);
    if (count > 1)
        text_format(text, " and %zu other process%s", count - 1, count > 2 ? "es" : "");
}

static int64_t profiled_until_us(const struct process *process)
{
    return process->obstacle ? process->unprofiled_from_us : process->end_us;
}

/* A store's range and an attached collector both take what time they are given. */
static bool is_seen_in_part(const struct profile *profile, const struct process *process)
{
    return !profile->launch.command && (process->ending == PROCESS_DETACHED ||
                                        process->start_us - process->program_start_us > SECOND_US);
}

struct lifetime {
    double missing_us;
    double selected_missing_us;
    double selected_cpu_us; /* What the kernel counted in its selected holes. */
};

static struct lifetime *sum_holes_in_lifetimes(const struct audit *audit)
{
    const struct profile *profile = audit->profile;
    struct lifetime *lifetimes = memory_zeroed(profile->processes.count, sizeof *lifetimes);
    for (size_t i = 0; i < profile->holes.list.count; i++) {
        struct hole hole = profile->holes.list.items[i];
        const struct process *process = &profile->processes.items[hole.process];
        struct lifetime *lifetime = &lifetimes[hole.process];
        if (hole.cause == HOLE_NEVER_ARRIVED ||
            !hole_clip(&hole, process->start_us, profiled_until_us(process) + 1))
            continue;
        lifetime->missing_us += (double)hole.missing_us;
        if (!hole_clip(&hole, audit->scope->from_us, audit->scope->to_us))
            continue;
        lifetime->selected_missing_us += (double)hole.missing_us;
        if (hole_is_in_cpu_time(&hole))
            lifetime->selected_cpu_us += (double)greater(hole.cpu_us, 0);
    }
    return lifetimes;
}

static void measure_seen(struct audit *audit)
{
    const struct profile *profile = audit->profile;
    struct coverage *coverage = audit->coverage;
    struct lifetime *lifetimes = sum_holes_in_lifetimes(audit);
    double lost_cpu_us = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!audit->scope->keeps_process[i])
            continue;
        int64_t end_us = profiled_until_us(process);
        double length_us = (double)(end_us - process->start_us);
        double selected_us = (double)audit_overlap_us(audit, process->start_us, end_us);
        double cpu_us = (double)(process->cpu_us - process->missing_cpu_us);
        if (length_us > lifetimes[i].missing_us)
            audit->cpu_rates[i] = cpu_us / (length_us - lifetimes[i].missing_us);
        coverage->process_count++;
        coverage->is_stretch |= is_seen_in_part(profile, process);
        coverage->seen_us += fmax(selected_us - lifetimes[i].selected_missing_us, 0);
        coverage->seen_cpu_us += length_us > 0 ? cpu_us * selected_us / length_us : cpu_us;
        lost_cpu_us += lifetimes[i].selected_cpu_us;
    }
    free(lifetimes);
    /* The clocks cover whole processes, so samples say more about a range. */
    if (has_range(audit->scope) && audit->scope->totals[TYPE_CPU])
        coverage->seen_cpu_us = (double)audit->scope->totals[TYPE_CPU];
    coverage->seen_cpu_us = fmax(coverage->seen_cpu_us - lost_cpu_us, 0);
    coverage->elapsed_us = (double)audit_overlap_us(audit, profile->start_us, profile->end_us);
}

struct coverage *coverage_new(const struct profile *profile, const struct coverage_scope *scope)
{
    static void (*const steps[])(struct audit *) = {
        measure_seen,   audit_damage,       audit_notes, audit_blindness, audit_runtimes,
        audit_scans,    audit_survivors,    audit_holes, audit_programs,  audit_tools,
        audit_resident, audit_reachability, audit_clocks};
    struct coverage *coverage = memory_zeroed(1, sizeof *coverage);
    coverage->scope = *scope;
    coverage->scope.keeps_process = coverage->scope.is_passed_over = NULL;
    /* Other tools' files have no independent totals. */
    if (profile->imports.count && profile->imports.count == profile->recording_count)
        return coverage;
    struct audit audit = {.profile = profile,
                          .scope = scope,
                          .coverage = coverage,
                          .cpu_rates = memory_zeroed(profile->processes.count, sizeof(double)),
                          .file_end = NO_PART,
                          .shim_stop = NO_PART};
    for (size_t i = 0; i < LENGTH_OF(steps); i++)
        steps[i](&audit);
    free(audit.cpu_rates);
    return coverage;
}

void coverage_free(struct coverage *coverage)
{
    if (!coverage)
        return;
    for (size_t i = 0; i < coverage->parts.count; i++)
        warning_free(&coverage->parts.items[i].warning);
    array_free(&coverage->parts);
    free(coverage);
}

const struct unseen *coverage_first_lack(const struct coverage *coverage, uint32_t types)
{
    for (size_t i = 0; i < coverage->parts.count; i++) {
        if (coverage->parts.items[i].lacks & types)
            return &coverage->parts.items[i];
    }
    return NULL;
}

const char *coverage_headline(const struct coverage *coverage, uint32_t types)
{
    for (size_t i = 0; i < coverage->parts.count; i++) {
        if (coverage->parts.items[i].lacks & types && coverage->parts.items[i].headline)
            return coverage->parts.items[i].headline;
    }
    return NULL;
}

double coverage_process_us(const struct coverage *coverage)
{
    double sum_us = coverage->seen_us;
    for (size_t i = 0; i < coverage->parts.count; i++)
        sum_us += coverage->parts.items[i].time_us;
    return sum_us;
}
