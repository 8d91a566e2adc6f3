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

static void doubt_runs(struct comparison *comparison)
{
    const struct change *total = &comparison->total_as_seen;
    const struct comparison_rules *rules = &comparison->rules;
    bool names_one = false;
    if (comparison->ranked_functions.count) {
        const struct tallies *first =
            &comparison->by_function[comparison->ranked_functions.items[0]];
        names_one = comparison_judge(comparison, &first->self).verdict != CHANGE_UNCLEAR;
    }
    char *more =
        memory_format("Use a quieter machine or a longer job, or halve the noise with --runs %zu.",
                      comparison->pair_count * RUNS_TO_HALVE_NOISE);
    if (total->verdict == CHANGE_UNCLEAR && total->high > total->low)
        warn(comparison, "unclear-total",
             memory_format("Noise would hide a change of up to %s in the total.",
                           units_share((total->high - total->low) / 2, total->before).text),
             more);
    else if (comparison->total.verdict != CHANGE_UNCLEAR && !names_one)
        warn(
            comparison, "unclear-cause",
            memory_copy_string("The total changed, but no one function stands out from the noise."),
            more);
    if (comparison->gate == GATE_PASSED && total->high > total->before * rules->gate_share)
        warn(comparison, "unclear-gate",
             memory_format("The gate passed, but a rise of up to %s cannot be ruled out.",
                           units_share(total->high, total->before).text),
             more);
    free(more);
}

static void doubt_unnamed(struct comparison *comparison)
{
    const struct fold *tree = comparison->tree;
    double whole = comparison->total.before + comparison->total.after;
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
    bool is_withheld = comparison->total.verdict != comparison->total_as_seen.verdict ||
                       comparison->gate == GATE_UNDECIDED || isinf(slacks->total.down) ||
                       isinf(slacks->total.up);
    struct warning warning = paired_coverage_explain(&comparison->coverage, slacks, is_withheld);
    if (warning.code)
        array_push(&comparison->warnings, warning);
}

void comparison_add_doubts(struct comparison *comparison)
{
    doubt_coverage(comparison);
    if (comparison->noise == NOISE_RUNS)
        doubt_runs(comparison);
    else
        doubt_one_pair(comparison);
    doubt_unnamed(comparison);
}
