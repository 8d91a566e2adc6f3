#include "analysis/leaks.h"

#include <math.h>
#include <string.h>

#include "analysis/leak_memory.h"
#include "analysis/leak_sites.h"
#include "base/memory.h"
#include "profile/tools.h"

/* One process's part of the timeline. */
struct share {
    ARRAY(uint32_t) changes;
    int64_t start_us; /* Of the first heap of its last program. */
    bool has_heap;
    bool is_wanted;
};

static struct share *share_out(const struct profile *profile, const bool *keeps_thread)
{
    const struct timeline *timeline = &profile->timeline;
    struct share *shares = memory_zeroed(profile->processes.count, sizeof *shares);
    for (size_t i = 1; i < profile->threads.count; i++)
        shares[profile->threads.items[i].process].is_wanted |= keeps_thread[i];
    for (size_t i = 0; i < timeline->heaps.count; i++) {
        const struct heap *heap = &timeline->heaps.items[i];
        struct share *share = &shares[heap->process];
        if (!share->has_heap &&
            heap->start_us >= profile->processes.items[heap->process].program_start_us) {
            share->has_heap = true;
            share->start_us = heap->start_us;
        }
    }
    for (uint32_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap *heap = &timeline->heaps.items[timeline->heap_changes.items[i].heap];
        array_push(&shares[heap->process].changes, i);
    }
    return shares;
}

static struct period period_of(const struct profile *profile, const struct query *query,
                               const struct process *process, int64_t start_us)
{
    struct period period = {.program_start_us = process->program_start_us,
                            .start_us = start_us,
                            .end_us = process->end_us,
                            .has_exited = process->ending == PROCESS_EXITED};
    int64_t from_us = query_from_us(query, profile->start_us);
    int64_t to_us = query_to_us(query, profile->start_us);
    if (from_us > period.start_us)
        period.start_us = from_us;
    if (to_us < period.end_us) {
        period.end_us = to_us;
        period.has_exited = false;
    }
    return period;
}

static int compare_births(const void *left, const void *right)
{
    const struct heap_change *first = left;
    const struct heap_change *second = right;
    return COMPARE(first->birth_us, second->birth_us);
}

static struct leak_process describe_process(const struct census *census)
{
    struct leak_process described = {
        .process = census->process, .period = census->period, .is_exact = true};
    ARRAY(struct heap_change) live = {0};
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct heap_change *sum = &census->cohorts.items[i].sum;
        if (sum->bytes > 0 && !(sum->effects & HEAP_MAPPED))
            array_push(&live, *sum);
        described.is_exact &= sum->bytes <= sum->sampled_bytes;
    }
    array_sort(&live, compare_births);
    described.judgement = growth_judge(&census->period, &census->whole, live.items, live.count);
    array_free(&live);
    for (size_t i = 0; i < GROWTH_POINTS; i++) {
        described.points[i].time_us = period_point_us(&census->period, i);
        described.points[i].live_bytes = llround(fmax(census->whole.levels[i], 0));
    }
    return described;
}

static int compare_processes(const void *left, const void *right)
{
    const struct leak_process *first = left;
    const struct leak_process *second = right;
    int order = COMPARE(second->points[GROWTH_SEGMENTS].live_bytes,
                        first->points[GROWTH_SEGMENTS].live_bytes);
    return order ? order : COMPARE(first->process, second->process);
}

static void pass_over_tools(struct leaks *leaks, const struct profile *profile,
                            const struct query *query, struct share *shares)
{
    leaks->is_passed_over = query->passes_over_tools
                                ? tools_find_incidental(profile)
                                : memory_zeroed(profile->processes.count, sizeof(bool));
    struct map by_name = {0};
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        shares[i].is_wanted &= !leaks->is_passed_over[i];
        /* It now has the name of a program that was not profiled, which the coverage reports. */
        if (!leaks->is_passed_over[i] || process->obstacle)
            continue;
        uint32_t *index = map_at(&by_name, (uintptr_t)process->name, 0);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)leaks->passed_over.count;
            array_push(&leaks->passed_over, (struct passed_tool){.name = process->name});
        }
        leaks->passed_over.items[*index].process_count++;
    }
    map_free(&by_name);
}

static void judge_process(struct leak_merger *merger, struct census *census,
                          const struct share *share)
{
    struct census before = *census;
    before.period.end_us = census_run_end_us(census, share->changes.items, share->changes.count);
    before.period.has_exited = false;
    census_take(census, share->changes.items, share->changes.count);
    array_push(&merger->leaks->processes, describe_process(census));
    census_apply_scan(census);
    census_judge(census);
    if (before.period.end_us < census->period.end_us) {
        census_take(&before, share->changes.items, share->changes.count);
        census_apply_scan(&before);
        census_judge(&before);
        census_prefer_run(census, &before);
        leak_merger_add(merger, &before);
        census_free(&before);
    }
    leak_merger_add(merger, census);
}

struct leaks *leaks_new(const struct profile *profile, const struct query *query,
                        const struct suppressions *suppressions)
{
    struct leaks *leaks = memory_zeroed(1, sizeof *leaks);
    struct leak_merger merger = {.leaks = leaks,
                                 .is_native_only = query->is_native_only,
                                 .born_from_us = query_from_us(query, profile->start_us)};
    struct blamer *blamer = blamer_new(&profile->code, true);
    bool *keeps_thread = selection_threads(profile, query);
    bool *is_suppressed = suppressions_match_stacks(suppressions, &profile->code);
    struct share *shares = share_out(profile, keeps_thread);
    pass_over_tools(leaks, profile, query, shares);
    for (uint32_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        struct census census = {.profile = profile,
                                .blamer = blamer,
                                .keeps_thread = keeps_thread,
                                .is_suppressed = is_suppressed,
                                .process = i,
                                .period = period_of(profile, query, process, shares[i].start_us)};
        /* An exec discards the heap, leaked or not. */
        if (shares[i].is_wanted && shares[i].has_heap && process->ending != PROCESS_EXECED &&
            census.period.start_us <= census.period.end_us) {
            judge_process(&merger, &census, &shares[i]);
        }
        census_free(&census);
        array_free(&shares[i].changes);
    }
    leak_merger_finish(&merger);
    array_sort(&leaks->processes, compare_processes);
    leak_memory_add(leaks, profile);
    free(shares);
    free(is_suppressed);
    free(keeps_thread);
    blamer_free(blamer);
    return leaks;
}

void leaks_free(struct leaks *leaks)
{
    if (!leaks)
        return;
    array_free(&leaks->sites);
    array_free(&leaks->processes);
    array_free(&leaks->passed_over);
    free(leaks->is_passed_over);
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        array_free(&leaks->stacks[i]);
    free(leaks);
}

size_t leaks_count(const struct leaks *leaks, enum verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < leaks->sites.count; i++)
        count += leaks->sites.items[i].judgement.verdict == verdict;
    return count;
}

int64_t leaks_bytes(const struct leaks *leaks, enum verdict verdict)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < leaks->stacks[verdict].count; i++)
        bytes += leaks->stacks[verdict].items[i].cost.weight;
    return bytes;
}
