/* The kinds of line that `perf script` prints. Parsing cuts the line up, and borrows from it. */
#ifndef PROF_IMPORT_PERF_LINE_H
#define PROF_IMPORT_PERF_LINE_H

#include "import/importer.h"

/* COMMAND [PID/]TID [CPU] TIME: PERIOD EVENT: REST, any of which may be absent. */
struct perf_header {
    const char *command;
    const char *event;
    char *rest;
    double time_us;
    double period;
    uint32_t pid;
    uint32_t tid;
    bool has_time;
    bool has_period;
};

/* ADDRESS SYMBOL+OFFSET (MODULE). */
struct perf_frame {
    struct source_frame source;
    uint64_t address;
    bool is_inlined;
};

/* Whether it has a word like "12.345:". */
bool perf_line_has_time(char *line);

struct perf_header perf_line_header(char *line);

/* These two give false, and leave the line alone, if it is of another kind. */
bool perf_line_frame(char *line, struct perf_frame *frame);

/* FILE:LINE or MODULE[ADDRESS], which follows its frame. */
bool perf_line_source(char *line, struct perf_frame *frame);

#endif
