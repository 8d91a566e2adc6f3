#include "serve/http_routes.h"

#include <string.h>

#include "base/suggest.h"

enum {
    TAKES_REPORT = TAKES_LABELS | TAKES_RANGE | TAKES_QUERY | TAKES_FORMAT,
    TAKES_SCRAPE = TAKES_LABELS | TAKES_SECONDS | TAKES_QUERY | TAKES_FORMAT,
};

static const struct route {
    const char *path;
    route_answer *answer;
    unsigned families; /* With none, the parameters are left to the page. */
    enum type_id type; /* Unless the question names one. */
} route_table[] = {
    {"/", route_viewer, 0, TYPE_CPU},
    {"/report", route_report, TAKES_REPORT, TYPE_CPU},
    {"/diff", route_diff, TAKES_REPORT | TAKES_BEFORE, TYPE_CPU},
    {"/labels", route_labels, TAKES_LABELS | TAKES_RANGE, TYPE_CPU},
    {"/series", route_series, TAKES_LABELS | TAKES_RANGE | TAKES_QUERY | TAKES_SERIES, TYPE_CPU},
    {"/debug/pprof/profile", route_next_seconds, TAKES_SCRAPE, TYPE_CPU},
    {"/debug/pprof/wall", route_next_seconds, TAKES_SCRAPE, TYPE_WALL},
    {"/debug/pprof/heap", route_memory, TAKES_SCRAPE, TYPE_LIVE},
    {"/debug/pprof/allocs", route_memory, TAKES_SCRAPE, TYPE_ALLOC},
};

bool exchange_answer(struct exchange *exchange)
{
    const char *paths[LENGTH_OF(route_table)];
    for (size_t i = 0; i < LENGTH_OF(route_table); i++)
        paths[i] = route_table[i].path;
    size_t chosen;
    if (!suggest_choose("route", exchange->path, paths, LENGTH_OF(paths), &chosen,
                        &exchange->error)) {
        exchange->failure = HTTP_NOT_FOUND;
        return false;
    }
    const struct route *route = &route_table[chosen];
    struct question question;
    bool ok = question_parse(&question, exchange, route->families);
    if (!question.query.has_type)
        question.query.type = route->type;
    ok = ok && route->answer(exchange, &question);
    exchange_end_turn(exchange);
    question_free(&question);
    return ok;
}
