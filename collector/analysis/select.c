#include "analysis/select.h"

#include <math.h>

#include "analysis/imported.h"
#include "analysis/leaks.h"
#include "analysis/peaks.h"
#include "base/memory.h"

enum { BATCH_SAMPLES = 64, PRIOR_SAMPLES = 2 };

/* In spans mode the time outside spans is not kept. It is taken to dwarf the rest. */
enum { UNKEPT_RATIO = 100 };

struct selector {
    const struct profile *profile;
    const struct type *type;
    struct selection *selection;
    bool *keeps_thread;
    struct peak *peaks; /* NULL unless the type is the peak. */
    int64_t from_us;
    int64_t to_us;
    struct map index;
    bool has_untimed; /* No clock measured the labels of some sample that was picked. */
};

static size_t entry_for(struct selector *selector, uint32_t thread, uint32_t stack, uint32_t wait)
{
    uint32_t *index = map_at(&selector->index, map_pair(thread, stack), wait);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)selector->selection->entries.count;
        array_push(&selector->selection->entries, (struct selected){thread, stack, wait, {0}});
    }
    return *index;
}

static bool is_in_range(const struct selector *selector, int64_t time_us)
{
    return time_us >= selector->from_us && time_us < selector->to_us;
}

/* A sample that straddles an end of the range counts in proportion. */
static struct cost cost_in_range(const struct selector *selector, const struct sample *sample)
{
    struct cost cost = {sample->weight_us, sample->count, sample->variance};
    if (is_in_range(selector, sample->start_us) && sample->end_us <= selector->to_us)
        return cost;
    int64_t start_us = sample->start_us > selector->from_us ? sample->start_us : selector->from_us;
    int64_t end_us = sample->end_us < selector->to_us ? sample->end_us : selector->to_us;
    if (end_us <= start_us)
        return (struct cost){0};
    double part = (double)(end_us - start_us) / (double)(sample->end_us - sample->start_us);
    return (struct cost){llround((double)cost.weight * part), llround((double)cost.samples * part),
                         cost.variance * part};
}

/* The index and the entries outgrow the caches. So samples go in batches, and what one step needs
 * is fetched during the step before. */
static void select_batch(struct selector *selector, const struct sample *samples, size_t count)
{
    struct {
        const struct sample *sample;
        struct cost cost;
        size_t entry;
    } picks[BATCH_SAMPLES];
    size_t picked = 0;
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        if (!(sample->kinds & selector->type->sample_kinds) ||
            !selector->keeps_thread[sample->thread])
            continue;
        picks[picked].sample = sample;
        picks[picked].cost = cost_in_range(selector, sample);
        bool counts = picks[picked].cost.weight != 0;
        selector->has_untimed |= counts && !(sample->kinds & SAMPLE_LABELS_TIMED);
        picked += counts;
        map_prefetch(&selector->index, map_pair(sample->thread, sample->stack), sample->wait);
    }
    for (size_t i = 0; i < picked; i++) {
        const struct sample *sample = picks[i].sample;
        picks[i].entry = entry_for(selector, sample->thread, sample->stack, sample->wait);
        __builtin_prefetch(&selector->selection->entries.items[picks[i].entry].cost.samples);
    }
    for (size_t i = 0; i < picked; i++)
        cost_add(&selector->selection->entries.items[picks[i].entry].cost, &picks[i].cost);
}

static void select_samples(struct selector *selector)
{
    const struct timeline *timeline = &selector->profile->timeline;
    for (size_t first = 0; first < timeline->samples.count; first += BATCH_SAMPLES) {
        size_t left = timeline->samples.count - first;
        select_batch(selector, &timeline->samples.items[first],
                     left < BATCH_SAMPLES ? left : BATCH_SAMPLES);
    }
}

/* Adds the time that the same threads spent under other labels. */
static void add_other_labels(const struct selector *selector, struct query query, struct cost *sum)
{
    const struct timeline *timeline = &selector->profile->timeline;
    query.span = NULL;
    query.tags.count = 0;
    bool *keeps_thread = selection_threads(selector->profile, &query);
    for (size_t i = 0; i < timeline->samples.count; i++) {
        const struct sample *sample = &timeline->samples.items[i];
        if (sample->kinds & selector->type->sample_kinds && keeps_thread[sample->thread] &&
            !selector->keeps_thread[sample->thread]) {
            struct cost cost = cost_in_range(selector, sample);
            cost_add(sum, &cost);
        }
    }
    free(keeps_thread);
}

static bool has_sampled_tags(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->samples.count; i++) {
        if (timeline->samples.items[i].kinds & SAMPLE_TAGS_SAMPLED)
            return true;
    }
    return false;
}

/* Before any stack is dropped. */
static struct cost whole_time(const struct selector *selector, const struct query *query)
{
    const struct selection *selection = selector->selection;
    const struct profile *profile = selector->profile;
    bool is_timed = query->type == TYPE_WALL && selection->entries.count &&
                    !selector->has_untimed &&
                    !(query->tags.count && has_sampled_tags(&profile->timeline));
    struct cost whole = {0};
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        uint32_t process = profile->threads.items[entry->thread].process;
        bool has_unkept = !is_timed && profile->processes.items[process].gates & WIRE_GATE_SPANS;
        struct cost cost = entry->cost;
        cost.variance *= has_unkept ? UNKEPT_RATIO : 1;
        if (cost.weight > 0)
            cost_add(&whole, &cost);
    }
    if ((query->span || query->tags.count) && !is_timed)
        add_other_labels(selector, *query, &whole);
    return whole;
}

/* 1 if the change adds to the answer, -1 if it takes away, and 0 if it has no part in it. */
static int sign_of(const struct selector *selector, const struct heap_change *change)
{
    const struct timeline *timeline = &selector->profile->timeline;
    enum type_id type = selector->selection->type;
    if (((change->effects & HEAP_MAPPED) != 0) != (type == TYPE_MAPPED) ||
        !selector->keeps_thread[change->thread])
        return 0;
    if (type == TYPE_PEAK)
        return peaks_include(selector->peaks, timeline, change) ? heap_change_sign(change) : 0;
    if (!is_in_range(selector, change->birth_us))
        return 0;
    if (!selector->type->is_live)
        return (change->effects & (type == TYPE_SHORT_LIVED ? HEAP_BRIEF : HEAP_COUNTS)) != 0;
    const struct heap *heap = &timeline->heaps.items[change->heap];
    bool is_current = heap->start_us < selector->to_us && selector->to_us <= heap->replaced_us;
    return is_current && change->time_us <= selector->to_us ? heap_change_sign(change) : 0;
}

static void select_verdict(struct selector *selector, const struct leaks *leaks,
                           enum verdict verdict)
{
    for (size_t i = 0; i < leaks->stacks[verdict].count; i++) {
        const struct selected *part = &leaks->stacks[verdict].items[i];
        size_t entry = entry_for(selector, part->thread, part->stack, 0);
        cost_add(&selector->selection->entries.items[entry].cost, &part->cost);
    }
}

uint32_t selection_dither(uint32_t thread, uint32_t stack)
{
    return (uint32_t)(hash_pair(hash_pair(thread, stack), 0) % WIRE_BLOCK_SCALE);
}

static struct cost heap_cost(struct heap_change *sum, bool counts_blocks)
{
    heap_change_settle_variances(sum);
    if (!counts_blocks)
        return (struct cost){sum->bytes, sum->samples, sum->bytes_variance};
    double dither = (double)selection_dither(sum->thread, sum->stack) / WIRE_BLOCK_SCALE;
    double fraction = sum->blocks - floor(sum->blocks);
    return (struct cost){llround(floor(sum->blocks + dither)), sum->samples,
                         sum->blocks_variance + fraction * (1 - fraction)};
}

static void select_heap(struct selector *selector, const struct origins *origins)
{
    const struct timeline *timeline = &selector->profile->timeline;
    struct selection *selection = selector->selection;
    uint32_t *sum_numbers = memory_zeroed(origins->count, sizeof *sum_numbers); /* From 1. */
    struct heap_change *sums = memory_resize(NULL, origins->count, sizeof *sums);
    uint32_t sum_count = 0;
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        int sign = sign_of(selector, change);
        if (!sign)
            continue;
        uint32_t *number = &sum_numbers[origins->by_change[i]];
        if (!*number) {
            sums[sum_count] =
                (struct heap_change){.thread = change->thread, .stack = change->stack};
            *number = ++sum_count;
        }
        heap_change_add(&sums[*number - 1], change, sign);
    }
    array_reserve(&selection->entries, sum_count);
    for (struct heap_change *sum = sums; sum < sums + sum_count; sum++) {
        struct cost cost = heap_cost(sum, selector->type->unit == UNIT_COUNT);
        array_push(&selection->entries, (struct selected){sum->thread, sum->stack, 0, cost});
    }
    free(sums);
    free(sum_numbers);
}

/* A sample's variance is its weight times what it stands for beyond itself, so their ratio is the
 * weight that a block would have had, on average over those that went unseen. */
static double weight_of_unseen(double variance, double unseen)
{
    return unseen > 0 ? variance / unseen : 0;
}

/* Sampling goes by bytes, so most of a count can be in small blocks of which none was caught. The
 * blocks that were seen then say nothing of what one more might weigh, but the rate does. */
static double variance_of_one_sample(const struct selector *selector, const struct query *query)
{
    enum { SMALL_BLOCK_BYTES = 16 };
    const struct profile *profile = selector->profile;
    bool *keeps_process = selection_processes(profile, query);
    struct heap_change sum = {0};
    for (size_t i = 0; i < profile->timeline.heap_changes.count; i++) {
        const struct heap_change *change = &profile->timeline.heap_changes.items[i];
        if (change->effects & (HEAP_COUNTS | HEAP_ADDS) &&
            is_in_range(selector, change->birth_us) &&
            keeps_process[profile->threads.items[change->thread].process])
            heap_change_add(&sum, change, 1);
    }
    free(keeps_process);
    double bytes = weight_of_unseen(sum.bytes_variance, (double)(sum.bytes - sum.sampled_bytes));
    double blocks = weight_of_unseen(sum.blocks_variance, sum.blocks - (double)sum.samples);
    bool counts_blocks = selector->type->unit == UNIT_COUNT;
    return pow(counts_blocks ? fmax(blocks, bytes / SMALL_BLOCK_BYTES) : bytes, 2);
}

static void keep_shown(struct selection *selection, const struct shown *shown)
{
    size_t kept = 0;
    for (size_t i = 0; i < selection->entries.count; i++) {
        struct selected entry = selection->entries.items[i];
        entry.stack = shown_stack(shown, entry.thread, entry.stack);
        if (entry.cost.weight <= 0 || entry.stack == STACK_DROPPED)
            continue;
        cost_add(&selection->total, &entry.cost);
        selection->entries.items[kept++] = entry;
    }
    selection->entries.count = kept;
}

static void select_type(struct selector *selector, const struct query *query,
                        const struct groundwork *groundwork)
{
    if (selector->type->sample_kinds)
        select_samples(selector);
    else if (query_is_of_verdict(query))
        select_verdict(selector, groundwork->leaks,
                       query->type == TYPE_LOST ? VERDICT_LOST : VERDICT_GROWING);
    else
        select_heap(selector, &groundwork->origins);
    if (!selector->type->sample_kinds && query->type != TYPE_MAPPED)
        selector->selection->total.variance = selector->selection->unseen_variance =
            variance_of_one_sample(selector, query);
}

struct selection *selection_new_from(const struct profile *profile, const struct query *query,
                                     const struct groundwork *groundwork)
{
    struct selector selector = {
        .profile = profile,
        .type = &type_table[query->type],
        .selection = memory_zeroed(1, sizeof *selector.selection),
        .keeps_thread = selection_threads(profile, query),
        .from_us = query_from_us(query, profile->start_us),
        .to_us = query_to_us(query, profile->start_us),
    };
    selector.selection->type = query->type;
    if (query->type == TYPE_PEAK)
        selector.peaks = peaks_find(profile, selector.from_us, selector.to_us);
    if (imported_holds(profile, query->type))
        select_type(&selector, query, groundwork);
    struct selection *selection = selector.selection;
    bool is_time = selector.type->sample_kinds;
    if (is_time)
        selection->whole = whole_time(&selector, query);
    keep_shown(selection, &profile->shown);
    if (!is_time || selection->total.weight < selection->whole.weight ||
        selection->total.variance < selection->whole.variance)
        selection->total_error = selection_error(query->type, &selection->total, &selection->whole);
    map_free(&selector.index);
    free(selector.peaks);
    free(selector.keeps_thread);
    return selection;
}

struct selection *selection_new(const struct profile *profile, const struct query *query)
{
    struct groundwork needed = groundwork_for_one_type(profile, query);
    struct selection *selection = selection_new_from(profile, query, &needed);
    groundwork_free(&needed);
    return selection;
}

void selection_free(struct selection *selection)
{
    if (selection)
        array_free(&selection->entries);
    free(selection);
}

/* Clocks fix the whole of time, so only its division is in doubt, as in a binomial draw. A part
 * with few of the samples, or with all, would seem too sure. So, after Agresti and Coull, the part
 * and the rest each gain some typical samples. Time that only a clock saw can inflate either
 * measure of a typical one, but seldom both. */
double selection_error(enum type_id type, const struct cost *part, const struct cost *whole)
{
    if (!type_table[type].sample_kinds)
        return sqrt(fmax(part->variance, 0));
    if (whole->variance <= 0)
        return 0;
    double samples = fmax((double)whole->samples, 1);
    double prior =
        PRIOR_SAMPLES * fmin(whole->variance / samples, pow((double)whole->weight / samples, 2));
    double inside = part->variance + prior;
    double outside = fmax(whole->variance - part->variance, 0) + prior;
    return sqrt(inside * outside / (inside + outside));
}
