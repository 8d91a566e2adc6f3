/* Gets unwind rules out of libunwind, through its remote interface and accessors of our own.
 * Its local interface takes the loader's lock and writes to a pipe, so it is never used.
 * Every function here needs the unwind lock. */
#ifndef PROF_UNWIND_DERIVE_H
#define PROF_UNWIND_DERIVE_H

#include "unwind/module.h"
#include "unwind/registers.h"
#include "unwind/rule.h"

/* Gives the address of one of libunwind's functions. */
typedef void *symbol_finder(void *library, const char *name);

/* For start-up, and allocates. Until it succeeds, every rule is RULE_NO_TABLE. */
bool derive_init(symbol_finder *find, void *library);

/* The rule at an address, without flags. Sets *function to the function's start, if known. */
struct rule derive_rule(const struct module *module, enum module_access access, uintptr_t address,
                        uintptr_t *function);

/* Replaces a frame's registers with its caller's. The frame's pc is taken to be address. */
bool derive_step(const struct module *module, enum module_access access, uintptr_t address,
                 struct registers *registers, struct stack_reader *stack);

/* Whether a permanent module has no rules but those that the linker and libc's start-up add. */
bool derive_has_few_rules(const struct module *module);

#endif
