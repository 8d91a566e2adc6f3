/* The kinds of line that `perf script` prints. Parsing cuts the line up, and borrows from it. */
#ifndef PROF_IMPORT_PERF_LINE_H
#define PROF_IMPORT_PERF_LINE_H

#include "base/text_file.h"
#include "import/importer.h"

enum { PERF_SOURCE_INDENT = 2 };

/* A line without its outer blanks. With no times, only perf's columns tell the kinds apart. */
struct perf_line {
    char *text;
    size_t indent; /* The blanks that came before it. */
    bool has_tab;
};

/* COMMAND [PID/]TID [CPU] MODE DATE TIME: PERIOD EVENT: REST, any of which may be absent. */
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

/* The next line, without the registers, instruction, branches or source code that can follow a
 * sample. Its text is NULL at the end. */
struct perf_line perf_line_next(struct text_file *file);

/* Whether it is indented as a frame of a call chain is. */
bool perf_line_is_in_chain(const struct perf_line *line);

/* The last word that fills a column as wide as an address's; or NULL. */
char *perf_line_address(const struct perf_line *line);

/* Whether it has a word like "12.345:". */
bool perf_line_has_time(char *line);

struct perf_header perf_line_header(const struct perf_line *line);

/* These two give false, and leave the line alone, if it is of another kind. */
bool perf_line_frame(char *line, struct perf_frame *frame);

/* FILE:LINE or MODULE[ADDRESS], which follows its frame. */
bool perf_line_source(const struct perf_line *line, struct perf_frame *frame);

#endif
