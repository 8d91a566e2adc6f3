#include "unwind/walk.h"

#include "unwind/cache.h"
#include "unwind/code.h"
#include "unwind/module.h"
#include "unwind/step.h"

/* Bounds the time spent on one sample. */
enum { MAX_STEPS = 2 * WIRE_STACK_MAX_FRAMES };

uintptr_t walk_fiber_end;
uintptr_t walk_entry_sp;

void walk_set_ends(uintptr_t fiber_return_address, uintptr_t first_sp)
{
    walk_fiber_end = fiber_return_address;
    walk_entry_sp = first_sp;
}

/* A step that went wrong leaves an address that is not code. */
static void drop_wild_frame(struct trace *trace)
{
    uint64_t outermost = trace->depth > 1 ? trace->frames[trace->depth - 1] : 0;
    if (outermost && !frame_module_id(outermost) && !code_follows_call(outermost + 1))
        trace->depth--;
}

void walk_stack(struct walk *walk)
{
    struct walker walker = {.walk = walk};
    struct cache cache = cache_current();
    enum outcome outcome = STEPPED;
    uint32_t depth = 0;
    uint32_t loaded_module_id = 0;
    trail_begin(&walk->trail);
    walker_move_to_registers(&walker, !walk->pc_is_return_address);

    /* The loop works on a copy of the position, which the compiler can keep in registers. */
    struct position at = walker.at;
    for (int steps = 0; outcome == STEPPED && steps < MAX_STEPS; steps++) {
        if (trail_is_met(&walk->trail, &at) && depth + TRAIL_STEPS <= WIRE_STACK_MAX_FRAMES) {
            walker.at = at;
            depth += trail_follow(&walk->trail, &walker.at, &walk->stack,
                                  &walk->trace.frames[depth], &walk->trace.sps[depth]);
            at = walker.at;
        }
        struct rule rule = {0};
        uint64_t frame = cache_find(cache, at.address, &rule);
        if (unlikely(frame && (rule.flags & RULE_UNLOADABLE) &&
                     frame_module_id(frame) != loaded_module_id)) {
            if (module_is_loaded(module_by_id(frame_module_id(frame)), walker_access(&walker)))
                loaded_module_id = frame_module_id(frame);
            else
                frame = 0;
        }
        if (unlikely(!frame)) {
            walker.at = at;
            if (at.address != frame_address(at.address) || !step_find_rule(&walker))
                break;
            frame = walker.frame;
            rule = walker.rule;
        }

        if (unlikely(rule.flags & RULE_IN_SHIM)) {
            depth = walk->hide_shim_callees ? 0 : depth;
            /* The caller would otherwise be blamed for what profiling it costs. */
            if (!depth && walk->caller == UNWIND_IN_HANDLER) {
                walk->trace.sps[depth] = at.sp;
                walk->trace.frames[depth++] = frame_make(0, WIRE_ADDRESS_OF_SHIM);
            }
        } else if (likely(depth < WIRE_STACK_MAX_FRAMES)) {
            walk->trace.sps[depth] = at.sp;
            walk->trace.frames[depth++] = frame;
        } else {
            break;
        }

        if (likely(rule.form == RULE_FROM_SP || (rule.form == RULE_FROM_BP && at.knows_bp))) {
            trail_add(&walk->trail, (struct trail_step){frame, rule, at.sp});
            outcome = step_by_offsets(&at, &walk->stack, rule);
        } else {
            walker.at = at;
            walker.frame = frame;
            walker.rule = rule;
            outcome = step_slowly(&walker);
            at = walker.at;
        }
    }
    trail_end(&walk->trail);
    walk->trace.depth = depth;
    walk->trace.cut = outcome != ENDED;
    if (walk->trace.cut)
        drop_wild_frame(&walk->trace);
}
