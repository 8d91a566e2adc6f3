/* What a comparison cannot tell, and what would help. */
#include <math.h>
#include <string.h>

#include "analysis/matching.h"
#include "base/memory.h"
#include "base/strings.h"

/* A factor: noise falls as the root of the number of runs. */
enum { RUNS_TO_HALVE_NOISE = 4 };

/* Unnamed code under this share of the total goes unmentioned. */
static const double least_unnamed_share = 0.01;

static void warn(struct comparison *comparison, const char *code, char *cause,
                 const char *next_step)
{
    array_push(&comparison->warnings, warning_make(code, ON_ALL, cause, next_step));
}

/* Makes the before side's warning speak for both, if it says the same. */
static bool extend_to_both(struct comparison *comparison, const char *cause)
{
    char *said = memory_format("Before: %s", cause);
    bool is_said = false;
    for (size_t i = 0; !is_said && i < comparison->warnings.count; i++) {
        struct warning *warning = &comparison->warnings.items[i];
        is_said = strcmp(warning->cause, said) == 0;
        if (is_said) {
            free(warning->cause);
            warning->cause = memory_format("Both sides: %s", cause);
        }
    }
    free(said);
    return is_said;
}

static bool has_warned_of(const struct comparison *comparison, const char *code)
{
    for (size_t i = 0; i < comparison->warnings.count; i++) {
        if (strcmp(comparison->warnings.items[i].code, code) == 0)
            return true;
    }
    return false;
}

/* A later run repeats the first one's warnings, but may have lost data of its own. */
static bool is_news(const struct comparison *comparison, const struct comparand *comparand,
                    const struct warning *warning)
{
    const struct coverage *coverage = comparand->findings->coverage;
    for (size_t i = 0; i < coverage->parts.count; i++) {
        const struct unseen *part = &coverage->parts.items[i];
        if (part->lacks && strcmp(part->warning.code, warning->code) == 0)
            return !has_warned_of(comparison, warning->code);
    }
    return false;
}

void comparison_add_warnings_of(struct comparison *comparison, const struct comparand *comparand,
                                enum side side)
{
    const struct warning *warning;
    for (size_t next = 0; comparand->findings &&
                          (warning = findings_next_warning(comparand->findings,
                                                           1U << comparand->fold->type, &next));) {
        /* The intervals already say what a lack of samples does. */
        if (string_starts_with(warning->code, "few-") || strcmp(warning->code, "low-rate") == 0 ||
            (comparison->pair_count && !is_news(comparison, comparand, warning)) ||
            (side == SIDE_AFTER && extend_to_both(comparison, warning->cause)))
            continue;
        warn(comparison, warning->code,
             memory_format("%s: %s", side == SIDE_AFTER ? "After" : "Before", warning->cause),
             warning->next_step);
    }
}

static void doubt_one_pair(struct comparison *comparison)
{
    if (comparison->guesses_samples && comparison->noise != NOISE_UNKNOWN)
        warn(comparison, "weights-as-samples",
             memory_copy_string("Bare weights are taken as counts of samples. If they are times or "
                                "sizes, the intervals are too narrow."),
             "Compare the original profiles if you have them.");
    if (comparison->noise == NOISE_UNKNOWN)
        warn(comparison, "noise-unknown",
             memory_copy_string("A profile does not say how many samples it rests on, so no change "
                                "can be told from noise."),
             "Compare two runs of one version to see how much they differ, or use `prof compare`.");
    else
        warn(comparison, "sampling-noise-only",
             memory_copy_string("With one recording a side, only sampling noise is known: runs of "
                                "the same program can differ by more."),
             "To allow for that, use `prof compare`.");
}

static bool names_a_cause(const struct comparison *comparison)
{
    if (comparison_count_changed_waits(comparison))
        return true;
    if (!comparison->ranked_functions.count)
        return false;
    const struct tallies *first = &comparison->by_function[comparison->ranked_functions.items[0]];
    return comparison_judge(comparison, &first->self).verdict != CHANGE_UNCLEAR;
}

/* "up to 3.1% in elapsed time, and up to 2.0% in CPU time". */
static void add_bound(struct text *bounds, enum measure measure, double amount, double before)
{
    text_format(bounds, "%sup to %s in %s", bounds->length ? ", and " : "",
                units_share(amount, before).text, measure_names[measure]);
}

static void doubt_runs(struct comparison *comparison)
{
    struct text hidden = {0};
    struct text passed = {0};
    bool has_changed = false;
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        if (!comparison_is_about(comparison, measure))
            continue;
        const struct change *total =
            measure == MEASURE_STACKS ? &comparison->total_as_seen : &comparison->totals[measure];
        has_changed |= comparison->totals[measure].verdict != CHANGE_UNCLEAR;
        if (total->verdict == CHANGE_UNCLEAR && total->high > total->low)
            add_bound(&hidden, measure, (total->high - total->low) / 2, total->before);
        if (total->high > total->before * comparison->rules.gate_share)
            add_bound(&passed, measure, total->high, total->before);
    }
    char *more =
        memory_format("Use a quieter machine or a longer job, or halve the noise with --runs %zu.",
                      comparison->pair_count * RUNS_TO_HALVE_NOISE);
    if (hidden.length)
        warn(comparison, "unclear-total",
             memory_format("Noise would hide a change of %s.", text_string(&hidden)), more);
    /* More runs do not help to find a cause in what was not profiled. */
    const struct side_coverage *sides = comparison->coverage.sides;
    bool is_whole = !sides[SIDE_BEFORE].is_partial && !sides[SIDE_AFTER].is_partial;
    if (has_changed && is_whole && !names_a_cause(comparison))
        warn(
            comparison, "unclear-cause",
            memory_copy_string("The total changed, but no one function stands out from the noise."),
            more);
    if (comparison->gate == GATE_PASSED && passed.length)
        warn(comparison, "unclear-gate",
             memory_format("The gate passed, but noise allows a rise of %s.", text_string(&passed)),
             more);
    free(more);
    text_free(&passed);
    text_free(&hidden);
}

static void doubt_unnamed(struct comparison *comparison)
{
    const struct fold *tree = comparison->tree;
    const struct change *total = &comparison->totals[MEASURE_STACKS];
    double whole = total->before + total->after;
    double unnamed = 0;
    for (size_t i = 1; i < tree->functions.count; i++) {
        struct change change = comparison_judge(comparison, &comparison->by_function[i].self);
        if (string_ends_with(tree->functions.items[i].function.name, MATCHING_ANY_ADDRESS))
            unnamed += change.before + change.after;
    }
    if (unnamed > whole * least_unnamed_share)
        warn(comparison, "unnamed-code",
             memory_format("%s of the cost is in unnamed code whose addresses differ between the "
                           "builds, so it counts as one function for each binary.",
                           units_share(unnamed, whole).text),
             "Leave both builds unstripped.");
}

static void doubt_coverage(struct comparison *comparison)
{
    const struct slacks *slacks = &comparison->slacks;
    bool is_withheld =
        comparison->totals[MEASURE_STACKS].verdict != comparison->total_as_seen.verdict ||
        comparison->gate == GATE_UNDECIDED || isinf(slacks->total.down) || isinf(slacks->total.up);
    struct warning warning = paired_coverage_explain(&comparison->coverage, slacks, is_withheld);
    if (warning.code)
        array_push(&comparison->warnings, warning);
}

void comparison_add_doubts(struct comparison *comparison)
{
    if (comparison->rules.total == MEASURE_STACKS)
        doubt_coverage(comparison);
    else if (comparison_lacks_cpu(comparison))
        warn(comparison, "unclear-coverage",
             memory_copy_string("A command left a process running, so its CPU time is not known."),
             "Have the command stop its daemons and wait for them, or judge elapsed time alone "
             "with `--type wall`.");
    if (comparison->noise == NOISE_RUNS)
        doubt_runs(comparison);
    else
        doubt_one_pair(comparison);
    doubt_unnamed(comparison);
}
