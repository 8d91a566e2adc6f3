/* Reads a file of /proc line by line, for the helper thread. One walk at a time. */
#ifndef PROF_BASE_LINES_H
#define PROF_BASE_LINES_H

#include <stdbool.h>

/* The line has no newline, and is borrowed for the visit. Returns false to end the walk. */
typedef bool line_visitor(const char *line, void *context);

/* False if the file cannot be read. */
bool lines_walk(const char *path, line_visitor *visit, void *context);

#endif
