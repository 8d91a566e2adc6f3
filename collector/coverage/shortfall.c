/* Turns what was unseen into each type's own unit. */
#include <math.h>

#include "coverage/coverage.h"

/* The unseen work as a share of the seen. A process allocates only while it is on a core. */
static double share_of_work(const struct coverage *coverage, const struct unseen *part)
{
    double cpu_us = part->cpu_us + part->estimated_cpu_us;
    if (coverage->seen_cpu_us > 0)
        return cpu_us / coverage->seen_cpu_us;
    if (cpu_us > 0)
        return INFINITY;
    return coverage->seen_us > 0 ? part->time_us / coverage->seen_us : 0;
}

static double share_of_time(const struct coverage *coverage, const struct unseen *part)
{
    if (coverage->seen_us > 0)
        return part->time_us / coverage->seen_us;
    return part->time_us > 0 ? INFINITY : 0;
}

/* What is seen says little about an unseen part that is larger, and nothing if it is empty. */
static struct shortfall in_proportion(double total, double share)
{
    if (isinf(share) || (total == 0 && share >= 1))
        return (struct shortfall){.is_unbounded = true};
    return (struct shortfall){.estimated = total * share, .unplaced = total * share};
}

static struct shortfall measure(const struct coverage *coverage, const struct unseen *part,
                                enum type_id type)
{
    double total = (double)coverage->scope.totals[type];
    if (part->dropped_samples > 0)
        return in_proportion(total, part->dropped_samples /
                                        fmax((double)coverage->scope.samples[type], 1));
    if (part->bytes > 0)
        return (struct shortfall){.known = part->bytes};
    if (type == TYPE_CPU)
        return (struct shortfall){.known = part->cpu_us - part->counted_cpu_us,
                                  .estimated = part->estimated_cpu_us,
                                  .unplaced = part->cpu_us + part->estimated_cpu_us};
    if (!type_table[type].sample_kinds)
        return in_proportion(total, share_of_work(coverage, part));
    if (!part->is_elsewhere)
        return in_proportion(total, share_of_time(coverage, part));
    return (struct shortfall){.known = type == TYPE_WALL ? fmax(part->time_us, part->cpu_us)
                                                         : fmax(part->time_us - part->cpu_us, 0)};
}

struct shortfall coverage_shortfall_of(const struct coverage *coverage, const struct unseen *part,
                                       enum type_id type)
{
    if (!(part->lacks & 1U << type))
        return (struct shortfall){0};
    struct shortfall shortfall = measure(coverage, part, type);
    shortfall.is_unbounded |= part->is_unbounded;
    if (part->is_elsewhere)
        shortfall.unplaced = 0;
    return shortfall;
}

void shortfall_add(struct shortfall *sum, const struct shortfall *more)
{
    sum->known += more->known;
    sum->estimated += more->estimated;
    sum->unplaced += more->unplaced;
    sum->unsampled += more->unsampled;
    sum->is_unbounded |= more->is_unbounded;
}

struct shortfall coverage_shortfall(const struct coverage *coverage, enum type_id type)
{
    struct shortfall sum = {0};
    double unsampled_us = (double)coverage->scope.unsampled_us;
    for (size_t i = 0; i < coverage->parts.count; i++) {
        struct shortfall part = coverage_shortfall_of(coverage, &coverage->parts.items[i], type);
        shortfall_add(&sum, &part);
        unsampled_us -= coverage->parts.items[i].counted_cpu_us;
    }
    if (ON_RUNNING & 1U << type)
        sum.unsampled = fmax(unsampled_us, 0);
    return sum;
}

double coverage_error_share(const struct coverage *coverage, enum type_id type, bool is_total)
{
    double total = (double)coverage->scope.totals[type];
    /* The holes are those of whole processes, whatever threads and stacks are selected. */
    if (type == TYPE_CPU)
        total = fmax(total, coverage->seen_cpu_us);
    double lost = 0;
    for (size_t i = 0; i < coverage->parts.count; i++) {
        const struct unseen *part = &coverage->parts.items[i];
        struct shortfall shortfall = coverage_shortfall_of(coverage, part, type);
        if (part->is_elsewhere)
            continue;
        if (shortfall.is_unbounded)
            return INFINITY;
        lost += is_total ? shortfall.known + shortfall.estimated : shortfall.unplaced;
    }
    return total > 0 ? lost / total : 0;
}
