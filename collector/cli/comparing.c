#include "cli/comparing.h"

#include <errno.h>
#include <string.h>

#include "base/strings.h"
#include "cli/output.h"
#include "cli/terminal.h"

bool comparing_check(const struct options *options, struct error *error)
{
    const struct format *format = output_format(options->format, options->output);
    if (!comparison_format_named(format->name)) {
        error_set(error, "a comparison cannot be written as %s", format->name);
        return error_advise(error, "Name a file such as diff.html, or choose with --format.");
    }
    if (options->comparing.normalizes && options->comparing.work[SIDE_BEFORE] > 0) {
        error_set(error, "--normalize and --per cannot go together");
        return error_advise(error, "Give --per if you know the work done, and --normalize if not.");
    }
    if (options->query.callers) {
        error_set(error, "a comparison has no list of callers");
        return error_advise(error,
                            "Use --focus, or the sandwich in the page that -o diff.html writes.");
    }
    return output_check(options->output, error);
}

struct options comparing_side(const struct options *options, char **path)
{
    struct options side = *options;
    side.operands.items = path;
    side.operands.count = 1;
    /* A function's self cost needs stacks the right way up, as the page has them. */
    const struct format *format = output_format(options->format, options->output);
    bool are_stacks = format_arrangement(format) == ARRANGE_STACKS;
    side.format = are_stacks ? format : format_named("html");
    /* A frame that is small on one side only would seem to be new, or gone. */
    side.query.min_percent = 0;
    return side;
}

void comparing_add(struct comparison *comparison, const struct compared pair[SIDES])
{
    struct fold *folds[SIDES];
    struct comparand comparands[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        const struct loaded *loaded = pair[side].loaded;
        folds[side] = fold_new_from(loaded->profile, pair[side].selection, loaded->query.group_by);
        comparands[side] = (struct comparand){.profile = loaded->profile,
                                              .fold = folds[side],
                                              .findings = loaded->findings,
                                              .label = pair[side].label,
                                              .selection = pair[side].selection,
                                              .times = pair[side].times};
    }
    comparison_add(comparison, comparands);
    for (enum side side = 0; side < SIDES; side++) {
        fold_free(folds[side]);
        selection_free(pair[side].selection);
    }
}

static bool write_to(FILE *out, const char *name, const struct comparison *comparison,
                     const struct options *options, struct error *error)
{
    const struct format *format = output_format(options->format, options->output);
    char *filter = query_describe(&options->query);
    struct comparison_report report = {comparison, &options->query, filter, options->limit,
                                       terminal_has_colour(fileno(out))};
    bool ok = comparison_format_named(format->name)->write(out, &report, error) &&
              output_flush(out, name, error);
    free(filter);
    for (size_t i = 0; ok && !format->shows_warnings && i < comparison->warnings.count; i++)
        terminal_say("prof: %s %s", comparison->warnings.items[i].cause,
                     comparison->warnings.items[i].next_step);
    return ok;
}

bool comparing_present(struct comparison *comparison, const struct options *options,
                       struct error *error)
{
    comparison_finish(comparison);
    const char *path = options->output;
    if (!path || path_is_standard(path))
        return write_to(stdout, "the output", comparison, options, error);
    FILE *out = output_open(path, output_format(options->format, path));
    if (!out) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        return error_advise(error, "Name another file with -o.");
    }
    bool ok = write_to(out, path, comparison, options, error);
    fclose(out);
    char *headline = comparison_headline(comparison, "; ");
    if (ok && !options->settings.quiet)
        terminal_say("%s", headline);
    free(headline);
    return ok;
}
