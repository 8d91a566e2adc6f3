/* Gives each part of a site its verdict, first by itself and then in the light of the others. */
#include "analysis/census.h"

#include "base/memory.h"
#include "base/units.h"

enum { RESCAN_US = 10 * SECOND_US };

static int compare_cohorts(const void *left, const void *right)
{
    const struct cohort *first = left;
    const struct cohort *second = right;
    int order = COMPARE(first->site, second->site);
    order = order ? order : COMPARE(first->fate, second->fate);
    return order ? order : COMPARE(first->sum.birth_us, second->sum.birth_us);
}

size_t census_piece_end(const struct census *census, size_t first)
{
    const struct cohort *cohorts = census->cohorts.items;
    size_t end = first;
    while (end < census->cohorts.count && cohorts[end].site == cohorts[first].site &&
           cohorts[end].fate == cohorts[first].fate)
        end++;
    return end;
}

void census_drop_empty_cohorts(struct census *census)
{
    size_t count = 0;
    for (size_t i = 0; i < census->cohorts.count; i++) {
        if (census->cohorts.items[i].sum.bytes > 0)
            census->cohorts.items[count++] = census->cohorts.items[i];
    }
    census->cohorts.count = count;
}

static void judge_piece(struct census *census, const struct cohort *cohorts, size_t count)
{
    struct census_site *site = &census->sites.items[cohorts->site];
    struct judgement *judgement = &site->judgements[cohorts->fate];
    struct heap_change *live = memory_zeroed(count, sizeof *live);
    for (size_t i = 0; i < count; i++)
        live[i] = cohorts[i].sum;
    *judgement = growth_judge(&census->period, &site->histories[cohorts->fate], live, count);
    free(live);
    if (cohorts->fate == FATE_LOST) {
        judgement->verdict = VERDICT_LOST;
        judgement->reason = "nothing points to its blocks";
        judgement->watch_us = 0;
    } else if (cohorts->fate == FATE_DOUBTFUL) {
        judgement->verdict = VERDICT_UNSURE;
        judgement->reason = "unreferenced, but a running thread may hold them";
        judgement->watch_us = census->period.has_exited ? 0 : RESCAN_US;
    } else if (site->is_mostly_lost && judgement->verdict == VERDICT_GROWING) {
        /* They are newer than the scan, or a number that looks like a pointer keeps them. */
        judgement->verdict = VERDICT_UNSURE;
        judgement->reason = "most of this line's blocks are lost, and these may be too";
        judgement->watch_us = census->period.has_exited ? 0 : RESCAN_US;
    }
}

void census_judge(struct census *census)
{
    census_drop_empty_cohorts(census);
    array_sort(&census->cohorts, compare_cohorts);
    for (size_t first = 0, end; first < census->cohorts.count; first = end) {
        end = census_piece_end(census, first);
        judge_piece(census, &census->cohorts.items[first], end - first);
    }
    census_excuse_imports(census);
    census_excuse_replacements(census);
    census_doubt_inherited(census);
    census_doubt_reused(census);
}
