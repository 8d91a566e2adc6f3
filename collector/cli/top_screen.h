/* The terminal of `prof top`: it draws a view, and turns keys into changes to it.
 * Only this file knows ncurses, whose handler for SIGTSTP gives the terminal back on Ctrl-Z. */
#ifndef PROF_CLI_TOP_SCREEN_H
#define PROF_CLI_TOP_SCREEN_H

#include "cli/top_view.h"

struct top_screen;

/* What the keys ask of the caller, in rising order: each covers those before it. */
enum top_request { TOP_NOTHING, TOP_DRAW, TOP_FOLD, TOP_RESET, TOP_QUIT };

/* Takes over the terminal of stdin and stdout, and borrows the view. NULL on failure. */
struct top_screen *top_screen_new(struct top_view *view, struct error *error);

/* Leaves the terminal as it was found. */
void top_screen_free(struct top_screen *screen);

/* Reads the keys that are waiting. */
enum top_request top_screen_read_keys(struct top_screen *screen);

/* Fits the terminal's present size. */
void top_screen_draw(struct top_screen *screen);

#endif
