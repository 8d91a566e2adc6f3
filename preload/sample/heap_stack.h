/* The stack of an allocation: native frames, Python frames and labels.
 * The hooks ask for it, with inside_shim set. */
#ifndef PROF_SAMPLE_HEAP_STACK_H
#define PROF_SAMPLE_HEAP_STACK_H

#include "sample/call_site.h"
#include "sample/stacks.h"
#include "sample/thread.h"

extern PROF_HIDDEN struct stacks heap_stacks;

/* The stack of a hook's caller. Borrowed until the thread's next allocation. */
const struct trace *heap_stack_trace(struct thread *thread, const struct call_site *site);

/* The same, as an id in heap_stacks. The caller stays pinned until a table holds the id. */
uint32_t heap_stack_id(struct thread *thread, const struct call_site *site);

/* Blocks are still followed while it is paused, for the sake of scans, but are labelled so. */
void heap_stack_set_paused(bool paused);

#endif
