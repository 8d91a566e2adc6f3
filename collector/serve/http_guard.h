/* Keeps out of addresses the query flags that would run a command, read a file or exhaust the
 * server, all of which a user may well do to a `prof report` of their own. */
#ifndef PROF_SERVE_HTTP_GUARD_H
#define PROF_SERVE_HTTP_GUARD_H

#include "analysis/query.h"

bool http_guard_offers(const struct query_flag *flag);

/* Call it before the flag parses the value. */
bool http_guard_check(const struct query_flag *flag, const char *value, struct error *error);

#endif
