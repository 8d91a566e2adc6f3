/* What `prof top` shows: the user's choices, and the table that they give, as lines of clean text.
 * It knows nothing of terminals. */
#ifndef PROF_CLI_TOP_VIEW_H
#define PROF_CLI_TOP_VIEW_H

#include "analysis/fold.h"
#include "ingest/procfs.h"

struct top_row;

/* Fill in the profile, the query and the target, and leave the rest zero. */
struct top_view {
    const struct profile *profile; /* With its symbols resolved. Borrowed until the next fold. */
    struct query query;
    const struct procfs_process *target; /* The one that the user named. */
    uint32_t tid;                        /* The thread that was picked, or 0 for all. */
    struct text filter;                  /* As typed: part of a function's name or file. */
    const char *ending;                  /* How the target ended, or NULL while it runs. */
    bool sorts_by_total;
    bool is_paused;

    struct fold *fold;
    ARRAY(struct top_row) rows;
    struct text title;
    struct text thread_label;
    int64_t elapsed_us;
};

/* Reads the profile again. Call it after any change to the query or the thread. */
void top_view_fold(struct top_view *view);

/* Chooses and sorts the rows again. Call it after any change to the filter or the order. */
void top_view_arrange(struct top_view *view);

/* Picks the next thread by cost, or the one before. "All" lies between the last and the first. */
void top_view_step_thread(struct top_view *view, bool is_backwards);

/* While it is paused, every fold stops at this moment. */
void top_view_set_paused(struct top_view *view, bool is_paused);

enum top_line { TOP_LINE_TITLE, TOP_LINE_TOTAL, TOP_LINE_CHOICES, TOP_LINE_HEADING, TOP_LINE_ROWS };

/* Replaces the text with a line: one of the above, or a later row. False past the last. */
bool top_view_line(const struct top_view *view, size_t number, struct text *line);

void top_view_free(struct top_view *view);

#endif
