/* The routes. Each writes the exchange's body and sets its media type, or sets its error. It may
 * change the question, and may leave its turn for the caller to end. */
#ifndef PROF_SERVE_HTTP_ROUTES_H
#define PROF_SERVE_HTTP_ROUTES_H

#include "serve/http_question.h"

typedef bool route_answer(struct exchange *exchange, struct question *question);

/* In http_viewer.c: the viewer's page, and what it asks of the index. */
route_answer route_viewer;
route_answer route_labels;
route_answer route_series;

/* In http_report.c. */
route_answer route_report;
route_answer route_diff;

/* In http_scrape.c: the next seconds, or everything so far. */
route_answer route_next_seconds;
route_answer route_memory;

/* route_report(), during a turn. With `pprof`, that format is written with these options. */
struct pprof_options;
bool route_write_report(struct exchange *exchange, const struct question *question,
                        const struct pprof_options *pprof);

#endif
