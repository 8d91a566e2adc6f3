/* Defines each module, frame and label in the stream before its first use.
 * For the helper thread only. */
#ifndef PROF_STREAM_DEFINITIONS_H
#define PROF_STREAM_DEFINITIONS_H

#include "sample/labels.h"

bool definitions_init(void);

/* Forgets the stacks of time samples: for a new stream, or before the ids in their frames are given
 * to other modules and functions. */
void definitions_reset(void);

/* For a checkpoint, whose readers may know nothing. */
void definitions_forget_sent(void);

/* These give the ids that readers know a stack by. */
uint32_t definitions_stack_of_frames(const uint64_t *frames, uint32_t depth, bool cut,
                                     const struct labels *labels);
uint32_t definitions_stack_of_heap(uint32_t heap_stack);

/* A frame as readers know it: a module's id, and an address less that module's bias. */
struct wire_place {
    uint32_t module_id;
    uint64_t address;
};

struct wire_place definitions_place(uint64_t frame);

#endif
