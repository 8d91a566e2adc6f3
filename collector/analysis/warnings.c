/* Adds to the findings' warnings, and steps through them. The warnings_*.c files say what they are.
 */
#include "analysis/warnings.h"

#include <string.h>

void warnings_add(struct findings *findings, const char *code, uint32_t types, char *cause,
                  const char *next_step)
{
    array_push(&findings->warnings, warning_make(code, types, cause, next_step));
}

void warnings_add_unseen(struct findings *findings)
{
    for (size_t i = 0; i < findings->coverage->parts.count; i++) {
        const struct unseen *part = &findings->coverage->parts.items[i];
        if (!part->is_quiet)
            array_push(&findings->warnings, warning_copy(&part->warning));
    }
}

static const struct warning *warning_at(const struct findings *findings, size_t index)
{
    return index < TYPE_COUNT ? &findings->types[index].empty
                              : &findings->warnings.items[index - TYPE_COUNT];
}

const struct warning *findings_next_warning(const struct findings *findings, uint32_t types,
                                            size_t *next)
{
    while (*next < TYPE_COUNT + findings->warnings.count) {
        size_t index = (*next)++;
        const struct warning *warning = warning_at(findings, index);
        bool is_wanted = warning->types & types;
        for (size_t i = 0; is_wanted && i < index; i++) {
            const struct warning *earlier = warning_at(findings, i);
            is_wanted = !(earlier->types & types) || strcmp(earlier->cause, warning->cause) != 0;
        }
        if (is_wanted)
            return warning;
    }
    return NULL;
}

const struct warning *findings_next_leak_warning(const struct findings *findings, size_t *next)
{
    const struct unseen *lack = coverage_first_lack(findings->coverage, ON_VERDICTS);
    if (!*next && lack) {
        *next = 1;
        return &lack->warning;
    }
    for (*next += !*next; *next <= findings->warnings.count;) {
        const struct warning *warning = &findings->warnings.items[(*next)++ - 1];
        bool is_said = lack && strcmp(warning->cause, lack->warning.cause) == 0;
        if (warning->types & ON_VERDICTS && !is_said)
            return warning;
    }
    return NULL;
}
