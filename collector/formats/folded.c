#include "formats/folded.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/fold.h"
#include "base/numbers.h"

/* The format has no escapes. A semicolon would split the name, and readers take a number after the
 * name's last space for a column of weights. */
void folded_add_name(struct text *line, const char *name)
{
    size_t start = line->length;
    text_add(line, name);
    for (char *next = line->bytes + start; (next = strchr(next, ';'));)
        *next = ':';
    char *space = strrchr(line->bytes + start, ' ');
    if (space && !space[1 + strspn(space + 1, DIGITS ".")])
        *space = '_';
}

bool folded_walk_next(struct folded_walk *walk)
{
    const struct fold *fold = walk->fold;
    walk->node = fold_next(fold, walk->node, &walk->depth);
    if (!walk->node) {
        array_free(&walk->lengths);
        text_free(&walk->line);
        return false;
    }
    array_extend(&walk->lengths, walk->depth + 1);
    text_truncate(&walk->line, walk->lengths.items[walk->depth - 1]);
    if (walk->depth > 1)
        text_add(&walk->line, ";");
    folded_add_name(&walk->line,
                    fold->functions.items[fold->nodes.items[walk->node].function].function.name);
    walk->lengths.items[walk->depth] = walk->line.length;
    return true;
}

bool folded_write(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    struct fold *fold = report_fold(report);
    struct folded_walk walk = {.fold = fold};
    while (folded_walk_next(&walk)) {
        int64_t weight = fold->nodes.items[walk.node].self.weight;
        if (weight)
            fprintf(out, "%s %" PRId64 "\n", text_string(&walk.line), weight);
    }
    fold_free(fold);
    return true;
}
