/* What the shim cannot do in this process, and why. Any thread adds a note; the helper reports it.
 * A forked child keeps its parent's. */
#ifndef PROF_BASE_NOTES_H
#define PROF_BASE_NOTES_H

#include "wire/wire.h"

/* The detail may be NULL, and must last as long as the process. */
void notes_add(enum wire_note note, const char *detail);
void notes_remove(enum wire_note note);

/* The note's detail, or NULL if it does not apply. */
const char *notes_detail(enum wire_note note);

#endif
