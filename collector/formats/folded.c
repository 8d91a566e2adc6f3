#include "formats/folded.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/fold.h"

/* The format has no escapes. A semicolon would split the name, and readers take a number after the
 * name's last space for a column of weights. */
void folded_add_name(struct text *line, const char *name)
{
    size_t start = line->length;
    text_add(line, name);
    for (char *next = line->bytes + start; (next = strchr(next, ';'));)
        *next = ':';
    char *space = strrchr(line->bytes + start, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

bool folded_write(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    struct fold *fold = report_fold(report);
    struct text line = {0};
    ARRAY(size_t) lengths = {0}; /* Of the line, by depth. */
    array_push(&lengths, 0);
    size_t depth = 0;
    for (uint32_t index = 0; (index = fold_next(fold, index, &depth));) {
        const struct fold_node *node = &fold->nodes.items[index];
        text_truncate(&line, lengths.items[depth - 1]);
        if (depth > 1)
            text_add(&line, ";");
        folded_add_name(&line, fold->functions.items[node->function].function.name);
        lengths.count = depth;
        array_push(&lengths, line.length);
        if (node->self.weight)
            fprintf(out, "%s %" PRId64 "\n", text_string(&line), node->self.weight);
    }
    array_free(&lengths);
    text_free(&line);
    fold_free(fold);
    return true;
}
