#include "formats/svg_picture.h"

#include <string.h>

#include "base/memory.h"
#include "formats/page_assets.h"
#include "formats/page_markup.h"

/* web/draw/svg.js draws frames with the same measures, and web/svg.css sets the fonts. */
enum {
    WIDTH_PX = 1200,
    MARGIN_PX = 16,
    GRAPH_PX = WIDTH_PX - 2 * MARGIN_PX,
    LINE_PX = 20,
    ROW_PX = 20,
    BASELINE_PX = 14,
    PADDING_PX = 4,
    FEWEST_LABEL_CHARACTERS = 3,
    AMOUNT_GAP_CHARACTERS = 2,
    LINE_CHARACTERS = 160
};
static const double character_px = 7.25;
static const double narrowest_px = 0.5;

struct box {
    const struct fold_node *node;
    double left_px;
    double width_px;
    int depth;
};

struct layout {
    ARRAY(struct box) boxes; /* By depth, then from left to right. */
};

void svg_picture_add_lines(struct svg_picture *picture, const char *style, char *text)
{
    struct text line = {0};
    char *rest = NULL;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (line.length && line.length + strlen(word) >= LINE_CHARACTERS)
            array_push(&picture->lines, (struct svg_line){style, text_take(&line)});
        text_format(&line, "%s%s", line.length ? " " : "", word);
    }
    array_push(&picture->lines, (struct svg_line){style, text_take(&line)});
    free(text);
}

void svg_picture_add_heading(struct svg_picture *picture, const char *title, const char *headline,
                             const char *filter)
{
    array_push(&picture->lines, (struct svg_line){"title", memory_copy_string(title)});
    const char *joint = *filter ? "; narrowed by " : "";
    svg_picture_add_lines(picture, "quiet", memory_format("%s%s%s", headline, joint, filter));
}

void svg_picture_add_warning(struct svg_picture *picture, const struct warning *warning)
{
    svg_picture_add_lines(picture, "warning",
                          memory_format("%s %s", warning->cause, warning->next_step));
}

static int heaviest_first(const void *left, const void *right)
{
    const struct fold_node *first = ((const struct box *)left)->node;
    const struct fold_node *second = ((const struct box *)right)->node;
    int order = COMPARE(second->total.weight, first->total.weight);
    return order ? order : COMPARE(first, second);
}

static void lay_out_callees(struct layout *layout, const struct fold *fold, struct box caller)
{
    const struct fold_node *nodes = fold->nodes.items;
    size_t first = layout->boxes.count;
    for (uint32_t child = caller.node->first_child; child; child = nodes[child].next_sibling) {
        double width_px = GRAPH_PX * (double)nodes[child].total.weight / (double)fold->total.weight;
        if (width_px >= narrowest_px)
            array_push(&layout->boxes, (struct box){&nodes[child], 0, width_px, caller.depth + 1});
    }
    struct box *boxes = layout->boxes.items;
    qsort(boxes + first, layout->boxes.count - first, sizeof *boxes, heaviest_first);
    double left_px = caller.left_px;
    for (size_t i = first; i < layout->boxes.count; i++) {
        boxes[i].left_px = left_px;
        left_px += boxes[i].width_px;
    }
}

static void lay_out_frames(struct layout *layout, const struct fold *fold)
{
    if (fold->total.weight > 0)
        array_push(&layout->boxes, (struct box){&fold->nodes.items[0], 0, GRAPH_PX, 0});
    for (size_t i = 0; i < layout->boxes.count; i++)
        lay_out_callees(layout, fold, layout->boxes.items[i]);
}

static void write_label(FILE *out, const struct box *box, const char *name, const char *amount)
{
    double room = (box->width_px - 2 * PADDING_PX) / character_px;
    if (room < FEWEST_LABEL_CHARACTERS)
        return;
    struct text label = {0};
    text_add_cut(&label, name, (size_t)room);
    fprintf(out, "<text x=\"%.1f\" y=\"%d\">", box->left_px + PADDING_PX,
            box->depth * ROW_PX + BASELINE_PX);
    page_markup_text(out, text_string(&label));
    fputs("</text>", out);
    text_free(&label);
    if (string_characters(name) + AMOUNT_GAP_CHARACTERS + string_characters(amount) <= (size_t)room)
        fprintf(out, "<text class=\"amount\" x=\"%.1f\" y=\"%d\">%s</text>",
                box->left_px + box->width_px - PADDING_PX, box->depth * ROW_PX + BASELINE_PX,
                amount);
}

static void write_frame(FILE *out, const struct svg_picture *picture, const struct box *box)
{
    const struct fold *fold = picture->fold;
    const char *name = fold->functions.items[box->node->function].function.name;
    struct svg_frame frame = {0};
    picture->describe(picture->subject, (uint32_t)(box->node - fold->nodes.items), &frame);
    fprintf(out, "<g class=\"%s\"><title>", text_string(&frame.style));
    page_markup_text(out, name);
    fputs(" (", out);
    page_markup_text(out, text_string(&frame.details));
    fprintf(out, ")</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>", box->left_px,
            box->depth * ROW_PX, box->width_px, ROW_PX);
    write_label(out, box, name, frame.amount.text);
    fputs("</g>\n", out);
    text_free(&frame.style);
    text_free(&frame.details);
}

void svg_picture_write(FILE *out, struct svg_picture *picture)
{
    struct layout layout = {0};
    lay_out_frames(&layout, picture->fold);
    int top_px = MARGIN_PX + ((int)picture->lines.count + 1) * LINE_PX;
    int rows = layout.boxes.count ? array_last(&layout.boxes)->depth + 1 : 0;
    int height_px = top_px + rows * ROW_PX + MARGIN_PX;

    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n<title>",
            WIDTH_PX, height_px, WIDTH_PX, height_px);
    page_markup_text(out, picture->lines.items[0].text);
    fprintf(out, "</title>\n<style><![CDATA[\n%s]]></style>\n", page_asset_svg_css);
    fputs("<rect id=\"background\" width=\"100%\" height=\"100%\"/>\n", out);
    for (size_t i = 0; i < picture->lines.count; i++) {
        fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", picture->lines.items[i].style,
                MARGIN_PX, MARGIN_PX + (int)i * LINE_PX + BASELINE_PX);
        page_markup_text(out, picture->lines.items[i].text);
        fputs("</text>\n", out);
        free(picture->lines.items[i].text);
    }
    fprintf(out, "<g id=\"frames\" transform=\"translate(%d %d)\">\n", MARGIN_PX, top_px);
    for (size_t i = 0; i < layout.boxes.count; i++)
        write_frame(out, picture, &layout.boxes.items[i]);
    fputs("</g>\n", out);
    array_free(&picture->lines);
    array_free(&layout.boxes);
}
