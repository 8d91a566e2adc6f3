/* The flags of `prof diff` and `prof compare`. */
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/suggest.h"
#include "base/units.h"
#include "cli/comparing.h"
#include "cli/flags.h"

enum { FEWEST_RUNS = 2, MOST_RUNS = 10000 };

static const double least_work = 1e-9;
static const double most_work = 1e18;

/* A plain decimal number within the bounds. Gives what follows it, or NULL. */
static const char *read_number(const char *text, double least, double most, double *number)
{
    char *end;
    *number = strtod(text, &end);
    bool is_plain = end > text && (size_t)(end - text) <= strspn(text, DIGITS ".e");
    return is_plain && *number >= least && *number <= most ? end : NULL;
}

static bool apply_per(const struct flag *flag, const char *value, struct options *options,
                      struct error *error)
{
    double *work = options->comparing.work;
    const char *rest = read_number(value, least_work, most_work, &work[SIDE_BEFORE]);
    rest = rest && *rest == ':' ? read_number(rest + 1, least_work, most_work, &work[SIDE_AFTER])
                                : NULL;
    return (rest && !*rest) ||
           flag_refuse(flag, value,
                       "the work done before and after, both above 0, such as 1000:1250", error);
}

static bool apply_normalize(const struct flag *flag, const char *value, struct options *options,
                            struct error *error)
{
    (void)flag;
    (void)value;
    (void)error;
    options->comparing.normalizes = true;
    return true;
}

static bool apply_runs(const struct flag *flag, const char *value, struct options *options,
                       struct error *error)
{
    double runs;
    if (!has_only_digits(value) || !read_number(value, FEWEST_RUNS, MOST_RUNS, &runs))
        return flag_refuse(flag, value, "a whole number from 2 to 10000", error);
    options->run_count = (size_t)runs;
    return true;
}

static bool apply_gate(const struct flag *flag, const char *value, struct options *options,
                       struct error *error)
{
    double percent;
    const char *rest = read_number(value, 0, most_work, &percent);
    options->comparing.has_gate = true;
    options->comparing.gate_share = percent / PERCENT;
    return (rest && strcmp(rest, "%") == 0) ||
           flag_refuse(flag, value, "a percentage with its sign, such as 3%", error);
}

static bool apply_format(const struct flag *flag, const char *value, struct options *options,
                         struct error *error)
{
    size_t count = comparison_format_table_length;
    const char **names = memory_zeroed(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = comparison_format_table[i].name;
    options->format = format_named(value);
    bool ok = suggest_choose(flag->name, value, names, count, &(size_t){0}, error);
    free(names);
    return ok;
}

static void add_shared(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "per",
                                           .value_name = "N:M",
                                           .meaning = "divide by the work done before and after",
                                           .apply = apply_per});
    array_push(&flags->list, (struct flag){.name = "format",
                                           .value_name = "FORMAT",
                                           .meaning = "text, json, folded, svg or html",
                                           .fallback = "by -o",
                                           .apply = apply_format});
    flags_add_limit(flags);
    flags_add_output(flags);
}

void flags_add_diff(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "normalize",
                                           .meaning = "compare shares of the total, not costs",
                                           .apply = apply_normalize});
    add_shared(flags);
}

void flags_add_compare(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "runs",
                                           .value_name = "N",
                                           .meaning = "run each command this often",
                                           .fallback = "10",
                                           .apply = apply_runs});
    array_push(&flags->list,
               (struct flag){.name = "fail-above",
                             .value_name = "P%",
                             .meaning = "exit 1 if a total is worse, and by over this",
                             .apply = apply_gate});
    add_shared(flags);
    flags_add_some(flags, flags_add_settings, (const char *[]){"cpu-hz", NULL});
    array_last(&flags->list)->fallback = COMPARE_CPU_HZ;
    flags_add_some(flags, flags_add_settings, (const char *[]){"wall-hz", "heap", "quiet", NULL});
    array_last(&flags->list)->meaning = "show no progress";
}
