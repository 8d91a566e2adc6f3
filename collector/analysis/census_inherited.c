/* A child that is seen from its fork does not report the blocks that it inherited, nor that it
 * frees them. So a cache that it only refreshes seems to fill, and the kernel's figure must tell.
 */
#include "analysis/census.h"
#include "base/units.h"

/* A smaller rise can fit in memory that the allocator had already. */
enum { HALFWAY = GROWTH_SEGMENTS / 2, MIN_RISE_BYTES = 1 << 20, WATCH_US = 30 * SECOND_US };

static const double max_resident_share = 0.25; /* Of the rise. */

/* In the second half of the period. False if it was not read there twice. */
static bool find_resident_rise(const struct census *census, double *bytes)
{
    const struct timeline *timeline = &census->profile->timeline;
    const struct resident *first = NULL;
    const struct resident *last = NULL;
    int64_t halfway_us = period_point_us(&census->period, HALFWAY);
    for (size_t i = 0; i < timeline->residents.count; i++) {
        const struct resident *reading = &timeline->residents.items[i];
        if (reading->process != census->process || reading->time_us > census->period.end_us)
            continue;
        first = !first || reading->time_us <= halfway_us ? reading : first;
        last = reading->time_us > halfway_us && (!last || reading->bytes > last->bytes) ? reading
                                                                                        : last;
    }
    *bytes = last ? (double)(last->bytes - first->bytes) : 0;
    return last && last != first;
}

void census_doubt_inherited(struct census *census)
{
    double rise_bytes = census->whole.levels[GROWTH_SEGMENTS] - census->whole.levels[HALFWAY];
    double resident_bytes;
    if (!census->profile->processes.items[census->process].is_seen_from_fork ||
        rise_bytes < MIN_RISE_BYTES || !find_resident_rise(census, &resident_bytes) ||
        resident_bytes > max_resident_share * rise_bytes)
        return;
    for (size_t i = 0; i < census->sites.count; i++) {
        struct census_site *site = &census->sites.items[i];
        if (!census_is_growing(site) || site->is_mapped)
            continue;
        site->judgements[FATE_KEPT].verdict = VERDICT_UNSURE;
        site->judgements[FATE_KEPT].reason = "it may only replace blocks from before the fork";
        site->judgements[FATE_KEPT].watch_us = WATCH_US;
    }
}
