/* Stacks stored once each, as a tree of frames, so that a sample needs only a number.
 * Any thread adds to a table without a lock. A stack's id is that of its innermost frame;
 * WIRE_STACK_NONE and WIRE_STACK_CUT are the two roots. */
#ifndef PROF_SAMPLE_STACKS_H
#define PROF_SAMPLE_STACKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/quota.h"
#include "wire/wire.h"

enum {
    STACKS_BLOCK_NODES = 4096,
    STACKS_MAX_BLOCKS = 1024,
    STACKS_MAX_DEPTH = WIRE_STACK_MAX_FRAMES + 64 /* With its labels. */
};

struct stack_node {
    uint64_t path_hash; /* Of every frame from the root to here. It alone identifies the node. */
    uint64_t frame;
    uint32_t parent; /* Or, in a free node, the next that is free. */
    _Atomic uint32_t next_in_chain;
    _Atomic uint32_t mark; /* 0 if it is free. Condemned if below the table's generation. */
    uint32_t sent_in; /* The helper's: the checkpoint since which its readers know this node. */
};

struct stacks {
    _Atomic uint32_t *chains;
    unsigned chain_bits;
    uint32_t max_nodes;
    _Atomic uint32_t generation;
    _Atomic uint32_t mark; /* What marking gives: the generation, or the one that is to follow. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t next_id;
    _Atomic uint32_t first_free;
    struct quota quota; /* All zeroes if the table is not reclaimed. */
    _Alignas(CACHE_LINE_BYTES) struct stack_node *_Atomic blocks[STACKS_MAX_BLOCKS];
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

/* Reclaiming, by one thread while others add. It takes these steps in order. */

/* The quota's alarm is raised after this many nodes are added, or more if many are in use. */
void stacks_set_quota(struct stacks *stacks, uint32_t nodes);

void stacks_begin_marking(struct stacks *stacks);

/* Spares a stack, even a condemned one. Any thread may call it. */
void stacks_mark(struct stacks *stacks, uint32_t stack);

/* Starts a new generation, in which only marked stacks are found. */
void stacks_condemn_unmarked(struct stacks *stacks);

/* Frees what is condemned, once no thread is still in a call that began before the condemning.
 * Visits the frames that stay, and gives their number. */
uint32_t stacks_sweep(struct stacks *stacks, void (*visit)(uint64_t frame));

/* An id that was found in an earlier generation, and not marked since, must not be used again. */
PROF_INLINE uint32_t stacks_generation(const struct stacks *stacks)
{
    return atomic_load(&stacks->generation);
}

#endif
