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
    atomic_store(&stacks->first_free, 0);
    atomic_store(&stacks->generation, 1);
    atomic_store(&stacks->mark, 1);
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

/* 0 if there is no such node. A condemned node may be freed and used again during the search, which
 * then strays into another chain, and at worst finds nothing. */
static uint32_t find(struct stacks *stacks, uint64_t path_hash)
{
    uint32_t id = atomic_load_explicit(chain_of(stacks, path_hash), memory_order_acquire);
    while (id) {
        const struct stack_node *node = stacks_node(stacks, id);
        uint32_t mark = atomic_load_explicit(&node->mark, memory_order_acquire);
        if (node->path_hash == path_hash && mark >= stacks_generation(stacks))
            break;
        id = atomic_load_explicit(&node->next_in_chain, memory_order_acquire);
    }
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

/* 0 if there is no room. A node that another thread takes meanwhile cannot be free again before
 * this call ends, since a sweep waits for it. */
static uint32_t take_id(struct stacks *stacks)
{
    uint32_t id = atomic_load(&stacks->first_free);
    while (id) {
        if (atomic_compare_exchange_weak(&stacks->first_free, &id, stacks_node(stacks, id)->parent))
            return id;
    }
    if (atomic_load(&stacks->next_id) >= stacks->max_nodes)
        return 0;
    id = atomic_fetch_add(&stacks->next_id, 1);
    return id < stacks->max_nodes && ensure_block(stacks, id) ? id : 0;
}

/* Two threads may add the same node at once. Both copies are valid, and readers merge them. */
static uint32_t add(struct stacks *stacks, uint32_t parent, uint64_t frame, uint64_t path_hash)
{
    uint32_t id = take_id(stacks);
    if (!id)
        return 0;
    /* If the parent has been condemned since it was found, so is this. */
    uint32_t mark = stacks_generation(stacks);
    uint32_t parent_mark = parent > WIRE_STACK_CUT ? stacks_node(stacks, parent)->mark : mark;
    struct stack_node *node = stacks_node(stacks, id);
    node->path_hash = path_hash;
    node->frame = frame;
    node->parent = parent;
    node->sent_in = 0;
    atomic_store_explicit(&node->mark, LESSER(mark, parent_mark), memory_order_release);

    _Atomic uint32_t *chain = chain_of(stacks, path_hash);
    uint32_t first = atomic_load(chain);
    do
        atomic_store_explicit(&node->next_in_chain, first, memory_order_release);
    while (!atomic_compare_exchange_weak(chain, &first, id));
    return id;
}

static void spend(struct stacks *stacks, uint32_t nodes)
{
    if (nodes && stacks->quota.capacity)
        quota_spend(&stacks->quota, nodes);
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

    spend(stacks, missing);
    for (; missing > 0; missing--) {
        uint64_t frame = frames[missing - 1];
        hash = hash_enter(hash, frame);
        id = add(stacks, id ? id : root, frame, hash);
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
    if (id)
        return id;
    spend(stacks, 1);
    id = add(stacks, stack, frame, hash);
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

void stacks_set_quota(struct stacks *stacks, uint32_t nodes)
{
    stacks->quota = (struct quota)QUOTA(nodes, stacks->max_nodes);
}

void stacks_begin_marking(struct stacks *stacks)
{
    atomic_fetch_add(&stacks->mark, 1);
}

void stacks_mark(struct stacks *stacks, uint32_t stack)
{
    uint32_t mark = atomic_load(&stacks->mark);
    while (stack > WIRE_STACK_CUT && stacks_node(stacks, stack)->mark < mark) {
        atomic_store_explicit(&stacks_node(stacks, stack)->mark, mark, memory_order_release);
        stack = stacks_node(stacks, stack)->parent;
    }
}

void stacks_condemn_unmarked(struct stacks *stacks)
{
    atomic_store(&stacks->generation, atomic_load(&stacks->mark));
}

/* Other threads change only a chain's head, and put there only nodes that stay. */
static void unlink_condemned(struct stacks *stacks, _Atomic uint32_t *link)
{
    for (uint32_t id; (id = atomic_load(link));) {
        struct stack_node *node = stacks_node(stacks, id);
        if (node->mark < stacks_generation(stacks))
            atomic_compare_exchange_strong(link, &id, node->next_in_chain);
        else
            link = &node->next_in_chain;
    }
}

static void free_node(struct stacks *stacks, uint32_t id)
{
    struct stack_node *node = stacks_node(stacks, id);
    atomic_store_explicit(&node->mark, 0, memory_order_release);
    uint32_t first = atomic_load(&stacks->first_free);
    do
        node->parent = first;
    while (!atomic_compare_exchange_weak(&stacks->first_free, &first, id));
}

uint32_t stacks_sweep(struct stacks *stacks, void (*visit)(uint64_t frame))
{
    for (size_t chain = 0; stacks->chains && chain < (size_t)1 << stacks->chain_bits; chain++)
        unlink_condemned(stacks, &stacks->chains[chain]);
    uint32_t kept = 0;
    uint32_t end = atomic_load(&stacks->next_id);
    for (uint32_t id = LESSER(end, stacks->max_nodes); id-- > FIRST_ID;) {
        uint32_t mark = stacks->blocks[id / STACKS_BLOCK_NODES] ? stacks_node(stacks, id)->mark : 0;
        if (mark >= stacks_generation(stacks)) {
            visit(stacks_node(stacks, id)->frame);
            kept++;
        } else if (mark) {
            free_node(stacks, id);
        }
    }
    quota_renew(&stacks->quota, kept);
    return kept;
}
