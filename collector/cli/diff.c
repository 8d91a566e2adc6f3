/* `prof diff`: two profiles that were made earlier. */
#include <string.h>

#include "analysis/imported.h"
#include "base/strings.h"
#include "cli/commands.h"
#include "cli/comparing.h"
#include "cli/terminal.h"

/* Imported files choose their own types, which must agree. */
static bool check_types(const struct loaded pair[SIDES], struct error *error)
{
    const struct report *before = &pair[SIDE_BEFORE].report;
    const struct report *after = &pair[SIDE_AFTER].report;
    struct type first = imported_type(before->profile, before->query->type);
    struct type second = imported_type(after->profile, after->query->type);
    if (strcmp(first.title, second.title) == 0 && first.unit == second.unit)
        return true;
    error_set(error, "%s measures %s (%s), and %s measures %s (%s)", before->recording, first.title,
              units_name(first.unit), after->recording, second.title, units_name(second.unit));
    return error_advise(error,
                        "Choose a --type that both hold, or compare shares with --normalize.");
}

static bool read_sides(struct loaded pair[SIDES], struct options sides[SIDES],
                       const struct options *options, struct error *error)
{
    char *const *paths = options->operands.items;
    if (path_is_standard(paths[SIDE_BEFORE]) && path_is_standard(paths[SIDE_AFTER])) {
        error_set(error, "standard input cannot be both sides");
        return error_advise(error, "Name a file for one of them.");
    }
    for (enum side side = 0; side < SIDES; side++) {
        sides[side] = comparing_side(options, &options->operands.items[side]);
        if (!loaded_read(&pair[side], &sides[side], SAMPLE_TIMES_UNUSED, error))
            return false;
    }
    return options->comparing.normalizes || check_types(pair, error);
}

static void add_sides(struct comparison *comparison, const struct loaded pair[SIDES],
                      const struct options *options)
{
    struct compared sides[SIDES];
    for (enum side side = 0; side < SIDES; side++)
        sides[side] = (struct compared){.loaded = &pair[side],
                                        .selection = report_selection(&pair[side].report),
                                        .label = options->operands.items[side]};
    comparing_add(comparison, sides);
}

int diff_run(const struct options *options)
{
    struct loaded pair[SIDES] = {0};
    struct options sides[SIDES];
    struct comparison *comparison = comparison_new(options->comparing);
    struct error error;
    bool ok = comparing_check(options, &error) && read_sides(pair, sides, options, &error);
    if (ok)
        add_sides(comparison, pair, options);
    for (enum side side = 0; side < SIDES; side++)
        loaded_free(&pair[side]);
    ok = ok && comparing_present(comparison, options, &error);
    comparison_free(comparison);
    return ok ? 0 : terminal_fail(&error, STATUS_ERROR);
}
