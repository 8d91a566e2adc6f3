#include "sample/heap_stack.h"

#include "base/drops.h"
#include "sample/heap.h"
#include "sample/stack_memo.h"
#include "unwind/frame.h"

struct stacks heap_stacks;
static _Atomic bool is_paused;

void heap_stack_set_paused(bool paused)
{
    atomic_store(&is_paused, paused);
}

const struct trace *heap_stack_trace(struct thread *thread, const struct call_site *site)
{
    struct walk *walk = &thread->heap_walk;
    walk->registers.known = 0;
    registers_set(&walk->registers, REGISTER_PC, site->return_address);
    registers_set(&walk->registers, REGISTER_SP, site->sp);
    registers_set(&walk->registers, REGISTER_BP, site->bp);
    thread_aim_walk(thread, walk);
    walk_stack(walk);
    return &walk->trace;
}

static uint32_t intern(const struct trace *trace)
{
    uint32_t stack = stacks_intern(&heap_stacks, trace->frames, trace->depth, trace->cut);
    if (stack == WIRE_STACK_CUT && trace->depth)
        drops_add(WIRE_DROP_STACK_TABLE_FULL, 1);
    return stack;
}

static PROF_NOINLINE uint32_t walk_and_intern(struct thread *thread, const struct call_site *site)
{
    const struct trace *trace = heap_stack_trace(thread, site);
    uint32_t stack = intern(trace);
    if (heap_mode() == WIRE_HEAP_EXACT &&
        (thread->stack_memo || (thread->stack_memo = stack_memo_new())))
        stack_memo_store(thread->stack_memo, site, thread->stack, trace, stack);
    return stack;
}

PROF_INLINE uint32_t native_stack(struct thread *thread, const struct call_site *site)
{
    uint32_t stack = thread->stack_memo ? stack_memo_find(thread->stack_memo, site,
                                                          stacks_generation(&heap_stacks))
                                        : WIRE_STACK_NONE;
    return stack != WIRE_STACK_NONE ? stack : walk_and_intern(thread, site);
}

static PROF_NOINLINE uint32_t mixed_stack(struct thread *thread, const struct call_site *site)
{
    struct python_stack *script = thread_read_python(thread, site->sp, true);
    if (!script)
        return native_stack(thread, site);
    uint32_t unremembered = 0;
    uint32_t generation = stacks_generation(&heap_stacks);
    uint32_t *stack = heap_mode() == WIRE_HEAP_EXACT
                          ? python_stack_memo(script, native_stack(thread, site), generation)
                          : &unremembered;
    if (*stack <= WIRE_STACK_CUT) {
        heap_stack_trace(thread, site);
        python_stack_weave(script, &thread->heap_walk.trace);
        *stack = intern(&thread->heap_walk.trace);
    }
    return *stack;
}

uint32_t heap_stack_id(struct thread *thread, const struct call_site *site)
{
    uint32_t stack =
        unlikely(python.is_known) ? mixed_stack(thread, site) : native_stack(thread, site);
    if (unlikely(atomic_load_explicit(&is_paused, memory_order_relaxed)))
        return stacks_extend(&heap_stacks, stack, frame_make(LABEL_MODULE_ID, LABEL_PAUSED));
    return labels_are_set(&thread->labels)
               ? labels_add_to_stack(&thread->labels, &heap_stacks, stack)
               : stack;
}
