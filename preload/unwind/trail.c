#include "unwind/trail.h"

#include "unwind/frame.h"

uint32_t trail_follow(struct trail *trail, struct position *at, const struct stack_reader *stack,
                      uint64_t *frames, uintptr_t *sps)
{
    const struct stack_reader reader = *stack;
    const struct trail_step *old = trail->old;
    const struct trail_step *end = old + (trail->fresh_end - trail->fresh);
    uint64_t bp = at->knows_bp ? at->bp : 0;
    for (; old < end; old++) {
        uintptr_t next_sp = old[1].sp;
        uintptr_t base = old->rule.form == RULE_FROM_SP ? old->sp : bp;
        uint64_t word;
        if (base + old->rule.frame_offset != next_sp ||
            !stack_reader_try(&reader, next_sp - WORD_BYTES, &word) ||
            word - 1 != frame_address(old[1].frame) ||
            (old->rule.saved_bp_offset &&
             !stack_reader_try(&reader, next_sp + old->rule.saved_bp_offset, &bp)))
            break;
        *frames++ = old->frame;
        *sps++ = old->sp;
    }
    uint32_t count = (uint32_t)(old - trail->old);
    if (count)
        *at = (struct position){frame_address(old->frame), old->sp, bp, at->knows_bp || bp, false};
    memcpy(trail->fresh, trail->old, count * sizeof *old);
    trail->fresh += count;
    trail->old = old;
    return count;
}
