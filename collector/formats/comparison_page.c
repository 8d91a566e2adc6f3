/* The differential flame graph, as a page and as an SVG. The viewer gets each run's costs, and
 * judges them itself, so that its verdicts follow its filters. */
#include "base/memory.h"
#include "formats/comparison_format.h"
#include "formats/html.h"
#include "formats/json_parts.h"
#include "formats/page_threads.h"
#include "formats/svg.h"

enum { LABEL_CHARACTERS = 48, FEWEST_SKIPPED_BYTES = 16 };

static const struct page_column cost_columns[] = {
    {"pair", PAGE_DELTA},   {"side", PAGE_DELTA},    {"thread", PAGE_PLAIN}, {"stack", PAGE_DELTA},
    {"weight", PAGE_PLAIN}, {"samples", PAGE_PLAIN}, {"variance", PAGE_LOG}};

/* The length of the whole folders and words that both begin with. */
static size_t shared_start(const char *first, const char *second)
{
    size_t length = 0;
    for (size_t i = 0; first[i] && first[i] == second[i]; i++) {
        if (first[i] == '/' || first[i] == ' ')
            length = i + 1;
    }
    return length;
}

/* A long start that both labels share would push their difference out of sight. */
static char *title_of(const struct comparison *comparison)
{
    const char *const *labels = comparison->labels;
    size_t shared = shared_start(labels[SIDE_BEFORE], labels[SIDE_AFTER]);
    size_t skipped = shared > FEWEST_SKIPPED_BYTES ? shared - 1 : 0;
    struct text title = {0};
    for (enum side side = 0; side < SIDES; side++) {
        text_format(&title, "%s%s", side == SIDE_AFTER ? " → " : "", skipped ? "…" : "");
        text_add_cut(&title, labels[side] + skipped, LABEL_CHARACTERS);
    }
    return text_take(&title);
}

static void add_costs(struct page_pack *pack, const struct comparison *comparison)
{
    const struct fold *tree = comparison->tree;
    struct page_code *code = page_code_new(pack, &comparison->names->code);
    uint32_t *rows = page_code_fold(code, tree);
    char *name = memory_format("costs.%s", comparison->type.name);
    struct page_table *costs = page_pack_table(pack, name, cost_columns, LENGTH_OF(cost_columns));
    for (size_t i = 0; i < comparison->entries.count; i++) {
        const struct comparison_entry *entry = &comparison->entries.items[i];
        page_table_add(costs, entry->pair, entry->side, 0, rows[entry->node], entry->cost.weight,
                       entry->cost.samples, page_log(entry->cost.variance));
    }
    page_threads_add_none(pack);
    free(name);
    free(rows);
    page_code_free(code);
}

static json_t *describe_type(const struct comparison *comparison)
{
    const struct type *type = &comparison->type;
    json_t *empty =
        comparison->entries.count
            ? json_null()
            : json_pack("{ss ss}", "cause", "Neither side has any cost of this type.", "nextStep",
                        "Choose another with `--type`, or remove a filter.");
    return json_pack("[{ss ss ss ss so s[] sb}]", "name", type->name, "title", type->title,
                     "meaning", type->meaning, "unit", units_name(type->unit), "empty", empty,
                     "sites", "countsSamples", comparison->noise != NOISE_UNKNOWN);
}

/* JSON has no infinity, so a slack with no bound is null. */
static json_t *describe_slack(struct slack slack)
{
    return json_pack("{so? so?}", "down", json_real(slack.down), "up", json_real(slack.up));
}

static struct page_pack *pack_new(const struct comparison_report *report, const char *title,
                                  const char *headline)
{
    const struct comparison *comparison = report->comparison;
    struct page_pack *pack = page_pack_new();
    add_costs(pack, comparison);
    html_set_opening(pack, report->query);
    json_t *warnings = memory_checked(json_array());
    for (size_t i = 0; i < comparison->warnings.count; i++) {
        json_t *warning = append_object(warnings);
        put(warning, "cause", json_string(comparison->warnings.items[i].cause));
        put(warning, "nextStep", json_string(comparison->warnings.items[i].next_step));
    }
    page_pack_set(pack, "warnings", warnings);
    page_pack_set(pack, "types", describe_type(comparison));
    page_pack_set(pack, "run",
                  json_pack("{ss ss ss ss}", "command", title, "headline", headline, "filter",
                            report->filter, "type", comparison->type.name));
    json_t *reaches = memory_checked(json_array());
    for (size_t tier = 0; tier < SHARE_TIERS; tier++)
        json_array_append_new(reaches, json_real(comparison->part_reaches[tier]));
    page_pack_set(
        pack, "comparison",
        json_pack("{ss sI s[ff] s[ff] sb sb sf so so so}", "noise", noise_names[comparison->noise],
                  "pairs", (json_int_t)comparison->pair_count, "scales",
                  comparison->scales[SIDE_BEFORE], comparison->scales[SIDE_AFTER],
                  "unseenVariances", comparison->unseen_variances[SIDE_BEFORE],
                  comparison->unseen_variances[SIDE_AFTER], "normalizes",
                  comparison->rules.normalizes, "isTimed", comparison->type.sample_kinds != 0,
                  "totalReach", comparison->total_reach, "partReaches", reaches, "totalSlack",
                  describe_slack(comparison->slacks.total), "partSlack",
                  describe_slack(comparison->slacks.part)));
    return pack;
}

bool comparison_html_write(FILE *out, const struct comparison_report *report, struct error *error)
{
    char *title = title_of(report->comparison);
    char *headline = comparison_headline(report->comparison, " · ");
    struct page_pack *pack = pack_new(report, title, headline);
    bool written = html_write_packs(out, title, pack, NULL, error);
    page_pack_free(pack);
    free(headline);
    free(title);
    return written;
}

/* As web/draw/change-colours.js has it. */
static const char *style_of(const struct comparison *comparison, const struct change *change)
{
    const double strong_share = 0.25;
    bool is_unjudged = comparison->noise == NOISE_UNKNOWN && change->before != change->after;
    if (change->verdict == CHANGE_UNCLEAR && !is_unjudged)
        return "other";
    if (change->after > change->before)
        return change->after > change->before * (1 + strong_share) ? "worse strong" : "worse";
    return change->after < change->before * (1 - strong_share) ? "better strong" : "better";
}

static void describe_frame(const void *subject, uint32_t node, struct svg_frame *frame)
{
    const struct comparison *comparison = subject;
    struct change change = comparison_judge(comparison, &comparison->by_node[node].total);
    text_add(&frame->style, style_of(comparison, &change));
    frame->amount = comparison_show_relative(&change);
    text_format(&frame->details, "%s → %s, %s, %s",
                comparison_show(comparison->type.unit, change.before).text,
                comparison_show(comparison->type.unit, change.after).text, frame->amount.text,
                change_verdict_names[change.verdict]);
}

bool comparison_svg_write(FILE *out, const struct comparison_report *report, struct error *error)
{
    const struct comparison *comparison = report->comparison;
    char *title = title_of(comparison);
    char *headline = comparison_headline(comparison, "; ");
    struct page_pack *pack = pack_new(report, title, headline);
    struct svg_picture picture = {
        .fold = comparison->tree, .describe = describe_frame, .subject = comparison};
    svg_picture_add_heading(&picture, title, headline, report->filter);
    bool is_judged = comparison->noise != NOISE_UNKNOWN;
    svg_picture_add_lines(&picture, "quiet",
                          memory_format("Orange is %s; a change of over 25%% is deeper. "
                                        "Width is the mean of before and after.",
                                        is_judged ? "worse, blue is better and grey is within noise"
                                                  : "more and blue is less"));
    for (size_t i = 0; i < comparison->warnings.count; i++)
        svg_picture_add_warning(&picture, &comparison->warnings.items[i]);
    bool written = svg_write_picture(out, &picture, pack, error);
    page_pack_free(pack);
    free(headline);
    free(title);
    return written;
}
