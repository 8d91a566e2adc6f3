#include "formats/tree.h"

#include <inttypes.h>

#include "analysis/fold.h"
#include "formats/quoted.h"

/* The members of a node's object, which is left open inside its list of children. */
static void open_node(FILE *out, const struct fold *fold, const struct fold_node *node)
{
    const struct function *function = &fold->functions.items[node->function].function;
    fputs("\"name\":", out);
    quoted_write(out, function->name);
    fprintf(out, ",\"value\":%" PRId64 ",\"top\":%" PRId64, node->total.weight, node->self.weight);
    quoted_write_declaration(out, function);
    fputs(",\"children\":[", out);
}

bool tree_write(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    struct fold *fold = report_fold(report);
    const struct type *type = &type_table[fold->type];
    fprintf(out, "{\"type\":\"%s\",\"unit\":\"%s\",", type->name, units_name(type->unit));
    open_node(out, fold, &fold->nodes.items[0]);
    size_t open_count = 1;
    size_t depth = 0;
    for (uint32_t index = 0; (index = fold_next(fold, index, &depth)); open_count++) {
        bool has_elder = open_count > depth;
        for (; open_count > depth; open_count--)
            fputs("]}", out);
        fputs(has_elder ? ",\n{" : "\n{", out);
        open_node(out, fold, &fold->nodes.items[index]);
    }
    for (; open_count; open_count--)
        fputs("]}", out);
    fputc('\n', out);
    fold_free(fold);
    return true;
}
