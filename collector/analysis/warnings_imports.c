/* What a reader should know about other tools' files. */
#include <math.h>

#include "analysis/imported.h"
#include "analysis/warnings.h"
#include "base/memory.h"
#include "base/units.h"

enum { ENOUGH_SAMPLES = 100 };

struct warning imported_explain_empty(const struct profile *profile, const struct query *query,
                                      enum type_id type)
{
    const char *name = type_table[type].name;
    if (!imported_holds(profile, type)) {
        struct text step = {0};
        text_add(&step, profile->imports.types ? "Give --type one of: " : "Try --type cpu");
        imported_list_types(&step, profile, ON_ALL);
        text_add(&step, ".");
        struct warning warning = warning_make(
            "not-measured", 0, memory_format("No file measures the type %s.", name), step.bytes);
        text_free(&step);
        return warning;
    }
    if (!imported_is_all(profile) && type < TYPE_SAMPLES)
        return (struct warning){0};
    if (query_narrows(query))
        return warning_make("no-match", 0, memory_copy_string("Nothing matches the filters."),
                            "Drop them one at a time.");
    return warning_make("no-data", 0, memory_format("The profile has no cost of type %s.", name),
                        "Profile the program for longer, while it is busy.");
}

static void add_doubt(struct findings *findings, const struct profile *profile, enum type_id type)
{
    const struct cost *total = &findings->types[type].total;
    if (!total->weight)
        return;
    bool is_lacked = profile->imports.lacked_types & 1U << type ||
                     (type >= TYPE_SAMPLES && !imported_is_all(profile));
    if (is_lacked) {
        struct text step = {0};
        text_add(&step, "Choose with --type; the imported files hold: ");
        imported_list_types(&step, profile, ON_ALL);
        text_add(&step, ".");
        warnings_add(findings, "mixed-types", 1U << type,
                     memory_copy_string("Some files are left out of this type: they measure "
                                        "something else, which cannot be added to it."),
                     step.bytes);
        text_free(&step);
    }
    if (type == findings->selection->type && imported_is_all(profile) &&
        imported_counts_samples(profile, type) && total->samples && total->samples < ENOUGH_SAMPLES)
        warnings_add(findings, "few-samples", 1U << type,
                     memory_format("Only %d sample%s: shares may be off by %.0f points.",
                                   (int)total->samples, units_plural((double)total->samples),
                                   PERCENT / sqrt((double)total->samples)),
                     "Profile it for longer.");
}

void imported_add_warnings(struct findings *findings, const struct profile *profile)
{
    const struct imports *imports = &profile->imports;
    for (size_t i = 0; i < imports->notes.count; i++) {
        const struct import_note *note = &imports->notes.items[i];
        warnings_add(findings, note->code, ON_ALL, memory_copy_string(note->cause),
                     note->next_step);
    }
    for (enum type_id type = 0; imports->count && type < TYPE_COUNT; type++)
        add_doubt(findings, profile, type);
}
