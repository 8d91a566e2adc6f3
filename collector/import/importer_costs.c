/* The costs of a foreign file, as entries of the timeline. */
#include <math.h>

#include "import/importer.h"

static const double max_amount_total = 0x1p61;
static const double max_time_us = 0x1p52;

/* What rounding takes from one entry is given to the next with the same stack. */
static int64_t round_amount(struct importer *importer, const struct source_cost *cost)
{
    double amount = cost->amount;
    double whole = round(amount);
    if (whole != amount) {
        uint32_t *index =
            map_at(&importer->remainder_index, map_pair(cost->thread, cost->stack), cost->type);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)importer->remainders.count;
            array_push(&importer->remainders, 0);
        }
        double *remainder = &importer->remainders.items[*index];
        whole = fmax(round(amount + *remainder), 0);
        *remainder += amount - whole;
    }
    importer->given_total += amount;
    importer->rounded_total += whole;
    return (int64_t)whole;
}

/* The file's first time falls where the files before it ended. */
static int64_t place_time(struct importer *importer, double time_us)
{
    if (!importer->has_zero)
        importer->zero_us = time_us;
    importer->has_zero = true;
    double placed_us = (double)importer->base_us + (time_us - importer->zero_us);
    if (!(fabs(placed_us) <= max_time_us))
        return importer_fail(importer, "a time is too large to be real");
    profile_cover(importer->profile, llround(placed_us));
    return llround(placed_us);
}

static void add_sample(struct importer *importer, const struct source_cost *cost, int64_t weight)
{
    /* Wall time is not known to be waiting, unless the file calls it off-CPU time. */
    uint32_t kinds = cost->type == TYPE_WALL ? SAMPLE_RUNNING : type_table[cost->type].sample_kinds;
    struct sample sample = {.start_us = importer->base_us,
                            .end_us = importer->base_us,
                            .weight_us = weight,
                            .count = (uint32_t)fmin(cost->samples, UINT32_MAX),
                            .thread = cost->thread,
                            .stack = cost->stack,
                            .kinds = kinds | (cost->is_in_wall ? SAMPLE_RUNNING : 0)};
    if (sample.count)
        sample.variance = cost->amount * cost->amount / cost->samples;
    if (cost->is_timed) {
        sample.start_us = place_time(importer, cost->start_us);
        sample.end_us = place_time(importer, cost->start_us + cost->length_us);
    }
    if (!importer->failed)
        timeline_add_sample(&importer->profile->timeline, &sample);
}

static void add_heap_change(struct importer *importer, const struct source_cost *cost,
                            int64_t weight)
{
    struct timeline *timeline = &importer->profile->timeline;
    uint32_t process = importer->profile->threads.items[cost->thread].process;
    uint32_t *heap = map_at(&importer->heaps, process, 0);
    if (*heap == MAP_ABSENT) {
        *heap = (uint32_t)timeline->heaps.count;
        array_push(&timeline->heaps, (struct heap){.start_us = importer->base_us,
                                                   .replaced_us = INT64_MAX,
                                                   .process = process});
    }
    const struct type *type = &type_table[cost->type];
    int64_t bytes = type->unit == UNIT_BYTES ? weight : 0;
    struct heap_change change = {.time_us = importer->base_us,
                                 .birth_us = importer->base_us,
                                 .bytes = bytes,
                                 .sampled_bytes = bytes,
                                 .blocks = (double)(weight - bytes),
                                 .thread = cost->thread,
                                 .stack = cost->stack,
                                 .heap = *heap,
                                 .effects = type->is_live ? HEAP_ADDS : HEAP_COUNTS};
    timeline_add_heap_change(timeline, &change);
}

static bool check_amount(struct importer *importer, double amount)
{
    if (amount < 0)
        return importer_fail(importer, "a weight is negative");
    if (!(amount <= IMPORT_MAX_AMOUNT))
        return importer_exceed(importer, IMPORT_MAX_AMOUNT, "for one weight");
    importer->profile->amount_total += amount;
    return importer->profile->amount_total <= max_amount_total ||
           importer_exceed(importer, max_amount_total, "for the sum of all weights");
}

bool importer_add(struct importer *importer, struct source_cost cost)
{
    struct profile *profile = importer->profile;
    if (importer->failed || !check_amount(importer, cost.samples) ||
        !check_amount(importer, cost.amount))
        return false;
    importer_hold(importer, cost.type);
    if (cost.is_in_wall)
        importer_hold(importer, TYPE_WALL);
    if (cost.type == TYPE_LEFT_OUT || cost.amount == 0)
        return true;
    if (!cost.thread && !importer->plain_thread)
        importer->plain_thread = importer_thread(importer, 0, 0, "");
    cost.thread = cost.thread ? cost.thread : importer->plain_thread;
    cost.stack = cost.stack ? cost.stack : code_labelled_stack(&profile->code, 0, LABEL_NO_STACK);
    importer->has_costs = true;
    bool is_heap = !type_table[cost.type].sample_kinds;
    if ((cost.samples < 1 && !cost.is_counted) || is_heap)
        profile->imports.uncounted_types |= 1U << cost.type;
    int64_t weight = round_amount(importer, &cost);
    if (is_heap)
        add_heap_change(importer, &cost, weight);
    else
        add_sample(importer, &cost, weight);
    return !importer->failed;
}
