#include "analysis/leak_sites.h"

#include <math.h>

#include "base/memory.h"
#include "base/units.h"

enum { ENOUGH_HELD_BYTES = 8 << 20 };

/* Sums of bytes by a key within a group, to find the heaviest key. */
struct ballot {
    struct map index;
    ARRAY(int64_t) bytes;
};

struct leader {
    uint32_t key;
    int64_t bytes;
};

/* The cohorts of one site that share a fate. */
struct piece {
    const struct census_site *site;
    const struct cohort *cohorts; /* Oldest first. */
    size_t count;
    struct leader holder;
};

static void vote(struct ballot *ballot, uint32_t group, struct leader choice, struct leader *leader)
{
    uint32_t *index = map_at(&ballot->index, choice.key, group);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)ballot->bytes.count;
        array_push(&ballot->bytes, 0);
    }
    choice.bytes = ballot->bytes.items[*index] += choice.bytes;
    if (choice.bytes > leader->bytes)
        *leader = choice;
}

static void ballot_free(struct ballot *ballot)
{
    map_free(&ballot->index);
    array_free(&ballot->bytes);
}

/* By site: the global that leads to most of the bytes that were traced to any. The caller frees it.
 */
static struct leader *find_holders(const struct census *census)
{
    const struct scan *scan = &census->profile->processes.items[census->process].scan;
    struct leader *holders = memory_zeroed(census->sites.count, sizeof *holders);
    int64_t *traced_bytes = memory_zeroed(census->sites.count, sizeof *traced_bytes);
    struct ballot ballot = {0};
    for (size_t i = 0; i < scan->held.count; i++) {
        const struct held_bytes *held = &scan->held.items[i];
        uint32_t site = map_get(&census->sites_by_stack, held->stack, false);
        if (site == MAP_ABSENT)
            continue;
        vote(&ballot, site, (struct leader){held->global, held->bytes}, &holders[site]);
        traced_bytes[site] += held->bytes;
    }
    for (size_t i = 0; i < census->sites.count; i++) {
        if (holders[i].bytes <= traced_bytes[i] / 2)
            holders[i] = (struct leader){0};
    }
    free(traced_bytes);
    ballot_free(&ballot);
    return holders;
}

static bool is_systems(const struct census *census, const struct cohort *cohort,
                       enum verdict verdict)
{
    const struct code *code = &census->profile->code;
    bool is_inherited = cohort->sum.birth_us < census->period.program_start_us;
    return (verdict > VERDICT_GROWING && suppressions_is_built_in(code, cohort->sum.stack)) ||
           (is_inherited && suppressions_is_dropped_at_fork(code, cohort->sum.stack));
}

/* Whether the cohort is left out of its site. If it is hidden, it is counted as such. */
static bool leave_out(struct leak_merger *merger, const struct census *census,
                      const struct cohort *cohort, enum verdict verdict)
{
    struct hidden_blocks *hidden = NULL;
    if (cohort->sum.birth_us < merger->born_from_us)
        return true;
    if (cohort->fate == FATE_SUPPRESSED || census->sites.items[cohort->site].is_suppressed)
        hidden = &merger->leaks->suppressed;
    else if (merger->is_native_only && census->profile->processes.items[census->process].runtime &&
             suppressions_is_of_runtime(&census->profile->code, cohort->sum.stack))
        hidden = &merger->leaks->of_runtimes;
    else if (is_systems(census, cohort, verdict))
        hidden = &merger->leaks->built_in;
    if (hidden) {
        hidden->bytes += cohort->sum.bytes;
        hidden->blocks += cohort->sum.blocks;
    }
    return hidden != NULL;
}

static void count_cohorts(struct leak_merger *merger, const struct census *census,
                          const struct piece *piece, struct leak_site *site)
{
    enum verdict verdict = site->judgement.verdict;
    struct ballot ballot = {0};
    struct leader heaviest = {0};
    ARRAY(const struct heap_change *) counted = {0};
    for (const struct cohort *next = piece->cohorts; next < piece->cohorts + piece->count; next++) {
        const struct heap_change *sum = &next->sum;
        if (leave_out(merger, census, next, verdict))
            continue;
        struct cost cost = {sum->bytes, sum->samples, sum->bytes_variance};
        cost_add(&site->place.cost, &cost);
        site->blocks += sum->blocks;
        site->blocks_variance += sum->blocks_variance;
        site->indirect_bytes += next->head_stack ? sum->bytes : 0;
        vote(&ballot, 0, (struct leader){sum->stack, sum->bytes}, &heaviest);
        array_push(&merger->leaks->stacks[verdict],
                   (struct selected){sum->thread, sum->stack, 0, cost});
        array_push(&counted, sum);
    }
    site->stack = heaviest.key;
    int64_t older_bytes = 0;
    for (size_t i = 0; i < counted.count && older_bytes <= site->place.cost.weight / 2; i++) {
        site->median_us = census->period.end_us - counted.items[i]->birth_us;
        site->oldest_us = i ? site->oldest_us : site->median_us;
        older_bytes += counted.items[i]->bytes;
    }
    array_free(&counted);
    ballot_free(&ballot);
}

static void absorb(struct leak_site *site, const struct leak_site *other)
{
    cost_add(&site->place.cost, &other->place.cost);
    site->blocks += other->blocks;
    site->blocks_variance += other->blocks_variance;
    site->indirect_bytes += other->indirect_bytes;
    site->judgement.rate += other->judgement.rate;
    site->judgement.rate_variance += other->judgement.rate_variance;
    site->judgement.has_trend |= other->judgement.has_trend;
    site->process_count += other->process_count;
    if (other->oldest_us > site->oldest_us)
        site->oldest_us = other->oldest_us;
}

static void merge(struct leak_merger *merger, uint64_t place_key, struct leak_site site)
{
    uint32_t *index = map_at(&merger->sites_by_place, place_key,
                             (uint32_t)site.judgement.verdict << 1 | site.is_mapped);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)merger->leaks->sites.count;
        array_push(&merger->leaks->sites, site);
        array_push(&merger->largest_shares, site.place.cost.weight);
        return;
    }
    struct leak_site *known = &merger->leaks->sites.items[*index];
    if (site.place.cost.weight <= merger->largest_shares.items[*index]) {
        absorb(known, &site);
        return;
    }
    merger->largest_shares.items[*index] = site.place.cost.weight;
    absorb(&site, known);
    *known = site;
}

static void add_piece(struct leak_merger *merger, const struct census *census,
                      const struct piece *piece)
{
    const struct code *code = &census->profile->code;
    struct leak_site site = {.judgement = piece->site->judgements[piece->cohorts->fate],
                             .period_us = census->period.end_us - census->period.start_us,
                             .process = census->process,
                             .process_count = 1,
                             .is_mapped = piece->site->is_mapped};
    count_cohorts(merger, census, piece, &site);
    if (!site.place.cost.weight)
        return;
    if (piece->cohorts->fate == FATE_DOUBTFUL && site.median_us > SECOND_US)
        merger->leaks->doubtful_bytes += site.place.cost.weight;
    struct blame blame = blamer_find(census->blamer, site.stack);
    const struct frame *frame = &code->frames.items[blame.frame];
    site.place.function = frame->function;
    site.place.file = frame->file;
    site.place.line = frame->line;
    site.place.via = blame.via;
    site.place.caller = blame.caller;
    /* A scan of samples follows each global only so far. */
    bool is_partial =
        census->profile->processes.items[census->process].scan.method != WIRE_SCAN_FROM_ROOTS;
    int64_t needed_bytes = site.place.cost.weight / 2;
    if (is_partial && needed_bytes > ENOUGH_HELD_BYTES)
        needed_bytes = ENOUGH_HELD_BYTES;
    if (piece->cohorts->fate == FATE_KEPT && piece->holder.bytes > needed_bytes)
        site.holder = code_variable_name(code, piece->holder.key);
    /* Fates of one site that get the same verdict keep their own reasons. */
    merge(merger, hash_mix(census_place_key(code, blame), piece->cohorts->fate), site);
}

void leak_merger_add(struct leak_merger *merger, const struct census *census)
{
    const struct cohort *cohorts = census->cohorts.items;
    struct leader *holders = find_holders(census);
    for (size_t first = 0, end = 0; first < census->cohorts.count; first = end) {
        uint32_t site = cohorts[first].site;
        end = census_piece_end(census, first);
        add_piece(merger, census,
                  &(struct piece){&census->sites.items[site], &cohorts[first], end - first,
                                  holders[site]});
    }
    free(holders);
}

static int compare_sites(const void *left, const void *right)
{
    const struct leak_site *first = left;
    const struct leak_site *second = right;
    int order = COMPARE(first->judgement.verdict, second->judgement.verdict);
    order = order ? order : COMPARE(second->place.cost.weight, first->place.cost.weight);
    return order ? order : COMPARE(first->stack, second->stack);
}

void leak_merger_finish(struct leak_merger *merger)
{
    struct leaks *leaks = merger->leaks;
    for (size_t i = 0; i < leaks->sites.count; i++)
        leaks->sites.items[i].place.error = sqrt(leaks->sites.items[i].place.cost.variance);
    array_sort(&leaks->sites, compare_sites);
    map_free(&merger->sites_by_place);
    array_free(&merger->largest_shares);
}
