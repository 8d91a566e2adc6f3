/* What the parameters of an address ask for. */
#ifndef PROF_SERVE_HTTP_QUESTION_H
#define PROF_SERVE_HTTP_QUESTION_H

#include "analysis/comparison.h"
#include "formats/format.h"
#include "serve/http_exchange.h"

enum { HTTP_MAX_SECONDS = 3600 };

/* Each route takes some families of parameters. */
enum parameter_family {
    TAKES_LABELS = 1 << 0,
    TAKES_RANGE = 1 << 1,
    TAKES_QUERY = 1 << 2, /* query_flag_table. */
    TAKES_FORMAT = 1 << 3,
    TAKES_SECONDS = 1 << 4,
    TAKES_BEFORE = 1 << 5,
    TAKES_SERIES = 1 << 6,
};

/* Which processes, and when. The matchers' keys are owned. */
struct scope {
    int64_t since_us;
    int64_t until_us;
    ARRAY(struct store_matcher) matchers;
};

/* Borrows the exchange's parameters. */
struct question {
    int64_t now_us;
    /* A question that compares nothing has only SIDE_AFTER. What SIDE_BEFORE is not given, it takes
     * from there. */
    struct scope scopes[SIDES];
    bool has_before;
    bool normalizes;
    struct query query;
    const struct format *format; /* Or NULL. */
    size_t limit;
    int64_t length_us; /* From `seconds`, or 0. */
    int64_t step_us;
    const char *split_key;
};

/* Free it whether or not it succeeds. */
bool question_parse(struct question *question, struct exchange *exchange, unsigned families);
void question_free(struct question *question);

/* Borrows the scope. */
struct store_selection scope_selection(const struct scope *scope);

#endif
