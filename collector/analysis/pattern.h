/* A regular expression for function names, in Perl's syntax, which covers that of the page. */
#ifndef PROF_ANALYSIS_PATTERN_H
#define PROF_ANALYSIS_PATTERN_H

#include "base/error.h"
#include "base/text.h"

struct pattern;

/* NULL if the source is not an expression. */
struct pattern *pattern_new(const char *source, size_t length, struct error *error);
void pattern_free(struct pattern *pattern);

/* Once one search has taken too long, nothing matches; pattern_check() says so. */
bool pattern_matches(struct pattern *pattern, const char *name);

/* Replaces every match in the name. The replacement is taken literally. */
void pattern_replace(struct pattern *pattern, struct text *name, const char *replacement);

/* False if the searches so far cannot be trusted. */
bool pattern_check(const struct pattern *pattern, struct error *error);

#endif
