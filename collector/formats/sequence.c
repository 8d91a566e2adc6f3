#include "formats/sequence.h"

#include <math.h>

#include "base/memory.h"

struct sequencer {
    const struct profile *profile;

    const struct selection *selection;
    struct sequence sequence;
    struct map leaders; /* From a thread and a stack to the first entry that has them. */
    int64_t *unplaced;  /* By leader: the weight of all its entries that is in no step yet. */
};

static void add_step(struct sequencer *sequencer, uint32_t entry, int64_t start_us, int64_t weight)
{
    size_t arrival = sequencer->sequence.steps.count;
    uint32_t role = sequencer->selection->entries.items[entry].thread;
    uint32_t thread = sequencer->profile->threads.items[role].real;
    array_push(&sequencer->sequence.steps, (struct step){start_us, weight, thread, entry, arrival});
    sequencer->unplaced[entry] -= weight;
}

static void find_leaders(struct sequencer *sequencer)
{
    for (uint32_t i = 0; i < sequencer->selection->entries.count; i++) {
        const struct selected *entry = &sequencer->selection->entries.items[i];
        uint32_t *leader = map_at(&sequencer->leaders, entry->thread, entry->stack);
        if (*leader == MAP_ABSENT)
            *leader = i;
        sequencer->unplaced[*leader] += entry->cost.weight;
    }
}

static int64_t weight_between(const struct sample *sample, int64_t from_us, int64_t to_us)
{
    if (sample->start_us >= to_us)
        return 0;
    int64_t before_us = sample->start_us < from_us ? from_us - sample->start_us : 0;
    int64_t after_us = sample->end_us > to_us ? sample->end_us - to_us : 0;
    if (!before_us && !after_us)
        return sample->weight_us;
    int64_t length_us = sample->end_us - sample->start_us;
    int64_t inside_us = length_us - before_us - after_us;
    return inside_us > 0
               ? llround((double)sample->weight_us * ((double)inside_us / (double)length_us))
               : 0;
}

/* No format has negative weights. A correction has already lowered its entry's weight, so it comes
 * off that entry's last samples. */
static void place_samples(struct sequencer *sequencer, const struct profile *profile,
                          const struct query *query)
{
    uint32_t kinds = type_table[query->type].sample_kinds;
    int64_t from_us = query_from_us(query, profile->start_us);
    int64_t to_us = query_to_us(query, profile->start_us);
    for (size_t i = 0; i < profile->timeline.samples.count; i++) {
        const struct sample *sample = &profile->timeline.samples.items[i];
        uint32_t stack = shown_stack(&profile->shown, sample->thread, sample->stack);
        uint32_t entry = map_get(&sequencer->leaders, sample->thread, stack);
        if (entry == MAP_ABSENT || !(sample->kinds & kinds))
            continue;
        int64_t weight = weight_between(sample, from_us, to_us);
        if (weight > sequencer->unplaced[entry])
            weight = sequencer->unplaced[entry];
        if (weight > 0)
            add_step(sequencer, entry, sample->start_us, weight);
    }
}

static int compare_steps(const void *left, const void *right)
{
    const struct step *first = left;
    const struct step *second = right;
    if (first->thread != second->thread)
        return COMPARE(first->thread, second->thread);
    if (first->start_us != second->start_us)
        return COMPARE(first->start_us, second->start_us);
    return COMPARE(first->arrival, second->arrival);
}

struct sequence sequence_of(const struct profile *profile, const struct query *query,
                            const struct selection *selection)
{
    struct sequencer sequencer = {
        .profile = profile,
        .selection = selection,
        .unplaced = memory_zeroed(selection->entries.count, sizeof *sequencer.unplaced),
    };
    find_leaders(&sequencer);
    if (type_table[selection->type].sample_kinds)
        place_samples(&sequencer, profile, query);
    for (uint32_t i = 0; i < selection->entries.count; i++) {
        if (sequencer.unplaced[i])
            add_step(&sequencer, i, INT64_MAX, sequencer.unplaced[i]);
    }
    array_sort(&sequencer.sequence.steps, compare_steps);
    map_free(&sequencer.leaders);
    free(sequencer.unplaced);
    return sequencer.sequence;
}
