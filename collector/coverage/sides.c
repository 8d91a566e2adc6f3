#include "coverage/sides.h"

#include <math.h>

#include "base/memory.h"

/* Unseen time may have been busier than the time from which it is estimated. */
static const double estimate_margin = 2;

static const double notable_length_ratio = 1.1;

static void note_largest(struct side_coverage *side, const struct coverage *coverage,
                         enum type_id type)
{
    for (size_t i = 0; i < coverage->parts.count; i++) {
        const struct unseen *part = &coverage->parts.items[i];
        struct shortfall shortfall = coverage_shortfall_of(coverage, part, type);
        double amount = shortfall.is_unbounded ? INFINITY : shortfall.known + shortfall.estimated;
        if (amount <= side->largest_amount)
            continue;
        warning_free(&side->largest);
        side->largest = warning_copy(&part->warning);
        side->largest_amount = amount;
    }
}

void paired_coverage_add(struct paired_coverage *paired, const struct coverage *const pair[SIDES],
                         const enum type_id types[SIDES])
{
    for (enum side index = 0; index < SIDES; index++) {
        const struct coverage *coverage = pair[index];
        struct side_coverage *side = &paired->sides[index];
        uint32_t type_bit = 1U << types[index];
        struct shortfall shortfall = coverage_shortfall(coverage, types[index]);
        shortfall_add(&side->shortfall, &shortfall);
        side->total += (double)coverage->scope.totals[types[index]];
        side->process_count += (double)coverage->process_count;
        side->process_us += coverage_process_us(coverage);
        side->seen_us += coverage->seen_us;
        side->elapsed_us += coverage->elapsed_us;
        side->is_partial |= coverage_first_lack(coverage, type_bit) != NULL;
        note_largest(side, coverage, types[index]);
        paired->known_squares[index] += shortfall.known * shortfall.known;
        paired->follows_length |=
            coverage->is_stretch && type_bit & (ON_CPU | ON_WAITS | ON_ALLOCATED);
    }
    paired->pair_count++;
}

void paired_coverage_free(struct paired_coverage *paired)
{
    for (enum side side = 0; side < SIDES; side++)
        warning_free(&paired->sides[side].largest);
}

/* What a side would have gained, at its own rate, had it lasted as long as the other. */
static double lack_of_length(const struct paired_coverage *paired, enum side side)
{
    const struct side_coverage *own = &paired->sides[side];
    double ratio = own->process_us > 0 ? paired->sides[!side].process_us / own->process_us : 1;
    return own->total * fmax(ratio - 1, 0);
}

static double variance_of_known(const struct paired_coverage *paired, enum side side)
{
    double count = (double)paired->pair_count;
    double mean = paired->sides[side].shortfall.known / count;
    return count > 1 ? fmax(paired->known_squares[side] / count - mean * mean, 0) / (count - 1) : 0;
}

struct slacks paired_coverage_slacks(const struct paired_coverage *paired,
                                     const double scales[SIDES], bool is_scaled)
{
    struct slacks slacks = {.length_ratio = 1};
    if (!paired->pair_count)
        return slacks;
    const struct side_coverage *sides = paired->sides;
    bool minds_length = paired->follows_length && !is_scaled;
    /* What both sides are known to lack cancels out. What is only estimated does not. */
    double known[SIDES];
    double unsampled[SIDES];
    double estimated[SIDES];
    double unplaced[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        const struct shortfall *shortfall = &sides[side].shortfall;
        double scale = scales[side] / (double)paired->pair_count;
        known[side] =
            scale * (shortfall->known + (minds_length ? lack_of_length(paired, side) : 0));
        unsampled[side] = scale * shortfall->unsampled;
        estimated[side] =
            shortfall->is_unbounded ? INFINITY : scale * estimate_margin * shortfall->estimated;
        unplaced[side] = fmax(scale * shortfall->unplaced, estimated[side]);
        slacks.shift_error =
            hypot(slacks.shift_error, scales[side] * sqrt(variance_of_known(paired, side)));
    }
    double shift = known[SIDE_AFTER] - known[SIDE_BEFORE];
    double part_shift = shift + unsampled[SIDE_AFTER] - unsampled[SIDE_BEFORE];
    slacks.total = (struct slack){fmax(-shift, 0) + estimated[SIDE_BEFORE],
                                  fmax(shift, 0) + estimated[SIDE_AFTER]};
    slacks.part = (struct slack){fmax(-part_shift, 0) + unplaced[SIDE_BEFORE],
                                 fmax(part_shift, 0) + unplaced[SIDE_AFTER]};
    slacks.known_before = known[SIDE_BEFORE];
    slacks.worst_shift = shift + estimated[SIDE_AFTER];
    double shorter_us = fmin(sides[SIDE_BEFORE].process_us, sides[SIDE_AFTER].process_us);
    if (minds_length && shorter_us > 0)
        slacks.length_ratio =
            fmax(sides[SIDE_BEFORE].process_us, sides[SIDE_AFTER].process_us) / shorter_us;
    return slacks;
}

static struct warning explain_lengths(const struct paired_coverage *paired)
{
    struct text cause = {0};
    text_add(&cause, "The sides did not run for equally long, which the intervals allow for:");
    for (enum side side = 0; side < SIDES; side++) {
        double count = paired->sides[side].process_count;
        text_format(&cause, " %s in %s process%s %s",
                    units_time(paired->sides[side].process_us).text, units_count(count).text,
                    count == 1 ? "" : "es", side == SIDE_BEFORE ? "before, and" : "after.");
    }
    return warning_make("unequal-sides", ON_ALL, text_take(&cause),
                        "Compare equal stretches of time, or normalize to compare shares.");
}

struct warning paired_coverage_explain(const struct paired_coverage *paired,
                                       const struct slacks *slacks, bool is_withheld)
{
    const struct side_coverage *sides = paired->sides;
    enum side side = sides[SIDE_AFTER].largest_amount >= sides[SIDE_BEFORE].largest_amount
                         ? SIDE_AFTER
                         : SIDE_BEFORE;
    const struct warning *largest = &sides[side].largest;
    if (slacks->length_ratio > notable_length_ratio || (is_withheld && !largest->code))
        return explain_lengths(paired);
    if (!is_withheld)
        return (struct warning){0};
    return warning_make("unclear-coverage", ON_ALL,
                        memory_format("What was unseen on the %s side (%s) could overturn a "
                                      "verdict on the total.",
                                      side == SIDE_AFTER ? "after" : "before", largest->code),
                        largest->next_step);
}
