/* The flags of `prof leaks`. */
#include <string.h>

#include "analysis/leaks.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "cli/flags.h"

static bool apply_fail_on(const struct flag *flag, const char *value, struct options *options,
                          struct error *error)
{
    const char *names[VERDICT_COUNT];
    size_t count = 0;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (verdict != VERDICT_STEADY)
            names[count++] = verdict_names[verdict];
    }
    (void)flag;
    for (const char *next = value;; next++) {
        char *word = memory_copy_start(next, strcspn(next, ","));
        size_t chosen;
        bool ok = suggest_choose("verdict to fail on", word, names, count, &chosen, error);
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            options->failing_verdicts |= (unsigned)(strcmp(word, verdict_names[verdict]) == 0)
                                         << verdict;
        next += strlen(word);
        free(word);
        if (!ok || !*next)
            return ok;
    }
}

static bool apply_suppressions(const struct flag *flag, const char *value, struct options *options,
                               struct error *error)
{
    array_push(&options->suppressions, value);
    return *value || error_set(error, "--%s needs a path", flag->name);
}

void flags_add_leaks(struct flags *flags)
{
    static const size_t all_programs_field = offsetof(struct options, judges_all_programs);
    array_push(&flags->list,
               (struct flag){.name = "fail-on",
                             .value_name = "VERDICTS",
                             .meaning = "exit 1 if a site has one: lost, or lost,growing",
                             .apply = apply_fail_on});
    array_push(&flags->list,
               (struct flag){.name = "suppressions",
                             .value_name = "FILE",
                             .meaning = "hide the stacks that its leak:PATTERN lines match",
                             .apply = apply_suppressions});
    array_push(&flags->list, (struct flag){.name = "all-programs",
                                           .meaning = "judge the system's tools too",
                                           .apply = flag_apply_switch,
                                           .row = &all_programs_field});
    flags_add_some(flags, flags_add_output, (const char *[]){"output", NULL});
    array_last(&flags->list)->meaning = ".txt, .json; a graph, .html, .svg; or the .prof";
    flags_add_format(flags);
    flags_add_some(flags, flags_add_query,
                   (const char *[]){"from", "to", "process", "native-only", NULL});
    flags_add_some(flags, flags_add_settings, (const char *[]){"heap", "dir", NULL});
    flags_add_some(flags, flags_add_settings, (const char *[]){"quiet", NULL});
    array_last(&flags->list)->meaning = "show no progress";
}
