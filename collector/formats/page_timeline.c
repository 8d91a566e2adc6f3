#include "formats/page_timeline.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Past these, times are merged to a coarser grain, which keeps a long run's page small. */
enum { MOST_SAMPLES = 1 << 15, MOST_HEAP_CHANGES = 1 << 14, MOST_RESIDENTS = 1 << 12 };

/* Changes that are still more than this after merging would be most of the page, at a grain too
 * coarse to use. They are left out, and the page says that it cannot range the heap. */
enum { MOST_MERGED_HEAP_CHANGES = 1 << 17 };

#define MAX_DEVIATION (INT64_C(1) << 52)

enum { NEVER = -1, RECENT_TOTALS = 4 };

static const struct page_column sample_columns[] = {
    {"thread", PAGE_DELTA}, {"start", PAGE_DELTA},   {"length", PAGE_PLAIN},
    {"stack", PAGE_DELTA},  {"wait", PAGE_PLAIN},    {"kinds", PAGE_PLAIN},
    {"weight", PAGE_PLAIN}, {"samples", PAGE_PLAIN}, {"variance", PAGE_LOG}};
static const struct page_column change_columns[] = {
    {"time", PAGE_DELTA},      {"birth", PAGE_DELTA},          {"thread", PAGE_PLAIN},
    {"stack", PAGE_PLAIN},     {"heap", PAGE_PLAIN},           {"effects", PAGE_PLAIN},
    {"inPeak", PAGE_PLAIN},    {"bytes", PAGE_PLAIN},          {"blocks256", PAGE_PLAIN},
    {"samples", PAGE_PLAIN},   {"bytesDeviation", PAGE_PLAIN}, {"blocksDeviation256", PAGE_PLAIN},
    {"estimated", PAGE_PLAIN}, {"dither", PAGE_PLAIN}};
static const struct page_column total_columns[] = {{"time", PAGE_DELTA},
                                                   {"thread", PAGE_DELTA},
                                                   {"heap", PAGE_DELTA},
                                                   {"effects", PAGE_PLAIN},
                                                   {"bytes", PAGE_PLAIN}};
static const struct page_column heap_columns[] = {{"process", PAGE_DELTA},
                                                  {"start", PAGE_DELTA},
                                                  {"replaced", PAGE_PLAIN},
                                                  {"peak", PAGE_PLAIN},
                                                  {"ended", PAGE_PLAIN}};
static const struct page_column resident_columns[] = {
    {"process", PAGE_DELTA}, {"time", PAGE_DELTA}, {"bytes", PAGE_DELTA}};

static bool overlaps_query(const struct report *report, int64_t start_us, int64_t end_us)
{
    const struct query *query = report->query;
    int64_t zero_us = report->profile->start_us;
    return (!query->from_us || end_us - zero_us >= query->from_us) &&
           (!query->to_us || start_us - zero_us <= query->to_us);
}

static bool keeps_change(const struct page_threads *threads, const struct report *report,
                         const struct heap_change *change)
{
    return page_threads_has(threads, change->thread) &&
           overlaps_query(report, change->birth_us, change->birth_us);
}

/* Known without merging: changes from different threads or stacks stay apart at any grain. */
static bool has_too_many_origins(const struct report *report)
{
    return !query_narrows(report->query) &&
           report->findings->groundwork.origins.count > MOST_MERGED_HEAP_CHANGES;
}

/* What the query keeps, merged to fit. The caller frees it. */
static struct timeline condense(const struct page_threads *threads, const struct report *report)
{
    const struct timeline *whole = &report->profile->timeline;
    const struct shown *shown = &report->profile->shown;
    struct timeline kept = {
        .sample_grain = {.shift = whole->sample_grain.shift, .merge_at = MOST_SAMPLES},
        .heap_grain = {.shift = whole->heap_grain.shift, .merge_at = MOST_HEAP_CHANGES},
        .resident_grain = {.shift = whole->resident_grain.shift, .merge_at = MOST_RESIDENTS}};
    for (size_t i = 0; i < whole->heaps.count; i++)
        array_push(&kept.heaps, whole->heaps.items[i]);
    for (size_t i = 0; i < whole->samples.count; i++) {
        struct sample sample = whole->samples.items[i];
        sample.stack = shown_stack(shown, sample.thread, sample.stack);
        if (sample.stack != STACK_DROPPED && page_threads_has(threads, sample.thread) &&
            overlaps_query(report, sample.start_us, sample.end_us))
            timeline_add_sample(&kept, &sample);
    }
    size_t change_count = has_too_many_origins(report) ? 0 : whole->heap_changes.count;
    for (size_t i = 0; i < change_count; i++) {
        struct heap_change change = whole->heap_changes.items[i];
        change.stack = shown_stack(shown, change.thread, change.stack);
        if (change.stack != STACK_DROPPED && keeps_change(threads, report, &change))
            timeline_add_heap_change(&kept, &change);
    }
    for (size_t i = 0; i < whole->residents.count; i++) {
        const struct resident *resident = &whole->residents.items[i];
        if (page_threads_has_process(threads, resident->process) &&
            overlaps_query(report, resident->time_us, resident->time_us))
            timeline_add_resident(&kept, resident);
    }
    return kept;
}

/* A flush's changes come together, with one time and few effects, so most match a recent total. */
static void add_to_totals(struct timeline *totals, const struct heap_change *change)
{
    size_t count = totals->heap_changes.count;
    int shift = totals->heap_grain.shift;
    for (size_t back = 1; back <= count && back <= RECENT_TOTALS; back++) {
        struct heap_change *total = &totals->heap_changes.items[count - back];
        if (total->effects == change->effects && total->thread == change->thread &&
            total->heap == change->heap && total->time_us >> shift == change->time_us >> shift) {
            total->bytes += change->bytes;
            return;
        }
    }
    timeline_add_heap_change(totals, change);
}

/* The heap's changes without their stacks, which merge at a far finer grain. The caller frees it.
 */
static struct timeline total_heap(const struct page_threads *threads, const struct report *report)
{
    const struct timeline *whole = &report->profile->timeline;
    struct timeline totals = {
        .heap_grain = {.shift = whole->heap_grain.shift, .merge_at = MOST_HEAP_CHANGES}};
    for (size_t i = 0; i < whole->heaps.count; i++)
        array_push(&totals.heaps, (struct heap){0});
    for (size_t i = 0; i < whole->heap_changes.count; i++) {
        const struct heap_change *change = &whole->heap_changes.items[i];
        if (change->effects & HEAP_MAPPED || !keeps_change(threads, report, change))
            continue;
        add_to_totals(&totals,
                      &(struct heap_change){.time_us = change->time_us,
                                            .bytes = change->bytes,
                                            .thread = change->thread,
                                            .heap = change->heap,
                                            .effects = change->effects & ~(uint32_t)HEAP_BRIEF});
    }
    return totals;
}

/* A thread's roles share its lane of the flame chart. */
static int by_thread_then_time(const void *left, const void *right, void *context)
{
    const struct thread *threads = context;
    const struct sample *first = left;
    const struct sample *second = right;
    int order = COMPARE(threads[first->thread].real, threads[second->thread].real);
    order = order ? order : COMPARE(first->start_us, second->start_us);
    order = order ? order : COMPARE(first->thread, second->thread);
    return order ? order : COMPARE(first->stack, second->stack);
}

/* Within a grain, a merged sample's times say little, and they would be half of the page. */
static void widen_to_grain(struct timeline *timeline, int64_t zero_us, int64_t last_us)
{
    int64_t within_grain = (INT64_C(1) << timeline->sample_grain.shift) - 1;
    for (size_t i = 0; within_grain && i < timeline->samples.count; i++) {
        struct sample *sample = &timeline->samples.items[i];
        int64_t start_us = sample->start_us & ~within_grain;
        int64_t end_us = (sample->end_us + within_grain) & ~within_grain;
        sample->start_us = start_us > zero_us ? start_us : zero_us;
        sample->end_us = end_us < last_us ? end_us : last_us;
    }
}

static int by_time_then_birth(const void *left, const void *right)
{
    const struct heap_change *first = left;
    const struct heap_change *second = right;
    int order = COMPARE(first->time_us, second->time_us);
    return order ? order : COMPARE(first->birth_us, second->birth_us);
}

static int by_process_then_time(const void *left, const void *right)
{
    const struct resident *first = left;
    const struct resident *second = right;
    int order = COMPARE(first->process, second->process);
    return order ? order : COMPARE(first->time_us, second->time_us);
}

static void add_samples(struct page_pack *pack, struct page_threads *threads,
                        struct timeline *timeline, const struct profile *profile)
{
    int64_t zero_us = profile->start_us;
    struct page_table *table =
        page_pack_table(pack, "samples", sample_columns, LENGTH_OF(sample_columns));
    if (timeline->samples.count)
        qsort_r(timeline->samples.items, timeline->samples.count, sizeof(struct sample),
                by_thread_then_time, profile->threads.items);
    for (size_t i = 0; i < timeline->samples.count; i++) {
        const struct sample *sample = &timeline->samples.items[i];
        page_table_add(table, sample->thread, sample->start_us - zero_us,
                       sample->end_us - sample->start_us,
                       page_threads_stack(threads, sample->thread, sample->stack),
                       page_threads_wait(threads, sample->wait), sample->kinds, sample->weight_us,
                       sample->count, page_log(sample->variance));
    }
}

/* A logarithm would be too coarse: frees cancel nearly all of the variance of what is live. */
static int64_t deviation(double variance, double scale)
{
    return llround(fmin(sqrt(fmax(variance, 0)) * scale, (double)MAX_DEVIATION));
}

static void add_heap_changes(struct page_pack *pack, struct page_threads *threads,
                             struct timeline *timeline, const struct profile *profile)
{
    int64_t zero_us = profile->start_us;
    struct page_table *table =
        page_pack_table(pack, "heapChanges", change_columns, LENGTH_OF(change_columns));
    array_sort(&timeline->heap_changes, by_time_then_birth);
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        bool has_fraction = change->blocks != floor(change->blocks);
        bool is_in_peak = timeline_is_before_peak(timeline, change);
        page_table_add(table, change->time_us - zero_us, change->birth_us - zero_us, change->thread,
                       page_threads_stack(threads, change->thread, change->stack), change->heap,
                       change->effects, is_in_peak, change->bytes,
                       llround(change->blocks * WIRE_BLOCK_SCALE), change->samples,
                       deviation(change->bytes_variance, 1),
                       deviation(change->blocks_variance, WIRE_BLOCK_SCALE),
                       change->bytes - change->sampled_bytes,
                       has_fraction ? selection_dither(change->thread, change->stack) : 0);
    }
}

static void add_heap_totals(struct page_pack *pack, struct timeline *totals, int64_t zero_us)
{
    struct page_table *table =
        page_pack_table(pack, "heapTotals", total_columns, LENGTH_OF(total_columns));
    array_sort(&totals->heap_changes, by_time_then_birth);
    for (size_t i = 0; i < totals->heap_changes.count; i++) {
        const struct heap_change *change = &totals->heap_changes.items[i];
        page_table_add(table, change->time_us - zero_us, change->thread, change->heap,
                       change->effects, change->bytes);
    }
}

static void add_heaps(struct page_pack *pack, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    int64_t zero_us = profile->start_us;
    struct page_table *table =
        page_pack_table(pack, "heaps", heap_columns, LENGTH_OF(heap_columns));
    for (size_t i = 0; i < timeline->heaps.count; i++) {
        const struct heap *heap = &timeline->heaps.items[i];
        int64_t end_us = lesser(heap->replaced_us, profile->processes.items[heap->process].end_us);
        page_table_add(table, heap->process, heap->start_us - zero_us,
                       heap->replaced_us == INT64_MAX ? NEVER : heap->replaced_us - zero_us,
                       heap->peak_count ? heap->peak_us - zero_us : NEVER, end_us - zero_us);
    }
}

static void add_residents(struct page_pack *pack, struct timeline *timeline, int64_t zero_us)
{
    struct page_table *table =
        page_pack_table(pack, "residents", resident_columns, LENGTH_OF(resident_columns));
    array_sort(&timeline->residents, by_process_then_time);
    for (size_t i = 0; i < timeline->residents.count; i++) {
        const struct resident *resident = &timeline->residents.items[i];
        page_table_add(table, resident->process, resident->time_us - zero_us, resident->bytes);
    }
}

static json_t *grain_us(const struct grain *grain)
{
    return json_integer((json_int_t)1 << grain->shift);
}

static json_t *describe_types(void)
{
    json_t *types = memory_checked(json_object());
    for (const struct type *type = type_table; type < type_table + TYPE_COUNT; type++) {
        json_t *rule = json_pack("{sI sb}", "sampleKinds", (json_int_t)type->sample_kinds, "isLive",
                                 type->is_live);
        json_object_set_new(types, type->name, memory_checked(rule));
    }
    return types;
}

struct page_pack *page_timeline_new(struct page_threads *threads, const struct report *report)
{
    struct page_pack *pack = page_pack_new();
    struct timeline timeline = condense(threads, report);
    int64_t zero_us = report->profile->start_us;
    widen_to_grain(&timeline, zero_us, report->profile->end_us);
    add_samples(pack, threads, &timeline, report->profile);
    if (!has_too_many_origins(report) && timeline.heap_changes.count <= MOST_MERGED_HEAP_CHANGES)
        add_heap_changes(pack, threads, &timeline, report->profile);
    struct timeline totals = total_heap(threads, report);
    add_heap_totals(pack, &totals, zero_us);
    add_heaps(pack, report->profile);
    add_residents(pack, &timeline, zero_us);
    page_pack_set(pack, "sampleGrainUs", grain_us(&timeline.sample_grain));
    page_pack_set(pack, "heapGrainUs", grain_us(&timeline.heap_grain));
    page_pack_set(pack, "totalGrainUs", grain_us(&totals.heap_grain));
    page_pack_set(pack, "originUs", json_integer(zero_us));
    page_pack_set(pack, "lengthUs", json_integer(report->profile->end_us - zero_us));
    page_pack_set(pack, "fromUs", json_integer(report->query->from_us));
    page_pack_set(pack, "toUs", json_integer(report->query->to_us));
    page_pack_set(pack, "types", describe_types());
    timeline_free(&totals);
    timeline_free(&timeline);
    return pack;
}
