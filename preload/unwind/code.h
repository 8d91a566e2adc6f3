/* Reads calls and prologues in x86-64 code, where no unwind table says enough.
 * The kernel copies the code, so any address may be given. */
#ifndef PROF_UNWIND_CODE_H
#define PROF_UNWIND_CODE_H

#include <stdbool.h>
#include <stdint.h>

#include "unwind/stack_reader.h"

/* Whether the instruction before this address is a call, as it is for a return address. */
bool code_follows_call(uintptr_t address);

/* Where the call before this address goes; 0 if there is none, or it is indirect. */
uintptr_t code_direct_callee(uintptr_t return_address);

/* Whether this is where a fiber of Boost.Context returns to, as PHP's and Folly's do. */
bool code_ends_fiber(uintptr_t return_address);

/* For code with no table that was interrupted at this address: how far above sp its return address
 * lies, if it is building its frame or has left it. Otherwise -1. */
int code_frameless_offset(uintptr_t address);

/* For a function that keeps a frame pointer, when only sp is known: finds bp, or returns 0. */
uintptr_t code_find_frame_pointer(uintptr_t function, uintptr_t sp, struct stack_reader *stack);

#endif
