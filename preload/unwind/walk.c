#include "unwind/walk.h"

#include "unwind/cache.h"
#include "unwind/code.h"
#include "unwind/derive.h"
#include "unwind/go.h"
#include "unwind/module.h"

/* Bounds the time spent on one sample. */
enum { MAX_STEPS = 2 * WIRE_STACK_MAX_FRAMES, MAX_LIBUNWIND_STEPS = 48 };

enum outcome { STEPPED, ENDED, FAILED };

struct walker {
    struct walk *walk;
    struct position at;
    uint64_t frame;
    struct rule rule;
    bool followed_bp; /* The last step had no table. */
    bool succeeded;   /* Of work done under the lock. */
    uintptr_t function;
    /* walk->registers belong to this frame, which is the last whose registers were all tracked. */
    struct position anchor;
    unsigned libunwind_steps;
};

static uintptr_t fiber_end;
static uintptr_t entry_sp;

void walk_set_ends(uintptr_t fiber_return_address, uintptr_t first_sp)
{
    fiber_end = fiber_return_address;
    entry_sp = first_sp;
}

static enum module_access access_of(const struct walker *walker)
{
    return walker->walk->caller == UNWIND_IN_HELPER ? MODULE_MAY_VANISH : MODULE_IN_USE;
}

static bool run_locked(struct walker *walker, void (*work)(void *))
{
    walker->succeeded = false;
    return unwind_lock_run(walker->walk->caller, work, walker) && walker->succeeded;
}

static void move_to_registers(struct walker *walker, bool interrupted)
{
    const struct registers *registers = &walker->walk->registers;
    walker->at = (struct position){.address = registers->value[REGISTER_PC] - !interrupted,
                                   .sp = registers->value[REGISTER_SP],
                                   .bp = registers->value[REGISTER_BP],
                                   .knows_bp = registers_know(registers, REGISTER_BP),
                                   .interrupted = interrupted};
    walker->anchor = walker->at;
}

static void derive_and_store(void *argument)
{
    struct walker *walker = argument;
    const struct module *module = module_at(walker->at.address, access_of(walker));
    walker->succeeded = true;
    if (!module)
        return;
    struct rule rule = derive_rule(module, module->permanent ? MODULE_IN_USE : access_of(walker),
                                   walker->at.address, &walker->function);
    rule.flags = (module->permanent ? 0 : RULE_UNLOADABLE) | (module->is_shim ? RULE_IN_SHIM : 0) |
                 (walker->at.interrupted ? RULE_INTERRUPTED : 0);
    walker->frame = frame_make(module->id, walker->at.address);
    walker->rule = rule;
    /* A module that vanished part way would leave a wrong rule for its next load. */
    if (module_is_loaded(module, access_of(walker)))
        cache_store(walker->frame, rule);
}

/* Code outside every module is generated code, which has no tables. */
static PROF_NOINLINE bool find_rule_slowly(struct walker *walker)
{
    walker->frame = walker->at.address;
    walker->rule = (struct rule){.form = RULE_NO_TABLE};
    return !module_covers(walker->at.address) || run_locked(walker, derive_and_store);
}

static void step_from_anchor(void *argument)
{
    struct walker *walker = argument;
    struct walk *walk = walker->walk;
    struct position wanted = walker->at;
    for (bool last = false; !last; move_to_registers(walker, false)) {
        struct position from = walker->anchor;
        const struct module *module = module_at(from.address, access_of(walker));
        last = from.sp == wanted.sp && from.address == wanted.address;
        if (last && wanted.knows_bp)
            registers_set(&walk->registers, REGISTER_BP, wanted.bp);
        if (!module || ++walker->libunwind_steps > MAX_LIBUNWIND_STEPS ||
            !derive_step(module, access_of(walker), from.address, &walk->registers, &walk->stack))
            return;
    }
    walker->succeeded = true;
}

/* Most irregular rules need only sp and bp. The others need registers that the quick steps do not
 * track, so libunwind retraces those steps. */
static enum outcome step_irregular(struct walker *walker)
{
    struct registers *registers = &walker->walk->registers;
    struct position here = walker->at;
    if (run_locked(walker, step_from_anchor))
        return STEPPED;
    walker->at = here;
    walker->anchor = here;
    walker->libunwind_steps = LESSER(walker->libunwind_steps, MAX_LIBUNWIND_STEPS - 1);
    registers->known = 0;
    registers_set(registers, REGISTER_SP, here.sp);
    return run_locked(walker, step_from_anchor) ? STEPPED : FAILED;
}

PROF_INLINE enum outcome return_from(struct position *at, struct stack_reader *stack,
                                     uintptr_t frame_address, uintptr_t saved_bp_address)
{
    uint64_t return_address;
    if (unlikely(frame_address <= at->sp ||
                 !stack_reader_load(stack, frame_address - WORD_BYTES, &return_address)))
        return FAILED;
    if (saved_bp_address) {
        uint64_t bp = 0;
        at->knows_bp = stack_reader_load(stack, saved_bp_address, &bp);
        at->bp = bp;
    }
    at->address = return_address - 1;
    at->sp = frame_address;
    at->interrupted = false;
    return unlikely(!return_address || return_address == fiber_end) ? ENDED : STEPPED;
}

static bool is_in_go(const struct walker *walker)
{
    uint32_t module_id = frame_module_id(walker->frame);
    return module_id && module_by_id(module_id)->is_go;
}

/* Where the return address is, if the interrupted code has no frame just now; or 0. Stubs, short
 * assembly routines and the handlers of V8's bytecodes never have one, and following bp would pass
 * over their caller, which may be generated code. */
static uintptr_t find_frameless_return(struct walker *walker)
{
    int offset = code_frameless_offset(walker->at.address);
    if (offset < 0 && !frame_module_id(walker->frame))
        return 0;
    uintptr_t slot = walker->at.sp + (offset < 0 ? 0 : (uintptr_t)offset);
    uint64_t word;
    if (!stack_reader_load(&walker->walk->stack, slot, &word) || !code_follows_call(word))
        return 0;
    return offset >= 0 || !is_in_go(walker) || go_may_return_to(&walker->at, word) ? slot : 0;
}

static enum outcome follow_bp(struct walker *walker)
{
    struct position *at = &walker->at;
    if (!at->knows_bp || at->bp % WORD_BYTES || at->bp < at->sp)
        return at->knows_bp && !at->bp && walker->followed_bp ? ENDED : FAILED;
    walker->followed_bp = true;
    return return_from(at, &walker->walk->stack, at->bp + 2 * (uintptr_t)WORD_BYTES, at->bp);
}

static enum outcome step_in_go(struct walker *walker)
{
    struct position *at = &walker->at;
    enum go_sequel sequel = at->interrupted ? GO_OTHER_SEQUEL : go_read_sequel(at->address + 1);
    if (sequel == GO_NO_SEQUEL)
        return ENDED;
    uintptr_t slot = at->knows_bp ? 0 : go_find_return(at, &walker->walk->stack);
    if (slot)
        return return_from(at, &walker->walk->stack, slot + WORD_BYTES,
                           slot > at->sp ? slot - WORD_BYTES : 0);
    if (sequel == GO_MAY_SWITCH && at->knows_bp && at->bp && at->bp < at->sp)
        at->sp = at->bp;
    return follow_bp(walker);
}

static enum outcome step_without_table(struct walker *walker)
{
    struct position *at = &walker->at;
    struct stack_reader *stack = &walker->walk->stack;
    /* The loader calls constructors from the first sp, rounded down. */
    if (entry_sp - at->sp < 2 * (uintptr_t)WORD_BYTES)
        return ENDED;
    uintptr_t slot = at->interrupted ? find_frameless_return(walker) : 0;
    if (slot)
        return return_from(at, stack, slot + WORD_BYTES, 0);
    return is_in_go(walker) ? step_in_go(walker) : follow_bp(walker);
}

/* The kernel does not tell a blocked thread's bp. */
static bool recover_bp(struct walker *walker)
{
    if (!run_locked(walker, derive_and_store) || !walker->function)
        return false;
    walker->at.bp = code_find_frame_pointer(walker->function, walker->at.sp, &walker->walk->stack);
    walker->at.knows_bp = walker->at.bp != 0;
    return walker->at.knows_bp;
}

PROF_INLINE enum outcome step_by_offsets(struct position *at, struct stack_reader *stack,
                                         struct rule rule)
{
    uintptr_t frame_address = (rule.form == RULE_FROM_SP ? at->sp : at->bp) + rule.frame_offset;
    return return_from(at, stack, frame_address,
                       rule.saved_bp_offset ? frame_address + rule.saved_bp_offset : 0);
}

static PROF_NOINLINE enum outcome step_slowly(struct walker *walker)
{
    struct position *at = &walker->at;
    struct stack_reader *stack = &walker->walk->stack;
    uint64_t frame_address;
    switch (walker->rule.form) {
    case RULE_FROM_BP:
        return recover_bp(walker) ? step_by_offsets(at, stack, walker->rule) : FAILED;
    case RULE_REALIGNED:
        if (!at->knows_bp ||
            !stack_reader_load(stack, at->bp + walker->rule.frame_offset, &frame_address))
            return FAILED;
        return return_from(at, stack, frame_address, at->bp);
    case RULE_SIGNAL:
        if (!registers_from_signal_frame(&walker->walk->registers, stack, at->sp))
            return FAILED;
        move_to_registers(walker, true);
        return STEPPED;
    case RULE_IRREGULAR:
        return step_irregular(walker);
    case RULE_NO_TABLE:
        return step_without_table(walker);
    default:
        return ENDED;
    }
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
    move_to_registers(&walker, !walk->pc_is_return_address);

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
            if (module_is_loaded(module_by_id(frame_module_id(frame)), access_of(&walker)))
                loaded_module_id = frame_module_id(frame);
            else
                frame = 0;
        }
        if (unlikely(!frame)) {
            walker.at = at;
            if (at.address != frame_address(at.address) || !find_rule_slowly(&walker))
                break;
            frame = walker.frame;
            rule = walker.rule;
        }

        if (unlikely(rule.flags & RULE_IN_SHIM)) {
            depth = walk->hide_shim_callees ? 0 : depth;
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
