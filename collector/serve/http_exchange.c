#include "serve/http_exchange.h"

bool exchange_refuse(struct exchange *exchange, enum http_status status, const char *cause,
                     const char *next_step)
{
    exchange->failure = status;
    error_set(&exchange->error, "%s", cause);
    return error_advise(&exchange->error, "%s", next_step);
}

bool exchange_begin_turn(struct exchange *exchange)
{
    struct http_shared *shared = exchange->shared;
    if (!http_limits_begin_query(shared->limits, &exchange->turn))
        return exchange_refuse(exchange, HTTP_BUSY, "the server is busy with other queries",
                               "Try again shortly.");
    struct store_reader **reader = &shared->readers[exchange->turn];
    if (!*reader)
        *reader = store_reader_open(shared->store, &exchange->error);
    exchange->reader = *reader;
    if (!exchange->reader)
        http_limits_end_query(shared->limits, exchange->turn);
    return exchange_has_read(exchange, exchange->reader != NULL);
}

void exchange_end_turn(struct exchange *exchange)
{
    if (exchange->reader)
        http_limits_end_query(exchange->shared->limits, exchange->turn);
    exchange->reader = NULL;
}
