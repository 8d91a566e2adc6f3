/* Code that a process made at run time, outside every binary, as a JIT compiler does.
 * Its addresses mean nothing in another process, so each program image gets a module of its own.
 * Its functions belong to no module, and so are the same in every process. */
#ifndef PROF_PROFILE_GENERATED_H
#define PROF_PROFILE_GENERATED_H

#include "profile/profile.h"

/* The module for the program that the process is running now. */
uint32_t generated_module(struct profile *profile, uint32_t process);

bool generated_owns(const struct module *module);

/* Whether the location has a name, and not just LABEL_UNKNOWN. */
bool generated_is_named(const struct code *code, const struct location *location);

/* Makes each tier of a function a function of its own, such as "parse [optimised]". */
void generated_split_tiers(struct code *code);

#endif
