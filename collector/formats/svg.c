#include "formats/svg.h"

#include "formats/page_assets.h"
#include "formats/page_overview.h"

enum { TITLE_CHARACTERS = 80, SHADES = 5 };

struct subject {
    const struct code *code;
    const struct fold *fold;
};

/* The picture leaves out narrow frames. The script gets them all, so that a search finds every
 * match and a zoom shows every callee. */
static void add_nodes(struct page_pack *pack, struct page_code *tables, const struct fold *fold)
{
    struct page_table *costs = page_costs_table(pack, fold->type);
    uint32_t *rows = page_code_fold(tables, fold);
    for (size_t i = 0; i < fold->nodes.count; i++) {
        const struct fold_node *node = &fold->nodes.items[i];
        if (node->self.weight)
            page_table_add(costs, 0, rows[i], 0, node->self.weight, node->self.samples,
                           page_log(node->self.variance));
    }
    free(rows);
}

static void describe_frame(const void *context, uint32_t index, struct svg_frame *frame)
{
    const struct subject *subject = context;
    const struct fold *fold = subject->fold;
    const struct fold_node *node = &fold->nodes.items[index];
    const struct function *function = &fold->functions.items[node->function].function;
    double weight = (double)node->total.weight;
    text_format(&frame->style, "%s shade%u",
                page_kind_names[index ? page_kind_of(function) : PAGE_OTHER],
                index ? page_key_of(subject->code, function) % SHADES : 0);
    frame->amount = units_show(type_table[fold->type].unit, weight);
    text_format(&frame->details, "%s, %s", frame->amount.text,
                units_share(weight, (double)fold->total.weight).text);
}

static void add_heading(struct svg_picture *picture, const struct report *report)
{
    const struct findings *findings = report->findings;
    enum type_id type = report->query->type;
    struct text title = {0};
    text_format(&title, "%s: ", type_table[type].title);
    text_add_cut(&title, findings->command, TITLE_CHARACTERS);
    char *filter = query_describe(report->query);
    svg_picture_add_heading(picture, text_string(&title), findings->headline, filter);
    free(filter);
    text_free(&title);
    const struct warning *warning;
    for (size_t next = 0; (warning = findings_next_warning(findings, 1U << type, &next));)
        svg_picture_add_warning(picture, warning);
}

bool svg_write_picture(FILE *out, struct svg_picture *picture, struct page_pack *pack,
                       struct error *error)
{
    svg_picture_write(out, picture);
    fputs("<metadata id=\"profile\">", out);
    bool written = page_pack_write(pack, out, error);
    fprintf(out, "</metadata>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", page_asset_svg_js);
    return written;
}

bool svg_write(FILE *out, const struct report *report, struct error *error)
{
    struct fold *fold = report_fold(report);
    struct page_pack *pack = page_pack_new();
    struct page_code *tables = page_code_new(pack, &report->profile->code);
    page_overview_add(pack, tables, report, false);
    add_nodes(pack, tables, fold);

    struct subject subject = {&report->profile->code, fold};
    struct svg_picture picture = {.fold = fold, .describe = describe_frame, .subject = &subject};
    add_heading(&picture, report);
    bool written = svg_write_picture(out, &picture, pack, error);

    page_code_free(tables);
    page_pack_free(pack);
    fold_free(fold);
    return written;
}
