/* Which of a scan's unreferenced blocks can be called lost. */
#include "analysis/census.h"

#include "base/memory.h"
#include "base/units.h"

enum { FEWEST_SAMPLES = 4, YOUNG_US = SECOND_US };

/* Of a site's samples. Pointers that threads keep moving hide a few blocks in ten thousand. */
static const double max_hidden_share = 0.002;
static const double max_in_flight_share = 0.1;

/* Stale pointers keep about 5% of dropped blocks referenced. */
static const double min_whole_sampled_share = 0.8;
static const double min_whole_estimated_share = 0.65;

struct tally {
    struct heap_change scanned; /* All that was live for the scan to judge. */
    struct heap_change direct;
    struct heap_change lost; /* Direct or not. */
    int64_t old_direct_samples;
    bool is_doubtful;
    bool is_wholly_lost;
};

/* Moves lost blocks out of their cohort into one of their own. */
static void split_off(struct census *census, const struct scan *scan,
                      const struct lost_blocks *lost)
{
    if (!census->keeps_thread[lost->sum.thread] || lost->sum.birth_us > census->period.end_us)
        return;
    if (lost->head_stack)
        census_site(census, lost->head_stack, false);
    struct cohort *kept = census_cohort(census, &lost->sum);
    struct cohort part = {lost->sum, kept->site, lost->head_stack, FATE_LOST};
    part.sum.birth_us = kept->sum.birth_us;
    /* What was freed after the scan was not lost. */
    bool is_final = scan->is_at_exit && census->period.has_exited;
    if (!is_final && part.sum.bytes > kept->sum.bytes)
        part.sum = kept->sum;
    if (part.sum.bytes <= 0)
        return;
    heap_change_add(&kept->sum, &part.sum, -1);
    heap_change_settle_variances(&kept->sum);
    array_push(&census->cohorts, part);
}

static void count_cohort(struct tally *tally, const struct cohort *cohort, int64_t scan_start_us)
{
    bool is_lost = cohort->fate == FATE_LOST;
    if (cohort->sum.bytes > 0 && (is_lost || cohort->sum.birth_us < scan_start_us))
        heap_change_add(&tally->scanned, &cohort->sum, 1);
    if (is_lost)
        heap_change_add(&tally->lost, &cohort->sum, 1);
    if (!is_lost || cohort->head_stack)
        return;
    heap_change_add(&tally->direct, &cohort->sum, 1);
    if (cohort->sum.birth_us < scan_start_us - YOUNG_US)
        tally->old_direct_samples += cohort->sum.samples;
}

/* The only pointer can be in a register, in the kernel, or on its way from place to place. */
static bool could_be_hidden(const struct tally *tally, const struct census_site *site)
{
    double samples = (double)tally->direct.samples;
    double kept_samples = (double)(tally->scanned.samples - tally->lost.samples);
    bool is_in_flight = tally->old_direct_samples < FEWEST_SAMPLES &&
                        samples < max_in_flight_share * (double)site->freed_samples;
    return samples < FEWEST_SAMPLES || samples < max_hidden_share * kept_samples || is_in_flight;
}

static bool is_nearly_all(const struct heap_change *part, const struct heap_change *whole)
{
    return part->bytes &&
           (double)part->sampled_bytes >= min_whole_sampled_share * (double)whole->sampled_bytes &&
           (double)part->bytes >= min_whole_estimated_share * (double)whole->bytes;
}

static struct tally *judge_sites(struct census *census, const struct scan *scan)
{
    struct tally *tallies = memory_zeroed(census->sites.count, sizeof *tallies);
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct cohort *cohort = &census->cohorts.items[i];
        count_cohort(&tallies[cohort->site], cohort, scan->end_us - scan->duration_us);
    }
    for (size_t i = 0; i < census->sites.count; i++) {
        struct tally *tally = &tallies[i];
        struct history *histories = census->sites.items[i].histories;
        tally->is_doubtful =
            scan->running_threads && could_be_hidden(tally, &census->sites.items[i]);
        tally->is_wholly_lost = scan->method != WIRE_SCAN_FROM_ROOTS && !tally->is_doubtful &&
                                is_nearly_all(&tally->lost, &tally->scanned);
        census->sites.items[i].is_mostly_lost = scan->method != WIRE_SCAN_FROM_ROOTS &&
                                                !tally->is_doubtful &&
                                                tally->lost.bytes > tally->scanned.bytes / 2;
        if (tally->is_wholly_lost)
            histories[FATE_LOST] = histories[FATE_KEPT];
    }
    return tallies;
}

static void add_to_history(struct history *history, const struct period *period,
                           const struct heap_change *sum, double sign)
{
    bool is_old = sum->birth_us < period->start_us;
    size_t first = is_old ? 0 : period_point_at(period, sum->birth_us + WIRE_HEAP_SLICE_US);
    for (size_t i = first < GROWTH_POINTS ? first : GROWTH_SEGMENTS; i < GROWTH_POINTS; i++)
        history->levels[i] += sign * (double)sum->bytes;
    if (is_old) {
        history->start_variance += sign * sum->bytes_variance;
        history->start_blocks += sign * sum->blocks;
    } else {
        history->born_bytes += sign * (double)sum->bytes;
    }
}

static void settle_fate(struct census *census, const struct tally *tallies, struct cohort *cohort)
{
    if (tallies[cohort->site].is_wholly_lost) {
        cohort->fate = FATE_LOST;
        return;
    }
    if (cohort->fate == FATE_KEPT)
        return;
    uint32_t head =
        cohort->head_stack ? census_site(census, cohort->head_stack, false) : cohort->site;
    if (census->sites.items[head].is_suppressed)
        cohort->fate = FATE_SUPPRESSED;
    else if (tallies[head].is_doubtful)
        cohort->fate = FATE_DOUBTFUL;
    struct history *histories = census->sites.items[cohort->site].histories;
    add_to_history(&histories[FATE_KEPT], &census->period, &cohort->sum, -1);
    add_to_history(&histories[cohort->fate], &census->period, &cohort->sum, 1);
}

void census_apply_scan(struct census *census)
{
    const struct scan *scan = &census->profile->processes.items[census->process].scan;
    for (size_t i = 0; i < scan->lost.count; i++)
        split_off(census, scan, &scan->lost.items[i]);
    struct tally *tallies = judge_sites(census, scan);
    for (size_t i = 0; i < census->cohorts.count; i++)
        settle_fate(census, tallies, &census->cohorts.items[i]);
    free(tallies);
}
