/* The end of a period is no fair sample of the run. A program that frees everything on its way out
 * hides what grew, and a process is slowed or stopped while it is scanned. */
#include <math.h>

#include "analysis/census.h"
#include "base/memory.h"

/* The teardown is looked for in the last third of the run, in this many steps. */
enum { STEPS = 256, SEARCHED_PART = 3 };

/* Of the fall from the highest level there to the last. */
static const double min_begun_share = 0.05;

static int64_t teardown_us(const struct census *census, const uint32_t *changes, size_t count,
                           int64_t end_us)
{
    const struct timeline *timeline = &census->profile->timeline;
    int64_t step_us = (end_us - census->period.start_us) / SEARCHED_PART / STEPS;

    /* By steps back from the end: how much more was live then. */
    double excess[STEPS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[changes[i]];
        int64_t step = (end_us - change->time_us) / step_us;
        if (change->time_us <= end_us && step < STEPS &&
            change->time_us > timeline->heaps.items[change->heap].start_us)
            excess[step + 1] -= heap_change_sign(change) * (double)change->bytes;
    }
    double fall = 0;
    for (size_t step = 1; step <= STEPS; step++) {
        excess[step] += excess[step - 1];
        fall = fmax(fall, excess[step]);
    }
    int64_t step = 0;
    while (excess[step] < (1 - min_begun_share) * fall)
        step++;
    return end_us - step * step_us;
}

int64_t census_run_end_us(const struct census *census, const uint32_t *changes, size_t count)
{
    const struct period *period = &census->period;
    const struct scan *scan = &census->profile->processes.items[census->process].scan;
    int64_t began_us = scan->end_us - scan->duration_us;
    bool ends_in_long_scan =
        scan->is_done && began_us < period_point_us(period, GROWTH_SEGMENTS - 1) &&
        scan->end_us > period_point_us(period, GROWTH_SEGMENTS - GROWTH_SEGMENTS / SEARCHED_PART);
    int64_t end_us = ends_in_long_scan ? began_us : period->end_us;
    if (end_us - period->start_us < GROWTH_MIN_PERIOD_US)
        return period->end_us;
    return period->has_exited ? teardown_us(census, changes, count, end_us) : end_us;
}

/* By site. The caller frees it. */
static int64_t *sum_kept_bytes(const struct census *census)
{
    int64_t *bytes = memory_zeroed(census->sites.count, sizeof *bytes);
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct cohort *cohort = &census->cohorts.items[i];
        bytes[cohort->site] += cohort->fate == FATE_KEPT ? cohort->sum.bytes : 0;
    }
    return bytes;
}

void census_prefer_run(struct census *at_end, struct census *before)
{
    int64_t *bytes_before = sum_kept_bytes(before);
    int64_t *bytes_at_end = sum_kept_bytes(at_end);
    bool *is_replaced = memory_zeroed(at_end->sites.count, sizeof *is_replaced);
    for (size_t i = 0; i < before->cohorts.count; i++) {
        struct cohort *cohort = &before->cohorts.items[i];
        struct census_site *site = &before->sites.items[cohort->site];
        uint32_t last = map_get(&at_end->sites_by_stack, cohort->sum.stack, site->is_mapped);
        bool is_wanted = cohort->fate == FATE_KEPT && census_is_growing(site) && last != MAP_ABSENT;
        bool was_freed = is_wanted && bytes_at_end[last] <= bytes_before[cohort->site] / 2;
        if (!is_wanted || (was_freed ? !at_end->period.has_exited
                                     : census_is_growing(&at_end->sites.items[last]))) {
            cohort->sum.bytes = 0;
            continue;
        }
        is_replaced[last] = true;
        if (was_freed)
            site->judgements[FATE_KEPT].reason =
                "it rose until the program freed it on its way out";
    }
    for (size_t i = 0; i < at_end->cohorts.count; i++) {
        struct cohort *cohort = &at_end->cohorts.items[i];
        if (cohort->fate == FATE_KEPT && is_replaced[cohort->site])
            cohort->sum.bytes = 0;
    }
    census_drop_empty_cohorts(before);
    census_drop_empty_cohorts(at_end);
    free(is_replaced);
    free(bytes_at_end);
    free(bytes_before);
}
