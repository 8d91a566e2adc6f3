#include "sample/stacks.h"

#include "base/arena.h"
#include "base/compiler.h"
#include "base/drops.h"
#include "base/hash.h"
#include "wire/wire.h"

enum { FIRST_ID = WIRE_STACK_CUT + 1, HASH_ROTATION = 23 };

bool stacks_init(struct stacks *stacks, unsigned chain_bits, uint32_t max_nodes)
{
    stacks->chains = arena_allocate(sizeof *stacks->chains << chain_bits);
    stacks->chain_bits = chain_bits;
    stacks->max_nodes = LESSER(max_nodes, STACKS_BLOCK_NODES * STACKS_MAX_BLOCKS);
    atomic_store(&stacks->next_id, FIRST_ID);
    return stacks->chains != NULL;
}

struct stack_node *stacks_node(struct stacks *stacks, uint32_t id)
{
    return atomic_load_explicit(&stacks->blocks[id / STACKS_BLOCK_NODES], memory_order_acquire) +
           id % STACKS_BLOCK_NODES;
}

/* The multiplications do not depend on one another, so they overlap. It can be undone, which
 * gives a parent's hash from its child's. */
static uint64_t hash_enter(uint64_t hash, uint64_t frame)
{
    return (hash << HASH_ROTATION | hash >> (64 - HASH_ROTATION)) + hash_mix(0, frame);
}

static uint64_t hash_leave(uint64_t hash, uint64_t frame)
{
    hash -= hash_mix(0, frame);
    return hash >> HASH_ROTATION | hash << (64 - HASH_ROTATION);
}

static _Atomic uint32_t *chain_of(struct stacks *stacks, uint64_t path_hash)
{
    return &stacks->chains[hash_index(path_hash, stacks->chain_bits)];
}

/* 0 if there is no such node. */
static uint32_t find(struct stacks *stacks, uint64_t path_hash)
{
    uint32_t id = atomic_load_explicit(chain_of(stacks, path_hash), memory_order_acquire);
    while (id && stacks_node(stacks, id)->path_hash != path_hash)
        id = stacks_node(stacks, id)->next_in_chain;
    return id;
}

static bool ensure_block(struct stacks *stacks, uint32_t id)
{
    struct stack_node *_Atomic *block = &stacks->blocks[id / STACKS_BLOCK_NODES];
    struct stack_node *none = NULL;
    if (!atomic_load(block))
        atomic_compare_exchange_strong(block, &none,
                                       arena_allocate(STACKS_BLOCK_NODES * sizeof *none));
    return atomic_load(block) != NULL;
}

/* Two threads may add the same node at once. Both copies are valid, and readers merge them. */
static uint32_t add(struct stacks *stacks, struct stack_node node)
{
    if (atomic_load(&stacks->next_id) >= stacks->max_nodes)
        return 0;
    uint32_t id = atomic_fetch_add(&stacks->next_id, 1);
    if (id >= stacks->max_nodes || !ensure_block(stacks, id))
        return 0;
    _Atomic uint32_t *chain = chain_of(stacks, node.path_hash);
    node.next_in_chain = atomic_load(chain);
    do
        *stacks_node(stacks, id) = node;
    while (!atomic_compare_exchange_weak(chain, &node.next_in_chain, id));
    return id;
}

uint32_t stacks_intern(struct stacks *stacks, const uint64_t *frames, uint32_t depth, bool cut)
{
    uint32_t root = cut ? WIRE_STACK_CUT : WIRE_STACK_NONE;
    uint64_t hash = root;
    for (uint32_t i = depth; i > 0; i--)
        hash = hash_enter(hash, frames[i - 1]);

    uint32_t missing = 0;
    uint32_t id = 0;
    while (missing < depth && !(id = find(stacks, hash)))
        hash = hash_leave(hash, frames[missing++]);

    for (; missing > 0; missing--) {
        uint64_t frame = frames[missing - 1];
        hash = hash_enter(hash, frame);
        id = add(stacks,
                 (struct stack_node){.path_hash = hash, .frame = frame, .parent = id ? id : root});
        if (!id)
            break;
    }
    return id ? id : WIRE_STACK_CUT;
}

uint32_t stacks_extend(struct stacks *stacks, uint32_t stack, uint64_t frame)
{
    uint64_t hash =
        hash_enter(stack > WIRE_STACK_CUT ? stacks_node(stacks, stack)->path_hash : stack, frame);
    uint32_t id = find(stacks, hash);
    id = id ? id
            : add(stacks, (struct stack_node){.path_hash = hash, .frame = frame, .parent = stack});
    if (!id)
        drops_add(WIRE_DROP_LABELS, 1);
    return id ? id : stack;
}

bool stacks_nearly_full(const struct stacks *stacks)
{
    return atomic_load(&stacks->next_id) + STACKS_MAX_DEPTH > stacks->max_nodes;
}

void stacks_reset(struct stacks *stacks)
{
    arena_clear(stacks->chains, sizeof *stacks->chains << stacks->chain_bits);
    atomic_store(&stacks->next_id, FIRST_ID);
}
