#include "sample/stack_memo.h"

#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "unwind/cache.h"
#include "unwind/module.h"

enum {
    SET_BITS = 9,
    WAYS = 8,
    WORDS = 1 << 15,
    MAX_MODULES = 4,
    MAX_CHECKS = 2 * WIRE_STACK_MAX_FRAMES,
    MAX_OFFSET_WORDS = 1 << (64 - FRAME_ADDRESS_BITS)
};

struct entry {
    struct call_site site; /* Its bp is 0 if the walk did not use it. */
    uint32_t id;
    uint32_t check_count;
    uint16_t unloadable_modules[MAX_MODULES];
    uint64_t checks[]; /* A word's value, below its distance from sp. */
};

struct stack_memo {
    uint16_t sets[1 << SET_BITS][WAYS]; /* Where entries start in `words`, latest first. */
    uint32_t generation;
    size_t used_words;
    uint64_t words[WORDS];
};

struct stack_memo *stack_memo_new(void)
{
    return arena_allocate(sizeof(struct stack_memo));
}

void stack_memo_clear(struct stack_memo *memo)
{
    if (memo->used_words)
        memset(memo->sets, 0, sizeof memo->sets);
    memo->used_words = 0;
}

static uint16_t *set_of(struct stack_memo *memo, const struct call_site *site)
{
    return memo->sets[hash_index(site->return_address + site->sp * (WAYS + 1), SET_BITS)];
}

static bool matches(const struct entry *entry, const struct call_site *site)
{
    const uint64_t *words = (const uint64_t *)site->sp;
    if (entry->site.return_address != site->return_address || entry->site.sp != site->sp ||
        (entry->site.bp && entry->site.bp != site->bp))
        return false;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < entry->check_count; i++) {
        if (words[entry->checks[i] >> FRAME_ADDRESS_BITS] != frame_address(entry->checks[i]))
            return false;
    }
    for (int i = 0; i < MAX_MODULES && entry->unloadable_modules[i]; i++) {
        if (!module_is_loaded(module_by_id(entry->unloadable_modules[i]), MODULE_IN_USE))
            return false;
    }
    return true;
}

static void put_first(uint16_t *ways, int from_way, uint16_t start)
{
    for (int way = from_way; way > 0; way--)
        ways[way] = ways[way - 1];
    ways[0] = start;
}

uint32_t stack_memo_find(struct stack_memo *memo, const struct call_site *site, uint32_t generation)
{
    if (unlikely(memo->generation != generation)) {
        stack_memo_clear(memo);
        memo->generation = generation;
    }
    uint16_t *ways = set_of(memo, site);
    for (int way = 0; way < WAYS && ways[way]; way++) {
        const struct entry *entry = (const struct entry *)&memo->words[ways[way]];
        if (matches(entry, site)) {
            put_first(ways, way, ways[way]);
            return entry->id;
        }
    }
    return WIRE_STACK_NONE;
}

/* Gives the word, or 0 if it cannot be checked. */
static uint64_t add_check(struct entry *entry, uintptr_t address, struct address_range stack)
{
    size_t offset_words = (address - entry->site.sp) / WORD_BYTES;
    if (offset_words >= MAX_OFFSET_WORDS || (address - entry->site.sp) % WORD_BYTES ||
        address + WORD_BYTES > stack.end || entry->check_count == MAX_CHECKS)
        return 0;
    uint64_t word = *(const uint64_t *)address;
    entry->checks[entry->check_count++] = offset_words << FRAME_ADDRESS_BITS | word;
    return word == frame_address(word) ? word : 0;
}

static bool add_module(struct entry *entry, uint32_t id)
{
    for (int i = 0; i < MAX_MODULES; i++) {
        if (!entry->unloadable_modules[i] || entry->unloadable_modules[i] == id) {
            entry->unloadable_modules[i] = (uint16_t)id;
            return true;
        }
    }
    return false;
}

/* Takes the walk's steps again. Most functions use bp for data, so it is checked only where a
 * frame is found by it. */
static bool retrace(struct entry *entry, const struct call_site *site, struct address_range stack,
                    const struct trace *trace)
{
    uintptr_t return_address = site->return_address;
    uintptr_t sp = site->sp;
    uintptr_t saved_bp_address = 0;
    for (uint32_t depth = 0; return_address && depth < trace->depth;) {
        struct rule rule = {0};
        uint64_t frame = cache_find(cache_current(), return_address - 1, &rule);
        if (!frame || (!(rule.flags & RULE_IN_SHIM) && frame != trace->frames[depth++]) ||
            ((rule.flags & RULE_UNLOADABLE) && !add_module(entry, frame_module_id(frame))))
            return false;
        if (rule.form != RULE_FROM_SP && rule.form != RULE_FROM_BP)
            return rule.form == RULE_OUTERMOST;
        if (rule.form == RULE_FROM_BP &&
            !(sp = saved_bp_address ? add_check(entry, saved_bp_address, stack)
                                    : (entry->site.bp = site->bp)))
            return false;
        sp += (uintptr_t)(intptr_t)rule.frame_offset;
        if (rule.saved_bp_offset)
            saved_bp_address = sp + (uintptr_t)(intptr_t)rule.saved_bp_offset;
        return_address = add_check(entry, sp - WORD_BYTES, stack);
    }
    return false;
}

void stack_memo_store(struct stack_memo *memo, const struct call_site *site,
                      struct address_range stack, const struct trace *trace, uint32_t id)
{
    enum { HEAD_WORDS = sizeof(struct entry) / WORD_BYTES };
    if (id <= WIRE_STACK_CUT || trace->cut || !range_holds(stack, site->sp))
        return;
    if (memo->used_words + HEAD_WORDS + MAX_CHECKS >= WORDS)
        stack_memo_clear(memo);
    size_t start = memo->used_words + 1;
    struct entry *entry = (struct entry *)&memo->words[start];
    *entry = (struct entry){.site = {site->return_address, site->sp, 0}, .id = id};
    if (!retrace(entry, site, stack, trace))
        return;
    memo->used_words += HEAD_WORDS + entry->check_count;
    put_first(set_of(memo, site), WAYS - 1, (uint16_t)start);
}
