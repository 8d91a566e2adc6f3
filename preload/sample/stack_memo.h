/*
 * The stacks that one thread has allocated from, for when every allocation is recorded.
 * A walk is a chain of dependent look-ups. But a stack is the same as before if the words that
 * decided that walk are, and those can be compared all at once. Only its thread uses a memo.
 */
#ifndef PROF_SAMPLE_STACK_MEMO_H
#define PROF_SAMPLE_STACK_MEMO_H

#include "base/range.h"
#include "sample/call_site.h"
#include "unwind/walk.h"

struct stack_memo;

/* NULL when there is no memory. */
struct stack_memo *stack_memo_new(void);

/* For a thread on another stack. */
void stack_memo_clear(struct stack_memo *memo);

/* The id that was stored for this very stack, or WIRE_STACK_NONE. Ids are forgotten when
 * their table's generation changes. */
uint32_t stack_memo_find(struct stack_memo *memo, const struct call_site *site,
                         uint32_t generation);

/* Remembers the walk that was just made from the site, if it was plain and stayed in `stack`. */
void stack_memo_store(struct stack_memo *memo, const struct call_site *site,
                      struct address_range stack, const struct trace *trace, uint32_t id);

#endif
