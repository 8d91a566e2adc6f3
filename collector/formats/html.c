#include "formats/html.h"

#include <math.h>

#include "base/order.h"
#include "formats/page_assets.h"
#include "formats/page_markup.h"
#include "formats/page_overview.h"
#include "formats/page_sources.h"
#include "formats/page_timeline.h"

enum { LOOK_AHEAD = 16 };

/* A smaller one would be spelled with an exponent, which an address cannot hold. */
static const double least_percent = 0.0001;

/* The policy makes "no network use" something that the browser enforces. */
static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; worker-src blob:\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

/* The script replaces this. It stays when scripts are off, or when the file ends before them. */
static const char placeholder[] =
    "<p id=\"placeholder\">The flame graphs need JavaScript, and the whole of this file. For a "
    "picture that needs no script, use <code>prof report --format svg</code>.</p>\n";

/* A stack costs much the same in each process of a build, and like neighbours compress well. */
static uint32_t *by_stack_then_thread(const struct profile *profile,
                                      const struct selection *selection)
{
    const struct selected *entries = selection->entries.items;
    size_t count = selection->entries.count;
    uint32_t *order = order_new(count);
    if (type_table[selection->type].sample_kinds & SAMPLE_WAITING)
        order_by_field(&order, count, entries, wait, profile->waits.count);
    order_by_field(&order, count, entries, thread, profile->threads.count);
    order_by_field(&order, count, entries, stack, profile->code.stacks.count);
    return order;
}

/* The same selection that every other format sums, so the numbers are the same. */
static void add_costs(struct page_pack *pack, struct page_threads *threads,
                      const struct report *report, enum type_id type)
{
    struct query query = *report->query;
    query.type = type;
    struct selection *selection =
        selection_new_from(report->profile, &query, &report->findings->groundwork);
    uint32_t *order = by_stack_then_thread(report->profile, selection);
    struct page_table *table = page_costs_table(pack, type);
    for (size_t i = 0; i < selection->entries.count; i++) {
        if (i + LOOK_AHEAD < selection->entries.count)
            __builtin_prefetch(&selection->entries.items[order[i + LOOK_AHEAD]].cost);
        const struct selected *entry = &selection->entries.items[order[i]];
        page_table_add(table, entry->thread,
                       page_threads_stack(threads, entry->thread, entry->stack),
                       page_threads_wait(threads, entry->wait), entry->cost.weight,
                       entry->cost.samples, page_log(entry->cost.variance));
    }
    free(order);
    selection_free(selection);
}

static bool write_pack(FILE *out, const char *id, struct page_pack *pack, struct error *error)
{
    fprintf(out, "<script id=\"%s\" type=\"application/octet-stream\">", id);
    bool written = page_pack_write(pack, out, error);
    fputs("</script>\n", out);
    return written;
}

void html_set_opening(struct page_pack *pack, const struct query *query)
{
    struct text fragment = {0};
    if (query->min_percent > 0)
        text_format(&fragment, "min=%g", fmax(query->min_percent, least_percent));
    if (query->is_reversed)
        text_add(&fragment, "&reverse=1");
    page_pack_set(pack, "opening", json_string(text_string(&fragment)));
    text_free(&fragment);
}

bool html_write_packs(FILE *out, const char *title, struct page_pack *pack,
                      struct page_pack *timeline, struct error *error)
{
    fprintf(out, "%s<title>", head);
    page_markup_text(out, title);
    fprintf(out, " · prof</title>\n<style>\n%s</style>\n", page_asset_page_css);
    fprintf(out, "</head>\n<body>\n%s", placeholder);
    bool written = write_pack(out, "profile", pack, error);
    fprintf(out, "<script>\n%s</script>\n", page_asset_page_js);
    written = written && (!timeline || write_pack(out, "timeline", timeline, error));
    fputs("</body>\n</html>\n", out);
    return written;
}

bool html_write(FILE *out, const struct report *report, struct error *error)
{
    struct page_pack *pack = page_pack_new();
    struct page_code *code = page_code_new(pack, &report->profile->code);
    struct page_threads *threads = page_threads_new(pack, code, report);
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        if (page_overview_has_tab(report, type))
            add_costs(pack, threads, report, type);
    }
    page_overview_add(pack, code, report, true);
    html_set_opening(pack, report->query);
    if (report->embeds_source)
        page_sources_add(pack, code, report->profile);
    struct page_pack *timeline =
        report->profile->imports.untimed_file ? NULL : page_timeline_new(threads, report);

    const char *title = report->profile->title ? report->profile->title : report->findings->command;
    bool written = html_write_packs(out, title, pack, timeline, error);

    page_pack_free(timeline);
    page_threads_free(threads);
    page_code_free(code);
    page_pack_free(pack);
    return written;
}
