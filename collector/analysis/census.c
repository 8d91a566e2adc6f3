#include "analysis/census.h"

/* In a brief process most changes have a stack of their own. In a long one they repeat. */
enum { MOST_RESERVED = 1 << 13 };

uint64_t census_place_key(const struct code *code, struct blame blame)
{
    const struct frame *frame = &code->frames.items[blame.frame];
    return hash_pair(map_pair(frame->function, frame->line), blame.caller);
}

uint32_t census_site(struct census *census, uint32_t stack, bool is_mapped)
{
    uint32_t *known = map_at(&census->sites_by_stack, stack, is_mapped);
    if (*known != MAP_ABSENT)
        return *known;
    struct blame blame = blamer_find(census->blamer, stack);
    bool is_suppressed = census->is_suppressed[stack];
    uint32_t *index =
        map_at(&census->sites_by_place, census_place_key(&census->profile->code, blame),
               (uint32_t)is_suppressed << 1 | is_mapped);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)census->sites.count;
        array_push(&census->sites, (struct census_site){.blame = blame,
                                                        .is_mapped = is_mapped,
                                                        .is_suppressed = is_suppressed});
    }
    return *known = *index;
}

/* On a long timeline's grain, but never rounded to before the program that allocated it. */
static int64_t birth_of(const struct census *census, const struct heap_change *change)
{
    const struct timeline *timeline = &census->profile->timeline;
    int64_t birth_us = timeline_heap_time_us(timeline, change->birth_us);
    int64_t start_us = census->period.program_start_us;
    return birth_us == timeline_heap_time_us(timeline, start_us) ? start_us : birth_us;
}

struct cohort *census_cohort(struct census *census, const struct heap_change *like)
{
    struct heap_change sum = {.birth_us = birth_of(census, like),
                              .thread = like->thread,
                              .stack = like->stack,
                              .effects = like->effects & HEAP_MAPPED};
    uint32_t site = census_site(census, sum.stack, sum.effects);
    uint64_t key = hash_pair((uint64_t)sum.birth_us, map_pair(sum.thread, sum.effects));
    uint32_t *index = map_at(&census->cohorts_by_key, key, sum.stack);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)census->cohorts.count;
        array_push(&census->cohorts, (struct cohort){.sum = sum, .site = site});
    }
    return &census->cohorts.items[*index];
}

/* A change, and the points at which it is part of what is live. */
struct entry {
    const struct heap_change *change;
    int sign;
    size_t first_point;
    size_t end_point;
    bool is_event; /* It happened in the period, and is not a checkpoint's. */
    bool is_old;
};

static void add_to_history(struct history *history, const struct entry *entry)
{
    const struct heap_change *change = entry->change;
    double bytes = (double)change->bytes;
    for (size_t point = entry->first_point; point < entry->end_point; point++)
        history->levels[point] += entry->sign * bytes;
    if (!entry->first_point && entry->end_point) {
        history->start_variance += entry->sign * change->bytes_variance;
        history->start_blocks += entry->sign * change->blocks;
    }
    if (!entry->is_event)
        return;
    if (entry->sign < 0) {
        history->freed_bytes += bytes;
        history->freed_variance += change->bytes_variance;
        history->old_freed_bytes += entry->is_old ? bytes : 0;
    } else if (change->effects & HEAP_COUNTS) {
        history->born_bytes += bytes;
    } else {
        history->reweighed_bytes += bytes;
    }
}

static struct entry entry_of(const struct census *census, const struct heap_change *change)
{
    const struct period *period = &census->period;
    const struct heap *heap = &census->profile->timeline.heaps.items[change->heap];
    int64_t time_us = change->time_us > heap->start_us ? change->time_us : heap->start_us;
    bool is_counted = census->keeps_thread[change->thread] &&
                      heap->start_us >= period->program_start_us && time_us <= period->end_us;
    return (struct entry){
        .change = change,
        .sign = is_counted ? heap_change_sign(change) : 0,
        .first_point = period_point_at(period, time_us),
        .end_point = period_point_at(period, heap->replaced_us),
        .is_event = time_us > period->start_us && time_us > heap->start_us,
        .is_old = birth_of(census, change) < period->start_us,
    };
}

/* A child that is seen from its fork reports inherited blocks only at later checkpoints, where
 * they would look like growth. */
static void backdate_if_inherited(const struct census *census, struct entry *entry)
{
    if (!entry->is_old || census->period.start_us != census->period.program_start_us)
        return;
    entry->first_point = 0;
    entry->end_point = entry->end_point == GROWTH_POINTS ? GROWTH_POINTS : 0;
}

void census_take(struct census *census, const uint32_t *changes, size_t count)
{
    size_t expected = count < MOST_RESERVED ? count : MOST_RESERVED;
    map_reserve(&census->sites_by_stack, expected);
    map_reserve(&census->cohorts_by_key, expected);
    array_reserve(&census->cohorts, expected);
    double sampled_start_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct heap_change *change =
            &census->profile->timeline.heap_changes.items[changes[i]];
        struct entry entry = entry_of(census, change);
        if (!entry.sign)
            continue;
        backdate_if_inherited(census, &entry);
        bool is_mapped = change->effects & HEAP_MAPPED;
        uint32_t index = census_site(census, change->stack, is_mapped);
        struct census_site *site = &census->sites.items[index];
        add_to_history(&site->histories[FATE_KEPT], &entry);
        site->freed_samples += entry.sign < 0 ? change->samples : 0;
        if (!is_mapped)
            add_to_history(&census->whole, &entry);
        if (!entry.first_point && entry.end_point && change->bytes > change->sampled_bytes)
            sampled_start_bytes += entry.sign * (double)change->bytes;
        if (entry.end_point == GROWTH_POINTS)
            heap_change_add(&census_cohort(census, change)->sum, change, entry.sign);
    }
    for (size_t i = 0; i < census->cohorts.count; i++)
        heap_change_settle_variances(&census->cohorts.items[i].sum);
    /* A small block's variance is its estimated bytes times the interval. */
    if (sampled_start_bytes > 0)
        census->period.old_interval_bytes = census->whole.start_variance / sampled_start_bytes;
}

void census_free(struct census *census)
{
    array_free(&census->cohorts);
    array_free(&census->sites);
    map_free(&census->cohorts_by_key);
    map_free(&census->sites_by_stack);
    map_free(&census->sites_by_place);
}
