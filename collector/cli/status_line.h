/* Progress on the terminal's last row, while a command that shares the terminal runs.
 * The row is taken out of the scrolling region, so the command's output never meets it. It is given
 * back while the command draws the screen or edits a line itself. All zeros is a hidden one. */
#ifndef PROF_CLI_STATUS_LINE_H
#define PROF_CLI_STATUS_LINE_H

struct status_line {
    int row; /* The row that is taken, or 0. */
};

/* The text must be ASCII. Does nothing unless stderr is a terminal with prof in the foreground. */
void status_line_show(struct status_line *line, const char *text);
void status_line_hide(struct status_line *line);

#endif
