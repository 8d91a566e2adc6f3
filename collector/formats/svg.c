#include "formats/svg.h"

#include "base/memory.h"
#include "formats/page_assets.h"
#include "formats/page_overview.h"
#include "formats/svg_picture.h"

/* The picture leaves out narrow frames. The script gets them all, so that a search finds every
 * match and a zoom shows every callee. */
static void add_nodes(struct page_pack *pack, struct page_code *tables, const struct fold *fold)
{
    struct page_table *costs = page_costs_table(pack, fold->type);
    uint32_t *rows = memory_zeroed(fold->nodes.count, sizeof *rows);
    for (size_t i = 0; i < fold->nodes.count; i++) {
        const struct fold_node *node = &fold->nodes.items[i];
        const struct function *function = &fold->functions.items[node->function].function;
        if (i)
            rows[i] = page_code_call(tables, rows[node->parent], function, node->is_inlined);
        if (node->self.weight)
            page_table_add(costs, 0, rows[i], 0, node->self.weight, node->self.samples,
                           page_log(node->self.variance));
    }
    free(rows);
}

bool svg_write(FILE *out, const struct report *report, struct error *error)
{
    struct fold *fold = report_fold(report);
    struct page_pack *pack = page_pack_new();
    struct page_code *tables = page_code_new(pack, &report->profile->code);
    page_overview_add(pack, tables, report, false);
    add_nodes(pack, tables, fold);

    svg_picture_write(out, report, fold);
    fputs("<metadata id=\"profile\">", out);
    bool written = page_pack_write(pack, out, error);
    fprintf(out, "</metadata>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", page_asset_svg_js);

    page_code_free(tables);
    page_pack_free(pack);
    fold_free(fold);
    return written;
}
