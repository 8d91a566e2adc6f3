/* Stacks stored once each, as a tree of frames, so that a sample needs only a number.
 * Any thread adds to a table without a lock. A stack's id is that of its innermost frame;
 * WIRE_STACK_NONE and WIRE_STACK_CUT are the two roots. */
#ifndef PROF_SAMPLE_STACKS_H
#define PROF_SAMPLE_STACKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "wire/wire.h"

enum {
    STACKS_BLOCK_NODES = 4096,
    STACKS_MAX_BLOCKS = 1024,
    STACKS_MAX_DEPTH = WIRE_STACK_MAX_FRAMES + 64 /* With its labels. */
};

struct stack_node {
    uint64_t path_hash; /* Of every frame from the root to here. It alone identifies the node. */
    uint64_t frame;
    uint32_t parent;
    uint32_t next_in_chain;
    uint32_t sent_in; /* The helper's: the checkpoint since which its readers know this node. */
};

struct stacks {
    _Atomic uint32_t *chains;
    unsigned chain_bits;
    uint32_t max_nodes;
    _Atomic uint32_t next_id;
    struct stack_node *_Atomic blocks[STACKS_MAX_BLOCKS];
};

bool stacks_init(struct stacks *stacks, unsigned chain_bits, uint32_t max_nodes);

/* Frames come innermost first. WIRE_STACK_CUT when there are none, or no room for them. */
uint32_t stacks_intern(struct stacks *stacks, const uint64_t *frames, uint32_t depth, bool cut);

/* The stack with one more frame at its inner end; or as it was, if there is no room. */
uint32_t stacks_extend(struct stacks *stacks, uint32_t stack, uint64_t frame);

/* For any id but the two roots. */
struct stack_node *stacks_node(struct stacks *stacks, uint32_t id);

/* Whether a stack of the greatest depth might not fit. */
bool stacks_nearly_full(const struct stacks *stacks);

/* Forgets every stack, while no other thread uses the table. */
void stacks_reset(struct stacks *stacks);

#endif
