/* A report or a comparison of what the store holds, in any format. */
#include <string.h>
#include <time.h>

#include "analysis/arrange.h"
#include "analysis/groups.h"
#include "analysis/restack.h"
#include "base/memory.h"
#include "formats/comparison_format.h"
#include "formats/pprof.h"
#include "serve/http_routes.h"

enum { MOMENT_MAX_BYTES = 32 };

struct reading {
    struct profile *profile;
    struct findings *findings;
    struct report report;
};

/* Any other format is text, unless it is binary. */
static const struct parameter media_types[] = {
    {"html", MEDIA_HTML}, {"svg", "image/svg+xml"},   {"json", MEDIA_JSON},
    {"tree", MEDIA_JSON}, {"speedscope", MEDIA_JSON}, {"cpuprofile", MEDIA_JSON},
};

static const char *media_type_of(const struct format *format)
{
    for (size_t i = 0; i < LENGTH_OF(media_types); i++) {
        if (strcmp(format->name, media_types[i].name) == 0)
            return media_types[i].value;
    }
    return format->is_binary ? MEDIA_BINARY : MEDIA_TEXT;
}

static const struct format *format_of(const struct question *question)
{
    return question->format ? question->format : &format_table[0];
}

static void reading_free(struct reading *reading)
{
    findings_free(reading->findings);
    profile_free(reading->profile);
}

/* Free the reading whether or not it succeeds. It borrows the query. */
static bool read_scope(struct reading *reading, struct exchange *exchange,
                       const struct scope *scope, const struct query *query,
                       enum arrangement arrangement)
{
    struct store_selection selection = scope_selection(scope);
    selection.wants_traces = query_names_traces(query);
    struct profile *profile = store_read_profile(exchange->reader, &selection, &exchange->error);
    *reading = (struct reading){.profile = profile};
    if (!profile)
        return exchange_has_read(exchange, false);
    bool is_empty = profile->processes.count <= 1;
    if (!(is_empty || groups_check(profile, query, &exchange->error)) ||
        !restack_apply(profile, query, &exchange->error))
        return false;
    reading->findings = findings_new(profile, query);
    arrange_apply(profile, query, reading->findings, arrangement);
    char *flag = memory_format("--store=%s", exchange->shared->store);
    reading->report = (struct report){.profile = profile,
                                      .query = query,
                                      .findings = reading->findings,
                                      .recording = code_name(&profile->code, flag)};
    free(flag);
    return true;
}

static bool write_pprof(struct exchange *exchange, struct reading *reading,
                        const struct scope *scope, const struct pprof_options *options)
{
    struct profile *profile = reading->profile;
    /* A scraper divides by the duration, so it is that of the range however little ran in it. */
    if (!options->is_snapshot) {
        profile->start_unix_us = profile->start_us = scope->since_us;
        profile->end_us = scope->until_us;
    }
    struct text encoded = {0};
    bool ok = pprof_encode(&encoded, profile, reading->report.query, &reading->findings->groundwork,
                           options, &exchange->error);
    fwrite(text_string(&encoded), 1, encoded.length, exchange->body);
    text_free(&encoded);
    return ok;
}

bool route_write_report(struct exchange *exchange, const struct question *question,
                        const struct pprof_options *pprof)
{
    const struct format *format = format_of(question);
    const struct scope *scope = &question->scopes[SIDE_AFTER];
    struct reading reading;
    bool ok = read_scope(&reading, exchange, scope, &question->query, format_arrangement(format));
    reading.report.limit = question->limit;
    exchange->media_type = media_type_of(format);
    if (pprof && format->write == pprof_write)
        ok = ok && write_pprof(exchange, &reading, scope, pprof);
    else
        ok = ok && format->write(exchange->body, &reading.report, &exchange->error);
    reading_free(&reading);
    return ok;
}

bool route_report(struct exchange *exchange, struct question *question)
{
    return exchange_begin_turn(exchange) && route_write_report(exchange, question, NULL);
}

static void add_moment(struct text *label, int64_t time_us, const char *if_open)
{
    time_t time_s = time_us / SECOND_US;
    struct tm parts;
    char moment[MOMENT_MAX_BYTES] = "";
    if (gmtime_r(&time_s, &parts))
        strftime(moment, sizeof moment, "%m-%d %TZ", &parts);
    text_add(label, time_us ? moment : if_open);
}

/* Names what sets a side apart from the other. */
static char *label_of(const struct scope *own, const struct scope *other)
{
    struct text label = {0};
    for (size_t i = 0; i < own->matchers.count; i++) {
        const struct store_matcher *matcher = &own->matchers.items[i];
        bool is_shared = false;
        for (size_t j = 0; j < other->matchers.count; j++)
            is_shared |= strcmp(matcher->key, other->matchers.items[j].key) == 0 &&
                         strcmp(matcher->value, other->matchers.items[j].value) == 0;
        if (!is_shared)
            text_format(&label, "%s%s=%s", label.length ? " " : "", matcher->key, matcher->value);
    }
    if (!label.length || own->since_us != other->since_us || own->until_us != other->until_us) {
        text_add(&label, label.length ? " " : "");
        add_moment(&label, own->since_us, "the start");
        text_add(&label, " to ");
        add_moment(&label, own->until_us, "now");
    }
    char *clean = string_cleaned(text_string(&label));
    text_free(&label);
    return clean;
}

static bool add_sides(struct comparison *comparison, struct exchange *exchange,
                      const struct question *question)
{
    /* As in `prof diff`: the comparison hides small frames itself, and needs stacks upright. */
    struct query query = question->query;
    query.min_percent = 0;
    bool are_stacks = format_arrangement(format_of(question)) == ARRANGE_STACKS;
    struct reading readings[SIDES] = {0};
    struct comparand pair[SIDES] = {0};
    bool ok = true;
    for (enum side side = 0; side < SIDES; side++) {
        const struct scope *scope = &question->scopes[side];
        struct reading *reading = &readings[side];
        ok = read_scope(reading, exchange, scope, &query,
                        are_stacks ? ARRANGE_STACKS : ARRANGE_PAGE);
        if (!ok)
            break;
        struct selection *selection = report_selection(&reading->report);
        pair[side] = (struct comparand){
            .profile = reading->profile,
            .fold = fold_new_from(reading->profile, selection, reading->report.query->group_by),
            .findings = reading->findings,
            .label = label_of(scope, &question->scopes[!side]),
            .selection = selection};
    }
    if (ok)
        comparison_add(comparison, pair);
    for (enum side side = 0; side < SIDES; side++) {
        free((void *)pair[side].label);
        fold_free((struct fold *)pair[side].fold);
        selection_free((struct selection *)pair[side].selection);
        reading_free(&readings[side]);
    }
    return ok;
}

bool route_diff(struct exchange *exchange, struct question *question)
{
    const struct format *format = format_of(question);
    const struct comparison_format *writer = comparison_format_named(format->name);
    if (!question->has_before)
        return exchange_refuse(exchange, HTTP_BAD_REQUEST, "there is nothing to compare with",
                               "Add before-since and before-until, or before-label=KEY=VALUE.");
    if (!writer)
        return exchange_refuse(exchange, HTTP_BAD_REQUEST, "a comparison has no such format",
                               "Choose one that `prof diff` writes, such as json or html.");
    struct comparison *comparison =
        comparison_new((struct comparison_rules){.normalizes = question->normalizes});
    bool ok = exchange_begin_turn(exchange) && add_sides(comparison, exchange, question);
    if (ok) {
        comparison_finish(comparison);
        char *filter = query_describe(&question->query);
        struct comparison_report report = {.comparison = comparison,
                                           .query = &question->query,
                                           .filter = filter,
                                           .limit = question->limit};
        exchange->media_type = media_type_of(format);
        ok = writer->write(exchange->body, &report, &exchange->error);
        free(filter);
    }
    comparison_free(comparison);
    return ok;
}
