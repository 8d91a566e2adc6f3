/* Follows the title that a program writes over its arguments for `ps` to show, as PostgreSQL and
 * nginx do. Only the helper thread calls it. */
#ifndef PROF_STREAM_TITLE_H
#define PROF_STREAM_TITLE_H

#include <stdint.h>

/* Makes the present title count as new. */
void title_forget(void);

/* The title if it is new, or else NULL. Borrowed until the next call. */
const char *title_take_new(uint64_t time_us);

#endif
