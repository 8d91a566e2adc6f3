/* What following frame pointers must know of Go, whose code has no unwind tables that can be used,
 * and which runs C and parts of its runtime on another stack than the goroutine's. */
#ifndef PROF_UNWIND_GO_H
#define PROF_UNWIND_GO_H

#include "unwind/position.h"
#include "unwind/stack_reader.h"

/* What the runtime does once a call returns. */
enum go_sequel {
    GO_NO_SEQUEL,  /* It never does: a thread or the scheduler starts here. */
    GO_MAY_SWITCH, /* It may go back to the goroutine's stack, which bp still points into. */
    GO_OTHER_SEQUEL
};

enum go_sequel go_read_sequel(uintptr_t return_address);

/* Whether the frame can have been called from there. Its stack holds stale return addresses too. */
bool go_may_return_to(const struct position *at, uintptr_t return_address);

/* For when bp is unknown: where the frame's return address is, or 0. If that is above sp, the
 * caller's bp lies just below it. */
uintptr_t go_find_return(const struct position *at, struct stack_reader *stack);

#endif
