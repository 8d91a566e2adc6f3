/* Makes new stacks out of a profile's, and has the profile show them (profile/shown.h).
 * They belong to its code, like any others. */
#ifndef PROF_ANALYSIS_REMAKE_H
#define PROF_ANALYSIS_REMAKE_H

#include "profile/profile.h"

#define LABEL_HIDDEN "[hidden]"

/* Indices, root first. */
struct indices {
    ARRAY(uint32_t) list;
};

/* Replaces the list with the frames of a stack, inlined ones too. */
void remake_list_frames(const struct code *code, uint32_t stack, struct indices *frames);

/* A location of its own for these frames, outermost first. They must not lie in the code. */
uint32_t remake_location(struct code *code, const struct frame *frames, size_t count);

/* Gives each frame the function that `by_frame` has for it, and removes it if that is 0. A stack
 * that loses every frame becomes LABEL_HIDDEN. */
void remake_frames(struct profile *profile, const uint32_t *by_frame, bool folds_recursion);

/* Whatever is now shown as a stack is from now on shown as moves[stack], which may be
 * STACK_DROPPED. */
void remake_show(struct profile *profile, const uint32_t *moves, size_t count);

#endif
