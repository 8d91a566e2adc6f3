/* The routes that Go's net/http/pprof made customary, for `go tool pprof` and for scrapers. */
#include <stdatomic.h>

#include "formats/pprof.h"
#include "serve/http_routes.h"

enum {
    DEFAULT_LENGTH_US = 30 * SECOND_US,
    GRACE_US = 2 * SECOND_US, /* For the last samples. Parca allows 3 s beyond `seconds`. */
    POLL_US = 100 * MILLISECOND_US,
};

static bool write_scrape(struct exchange *exchange, struct question *question, bool is_snapshot)
{
    struct pprof_options options = pprof_options_for(&question->query.type);
    options.is_snapshot = is_snapshot;
    /* A scraper would make a series of every thread. */
    options.has_thread_labels = false;
    if (!question->format)
        question->format = format_named("pprof");
    return route_write_report(exchange, question, &options);
}

/* Leaves the exchange in a turn. */
static bool read_extent(struct exchange *exchange, struct store_extent *extent)
{
    return exchange_begin_turn(exchange) &&
           exchange_has_read(exchange,
                             store_read_extent(exchange->reader, extent, &exchange->error));
}

static bool pause_for(struct exchange *exchange, int64_t length_us)
{
    exchange_end_turn(exchange);
    return http_limits_pause(exchange->shared->limits, exchange->socket, length_us) ||
           exchange_refuse(exchange, HTTP_BUSY,
                           "too many requests are waiting for samples, or the server is stopping",
                           "Try again shortly, or ask /report for a range that has passed.");
}

/* The range is in whole seconds, as the store's grain is. */
bool route_next_seconds(struct exchange *exchange, struct question *question)
{
    int64_t length_us = question->length_us ? question->length_us : DEFAULT_LENGTH_US;
    struct scope *scope = &question->scopes[SIDE_AFTER];
    scope->since_us = question->now_us - question->now_us % SECOND_US;
    scope->until_us = scope->since_us + length_us;
    if (!pause_for(exchange, length_us))
        return false;
    for (int64_t waited_us = 0;; waited_us += POLL_US) {
        struct store_extent extent;
        if (!read_extent(exchange, &extent))
            return false;
        if (extent.complete_us >= scope->until_us || waited_us >= GRACE_US)
            return write_scrape(exchange, question, false);
        if (!pause_for(exchange, POLL_US))
            return false;
    }
}

/* Scrapers subtract one total from the next. Once the store has dropped what the count began with,
 * a sliding total would make that wrong, so the count starts again as a restarted program's does.
 */
static int64_t counting_from_us(struct http_shared *shared, const struct store_extent *extent)
{
    int64_t from_us = atomic_load(&shared->counting_from_us);
    int64_t wanted_us = from_us ? extent->last_us - SECOND_US : extent->first_us;
    if (extent->first_us > from_us)
        atomic_compare_exchange_strong(&shared->counting_from_us, &from_us,
                                       wanted_us > extent->first_us ? wanted_us : extent->first_us);
    return atomic_load(&shared->counting_from_us);
}

bool route_memory(struct exchange *exchange, struct question *question)
{
    if (question->length_us)
        return route_next_seconds(exchange, question);
    struct store_extent extent;
    if (!read_extent(exchange, &extent))
        return false;
    question->scopes[SIDE_AFTER].since_us = counting_from_us(exchange->shared, &extent);
    return write_scrape(exchange, question, true);
}
