/* Shows a page in the user's browser, which is left to run on its own. */
#ifndef PROF_CLI_BROWSER_H
#define PROF_CLI_BROWSER_H

#include <stdbool.h>

/* Whether BROWSER is set, or this is a desktop's terminal. */
bool browser_is_at_hand(void);

/* Says so if the browser does not start. */
void browser_open(const char *page);

#endif
