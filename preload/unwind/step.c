#include "unwind/step.h"

#include "unwind/cache.h"
#include "unwind/code.h"
#include "unwind/derive.h"
#include "unwind/go.h"

/* Bounds the time spent on one sample. */
enum { MAX_LIBUNWIND_STEPS = 48 };

static bool run_locked(struct walker *walker, void (*work)(void *))
{
    walker->succeeded = false;
    return unwind_lock_run(walker->walk->caller, work, walker) && walker->succeeded;
}

static void derive_and_store(void *argument)
{
    struct walker *walker = argument;
    struct module *module = module_at(walker->at.address, walker_access(walker));
    walker->succeeded = true;
    if (!module)
        return;
    struct rule rule =
        derive_rule(module, module->permanent ? MODULE_IN_USE : walker_access(walker),
                    walker->at.address, &walker->function);
    if (rule.form == RULE_NO_TABLE && code_ends_fiber(walker->at.address + 1))
        rule.form = RULE_OUTERMOST;
    if (rule.form == RULE_NO_TABLE)
        module->lacks_rules = true;
    rule.flags = (module->permanent ? 0 : RULE_UNLOADABLE) | (module->is_shim ? RULE_IN_SHIM : 0) |
                 (walker->at.interrupted ? RULE_INTERRUPTED : 0);
    walker->frame = frame_make(module->id, walker->at.address);
    walker->rule = rule;
    /* A module that vanished part way would leave a wrong rule for its next load. */
    if (module_is_loaded(module, walker_access(walker)))
        cache_store(walker->frame, rule);
}

/* Code outside every module is generated code, which has no tables. */
bool step_find_rule(struct walker *walker)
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
    for (bool last = false; !last; walker_move_to_registers(walker, false)) {
        struct position from = walker->anchor;
        const struct module *module = module_at(from.address, walker_access(walker));
        last = from.sp == wanted.sp && from.address == wanted.address;
        if (last && wanted.knows_bp)
            registers_set(&walk->registers, REGISTER_BP, wanted.bp);
        if (!module || ++walker->libunwind_steps > MAX_LIBUNWIND_STEPS ||
            !derive_step(module, walker_access(walker), from.address, &walk->registers,
                         &walk->stack))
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

static bool is_in_go(const struct walker *walker)
{
    uint32_t module_id = frame_module_id(walker->frame);
    return module_id && module_by_id(module_id)->flags & WIRE_MODULE_GO;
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
    return step_by_return(at, &walker->walk->stack, at->bp + 2 * (uintptr_t)WORD_BYTES, at->bp);
}

static enum outcome step_in_go(struct walker *walker)
{
    struct position *at = &walker->at;
    enum go_sequel sequel = at->interrupted ? GO_OTHER_SEQUEL : go_read_sequel(at->address + 1);
    if (sequel == GO_NO_SEQUEL)
        return ENDED;
    uintptr_t slot = at->knows_bp ? 0 : go_find_return(at, &walker->walk->stack);
    if (slot)
        return step_by_return(at, &walker->walk->stack, slot + WORD_BYTES,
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
    if (walk_entry_sp - at->sp < 2 * (uintptr_t)WORD_BYTES)
        return ENDED;
    uintptr_t slot = at->interrupted ? find_frameless_return(walker) : 0;
    if (slot)
        return step_by_return(at, stack, slot + WORD_BYTES, 0);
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

enum outcome step_slowly(struct walker *walker)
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
        return step_by_return(at, stack, frame_address, at->bp);
    case RULE_SIGNAL:
        if (!registers_from_signal_frame(&walker->walk->registers, stack, at->sp))
            return FAILED;
        walker_move_to_registers(walker, true);
        return STEPPED;
    case RULE_IRREGULAR:
        return step_irregular(walker);
    case RULE_NO_TABLE:
        return step_without_table(walker);
    default:
        return ENDED;
    }
}
