#include "analysis/comparison_totals.h"

#include <math.h>

#include "analysis/quantiles.h"

enum { CLOCK_COUNT = MEASURES - MEASURE_ELAPSED };

static double time_of(const struct comparison *comparison, size_t pair, enum side side,
                      enum measure clock)
{
    const struct run_times *times = &comparison->times.items[pair * SIDES + side];
    return (double)(clock == MEASURE_CPU ? times->cpu_us : times->elapsed_us) *
           comparison->scales[side];
}

static struct change judge_clock(const struct comparison *comparison, enum measure clock)
{
    double pairs = (double)comparison->pair_count;
    struct change change = {.low = NAN, .high = NAN};
    double squares = 0;
    for (size_t pair = 0; pair < comparison->pair_count; pair++) {
        double before = time_of(comparison, pair, SIDE_BEFORE, clock);
        double after = time_of(comparison, pair, SIDE_AFTER, clock);
        change.before += before / pairs;
        change.after += after / pairs;
        squares += pow(after - before, 2);
    }
    if (clock == MEASURE_CPU && comparison_lacks_cpu(comparison))
        return change;
    double mean = change.after - change.before;
    double variance = fmax(squares - pairs * mean * mean, 0) / (pairs - 1) / pairs;
    double margin = sqrt(variance) *
                    quantile_two_sided(FALSE_ALARM_HALF / CLOCK_COUNT, comparison->pair_count - 1);
    change.low = mean - margin;
    change.high = mean + margin;
    if (change.low > 0 || change.high < 0)
        change.verdict = mean > 0 ? CHANGE_WORSE : CHANGE_BETTER;
    return change;
}

bool comparison_lacks_cpu(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->times.count; i++) {
        if (comparison->times.items[i].lacks_cpu)
            return true;
    }
    return false;
}

bool comparison_is_about(const struct comparison *comparison, enum measure measure)
{
    return measure == comparison->rules.total ||
           (measure == MEASURE_ELAPSED && comparison->rules.adds_elapsed);
}

/* Whether the gate fails if the true change of the total is `shift` from the one that was seen. */
static bool fails_gate(const struct comparison *comparison, double shift, double more_noise)
{
    const struct change *seen = &comparison->total_as_seen;
    double change = seen->after - seen->before;
    double before = seen->before + comparison->slacks.known_before;
    return change + shift > hypot(change - seen->low, more_noise) &&
           change + shift > before * comparison->rules.gate_share;
}

static enum gate gate_stacks(const struct comparison *comparison)
{
    const struct slacks *slacks = &comparison->slacks;
    if (fails_gate(comparison, -slacks->total.down, 0))
        return GATE_FAILED;
    bool may_fail =
        fails_gate(comparison, slacks->worst_shift, slacks->shift_error * comparison->total_reach);
    return may_fail ? GATE_UNDECIDED : GATE_PASSED;
}

static enum gate gate_clock(const struct comparison *comparison, const struct change *change)
{
    if (isnan(change->low))
        return GATE_UNDECIDED;
    bool is_over = change->after - change->before > change->before * comparison->rules.gate_share;
    return change->verdict == CHANGE_WORSE && is_over ? GATE_FAILED : GATE_PASSED;
}

static enum gate decide_gate(const struct comparison *comparison)
{
    enum gate worst = GATE_PASSED;
    for (enum measure measure = 0; measure < MEASURES && worst != GATE_FAILED; measure++) {
        if (!comparison_is_about(comparison, measure))
            continue;
        enum gate gate = measure == MEASURE_STACKS
                             ? gate_stacks(comparison)
                             : gate_clock(comparison, &comparison->totals[measure]);
        worst = gate == GATE_PASSED ? worst : gate;
    }
    return worst;
}

void comparison_judge_totals(struct comparison *comparison)
{
    for (enum measure clock = MEASURE_ELAPSED; comparison->times.count && clock < MEASURES; clock++)
        comparison->totals[clock] = judge_clock(comparison, clock);
    comparison->gate = comparison->rules.has_gate ? decide_gate(comparison) : GATE_NONE;
}
