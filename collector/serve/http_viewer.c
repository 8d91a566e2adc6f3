/* The page of web/serve/, and the two questions that it asks of the store's index. */
#include <math.h>
#include <string.h>

#include "formats/json_parts.h"
#include "formats/page_assets.h"
#include "serve/http_routes.h"

enum { DEFAULT_BUCKETS = 240 };

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; frame-src 'self'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>prof</title>\n";

bool route_viewer(struct exchange *exchange, struct question *question)
{
    (void)question;
    exchange->media_type = MEDIA_HTML;
    fprintf(exchange->body,
            "%s<style>\n%s%s</style>\n</head>\n<body class=\"served\">\n"
            "<noscript>The viewer needs JavaScript. <a href=\"report?format=svg&amp;since=15m\">"
            "This picture</a> does not.</noscript>\n<script>\n%s</script>\n</body>\n</html>\n",
            head, page_asset_page_css, page_asset_serve_css, page_asset_serve_js);
    return true;
}

static void put_labels(json_t *root, const struct store_labels *labels)
{
    json_t *array = put_array(root, "labels");
    json_t *values = NULL;
    for (size_t i = 0; i < labels->pairs.count; i++) {
        const struct store_label *pair = &labels->pairs.items[i];
        if (!i || strcmp(pair->key, pair[-1].key) != 0) {
            json_t *label = append_object(array);
            put_string(label, "key", pair->key);
            values = put_array(label, "values");
        }
        json_array_append_new(values, json_string(pair->value));
    }
}

static void put_types(json_t *root)
{
    json_t *array = put_array(root, "types");
    for (enum type_id id = 0; id < TYPE_COUNT; id++) {
        if (!store_has_series(id))
            continue;
        json_t *type = append_object(array);
        put_string(type, "name", type_table[id].name);
        put_string(type, "title", type_table[id].title);
    }
}

bool route_labels(struct exchange *exchange, struct question *question)
{
    struct store_selection selection = scope_selection(&question->scopes[SIDE_AFTER]);
    struct store_extent extent;
    struct store_labels labels = {0};
    struct error *error = &exchange->error;
    bool ok = exchange_begin_turn(exchange) &&
              exchange_has_read(
                  exchange, store_read_extent(exchange->reader, &extent, error) &&
                                store_read_labels(exchange->reader, &selection, &labels, error));
    if (ok) {
        json_t *root = json_document_new();
        put_number(root, "now", question->now_us / SECOND_US);
        put_number(root, "first", extent.first_us / SECOND_US);
        put_number(root, "last", (extent.last_us + SECOND_US - 1) / SECOND_US);
        put_number(root, "complete", extent.complete_us / SECOND_US);
        put_labels(root, &labels);
        put_types(root);
        exchange->media_type = MEDIA_JSON;
        json_document_finish(root, exchange->body);
    }
    store_labels_free(&labels);
    return ok;
}

static void write_series(FILE *out, const struct store_series *series, enum type_id id)
{
    const struct type *type = &type_table[id];
    json_t *root = json_document_new();
    put_string(root, "type", type->name);
    put_string(root, "title", type->title);
    put_string(root, "unit", units_name(type->unit));
    put(root, "is_mean", json_boolean(type->is_live));
    put_number(root, "since", series->from_us / SECOND_US);
    put_number(root, "step", series->step_us / SECOND_US);
    json_t *lines = put_array(root, "lines");
    for (size_t i = 0; i < series->lines.count; i++) {
        json_t *line = append_object(lines);
        put(line, "value", json_string(series->lines.items[i].value));
        json_t *totals = put_array(line, "totals");
        for (size_t bucket = 0; bucket < series->bucket_count; bucket++)
            json_array_append_new(totals,
                                  json_integer(llround(series->lines.items[i].totals[bucket])));
    }
    json_document_finish(root, out);
}

/* Gives the range both its ends, and a step. */
static bool frame_series(struct exchange *exchange, struct question *question)
{
    struct scope *scope = &question->scopes[SIDE_AFTER];
    struct store_extent extent;
    if (!exchange_has_read(exchange,
                           store_read_extent(exchange->reader, &extent, &exchange->error)))
        return false;
    if (!scope->until_us)
        scope->until_us = question->now_us;
    if (!scope->since_us)
        scope->since_us = extent.first_us ? extent.first_us : scope->until_us;
    scope->since_us -= scope->since_us % SECOND_US;
    if (scope->until_us <= scope->since_us)
        scope->until_us = scope->since_us + SECOND_US;
    int64_t length_us = scope->until_us - scope->since_us;
    if (!question->step_us)
        question->step_us = (length_us / SECOND_US / DEFAULT_BUCKETS + 1) * SECOND_US;
    return length_us <= question->step_us * STORE_MAX_BUCKETS ||
           exchange_refuse(exchange, HTTP_BAD_REQUEST, "the series would have too many steps",
                           "Give a longer step, or leave it out.");
}

bool route_series(struct exchange *exchange, struct question *question)
{
    const struct query *query = &question->query;
    if (!store_has_series(query->type) || query_narrows(query) || query_group_key(query))
        return exchange_refuse(exchange, HTTP_BAD_REQUEST, "the index holds no such series",
                               "Give a type that /labels lists. Narrow it only by service and "
                               "label, and split it with by=KEY.");
    if (!exchange_begin_turn(exchange) || !frame_series(exchange, question))
        return false;
    struct store_selection selection = scope_selection(&question->scopes[SIDE_AFTER]);
    struct store_series series = {0};
    bool ok = store_read_series(exchange->reader, &selection, query->type, question->step_us,
                                question->split_key, &series, &exchange->error);
    exchange->media_type = MEDIA_JSON;
    if (ok)
        write_series(exchange->body, &series, query->type);
    store_series_free(&series);
    return exchange_has_read(exchange, ok);
}
