#include "python/stack.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/drops.h"
#include "base/hash.h"
#include "base/peek.h"
#include "python/functions.h"
#include "python/state.h"
#include "unwind/frame.h"
#include "unwind/module.h"

enum {
    CACHE_BITS = 9,
    MEMO_BITS = 10,
    MAX_ENTRIES = 256,
    MAX_STEPS = 2 * WIRE_STACK_MAX_FRAMES,
    /* For this long, the same code address with the same globals is taken for the same code. */
    TRUSTED_US = 100 * US_PER_MS,
    /* A copy takes a microsecond or two, and a sample must be over long before the next. */
    PERIOD_US_PER_COPY = 6,
    MOST_COPIES = 512,
    FIRST_C_OWNER = 3,      /* From here up, a frame only marks an entry. */
    CHUNK_BYTES = 16 << 10, /* The least that one has. */
    TAG_MASK = 3,
    INSTRUCTION_BYTES = 2
};

struct known_code {
    uintptr_t code;
    uintptr_t globals;
    uint64_t until_us;
    uint32_t function;
    bool is_internal;
};

/* The frames of one entry into the interpreter. */
struct entry {
    uintptr_t anchor;
    uint32_t end; /* Of its frames, which start where the last entry's end. */
};

struct python_stack {
    uint64_t hash;
    uint32_t depth;
    uint32_t entry_count;
    struct address_range tried_chunk;
    struct python_reader reader;
    struct entry entries[MAX_ENTRIES];
    uint64_t frames[WIRE_STACK_MAX_FRAMES];
    uint64_t woven[WIRE_STACK_MAX_FRAMES];
    struct python_draft draft;
    struct known_code cache[1 << CACHE_BITS];
    struct {
        uint64_t key;
        uint32_t id;
    } memo[1 << MEMO_BITS];
};

static _Atomic unsigned max_copies = MOST_COPIES;

void python_stack_set_period(uint64_t period_us)
{
    uint64_t copies = period_us ? period_us / PERIOD_US_PER_COPY : MOST_COPIES;
    atomic_store(&max_copies, (unsigned)LESSER(copies, MOST_COPIES));
}

static PROF_NOINLINE void learn_code(struct python_stack *stack, struct known_code *known,
                                     uint64_t now_us)
{
    known->function = python_functions_identify(known->code, &stack->draft, now_us);
    const struct python_function *function = python_functions_get(known->function);
    known->until_us = now_us + (function && !function->is_fleeting ? TRUSTED_US : 0);
    known->is_internal = function && function->is_internal;
}

/* False if it is not a frame. */
static bool add_frame(struct python_stack *stack, const uint8_t *frame, uint64_t now_us)
{
    uintptr_t code = python_word(frame, FRAME_CODE) & ~(uintptr_t)TAG_MASK;
    uintptr_t globals = python_word(frame, FRAME_GLOBALS);
    struct known_code *known = &stack->cache[hash_index(code, CACHE_BITS)];
    if (unlikely(known->code != code || known->globals != globals || now_us > known->until_us)) {
        *known = (struct known_code){.code = code, .globals = globals};
        learn_code(stack, known, now_us);
    }
    if (!known->function || known->is_internal)
        return known->function;
    /* A frame that has not begun points just before its code. */
    uint64_t instruction =
        (python_word(frame, FRAME_INSTRUCTION) - code - python.offsets[CODE_INSTRUCTIONS]) /
        INSTRUCTION_BYTES;
    instruction = instruction >> PYTHON_INSTRUCTION_BITS ? 0 : instruction;
    uint64_t found = frame_make(PYTHON_MODULE_ID,
                                (uint64_t)known->function << PYTHON_INSTRUCTION_BITS | instruction);
    stack->frames[stack->depth++] = found;
    stack->hash = hash_mix(stack->hash, found);
    return true;
}

static void end_entry(struct python_stack *stack, uintptr_t anchor)
{
    stack->entries[stack->entry_count++] = (struct entry){anchor, stack->depth};
    stack->hash = hash_mix(stack->hash, anchor);
}

/* False if some frame made no sense, as when the interpreter is half way through a call. */
static bool follow(struct python_stack *stack, struct python_top top)
{
    uint64_t now_us = clock_coarse_us();
    bool is_whole = true;
    for (int step = 0; top.frame && step < MAX_STEPS && stack->depth < WIRE_STACK_MAX_FRAMES &&
                       stack->entry_count < MAX_ENTRIES - 1;
         step++) {
        const uint8_t *frame = python_reader_view(&stack->reader, top.frame, PYTHON_FRAME_BYTES);
        if (!frame && stack->reader.copies_left)
            return false;
        if (!frame)
            break;
        uintptr_t previous = python_word(frame, FRAME_PREVIOUS);
        if (frame[python.offsets[FRAME_OWNER]] >= FIRST_C_OWNER)
            end_entry(stack, top.frame);
        else
            is_whole &= add_frame(stack, frame, now_us);
        if (python.offsets[FRAME_IS_ENTRY] && frame[python.offsets[FRAME_IS_ENTRY]]) {
            end_entry(stack, top.call);
            top.call = python_reader_word(&stack->reader, top.call, CALL_PREVIOUS);
        }
        top.frame = previous;
    }
    /* Too deep. No native frame holds this anchor, so the stack is cut here. */
    if (top.frame)
        end_entry(stack, 0);
    return is_whole;
}

/* Frames lie in chunks. The main thread's state is static, and only that thread frees its chunks,
 * so the one that it points to stays mapped during its own hook. A new one is still tried first. */
static void trust_chunk(struct python_stack *stack, uintptr_t chunk)
{
    if (unlikely(chunk != stack->tried_chunk.start)) {
        bool is_there = chunk % PAGE_BYTES == 0 && peek(stack->reader.window, chunk, CHUNK_BYTES);
        stack->tried_chunk = (struct address_range){chunk, is_there ? chunk + CHUNK_BYTES : chunk};
        stack->reader.copied = (struct address_range){0};
    }
    stack->reader.trusted[TRUST_CHUNK] = stack->tried_chunk;
}

struct python_stack *python_stack_read(struct python_stack **own, struct python_thread *thread,
                                       uintptr_t pointer, struct address_range own_stack,
                                       bool is_in_hook)
{
    if (!*own && !(*own = arena_allocate(sizeof **own)))
        return NULL;
    struct python_stack *stack = *own;
    struct python_reader *reader = &stack->reader;
    reader->copied = reader->trusted[TRUST_CHUNK] = (struct address_range){0};
    reader->trusted[TRUST_C_STACK] = own_stack;
    reader->run_length = 0;
    reader->copies_left = UINT32_MAX;
    reader->trusted[TRUST_RUNTIME] = python.symbols.runtime;
    struct python_top top = python_state_top(reader, thread, pointer);
    if (!top.frame)
        return NULL;
    if (is_in_hook && range_holds(python.symbols.runtime, top.state))
        trust_chunk(stack, python_reader_word(reader, top.state, STATE_CHUNK));
    reader->copies_left = atomic_load_explicit(&max_copies, memory_order_relaxed);
    stack->hash = stack->depth = stack->entry_count = 0;
    if (!follow(stack, top))
        drops_add(WIRE_DROP_SCRIPT_FRAMES, 1);
    return stack->depth ? stack : NULL;
}

static void add_woven(struct python_stack *stack, uint32_t *depth, const uint64_t *frames,
                      uint32_t count)
{
    count = LESSER(count, WIRE_STACK_MAX_FRAMES - *depth);
    memcpy(&stack->woven[*depth], frames, count * sizeof *frames);
    *depth += count;
}

/* The frame from `first` outwards that holds the anchor; or the depth, if none does. */
static uint32_t holder_of(const struct trace *trace, uint32_t first, uintptr_t anchor)
{
    for (uint32_t i = first; i + 1 < trace->depth; i++) {
        if (trace->sps[i] <= anchor && anchor < trace->sps[i + 1])
            return i;
    }
    return trace->depth;
}

/* A greenlet shares its thread's stack, so what lies beyond its entry is left over from others.
 * That entry is the extension's first frame outside the outermost Python frame. */
static void end_at_greenlet(struct trace *trace, uint32_t first)
{
    for (uint32_t i = first; i < trace->depth; i++) {
        const struct module *module = module_by_id(frame_module_id(trace->frames[i]));
        if (module && module->is_greenlet) {
            trace->depth = i + 1;
            trace->cut = false;
        }
    }
}

void python_stack_weave(struct python_stack *stack, struct trace *trace)
{
    uint32_t depth = 0;
    uint32_t native = 0;
    uint32_t script = 0;
    bool is_too_deep = false;
    bool is_outermost_held = false;
    for (const struct entry *entry = stack->entries; entry < stack->entries + stack->entry_count;
         script = entry++->end) {
        uint32_t holder = holder_of(trace, native, entry->anchor);
        if (entry->end > script)
            is_outermost_held = holder < trace->depth;
        if ((is_too_deep = !entry->anchor)) {
            holder = native;
            while (holder < trace->depth &&
                   !range_holds(python.symbols.module, frame_address(trace->frames[holder])))
                holder++;
        } else if (holder == trace->depth && !trace->cut) {
            continue;
        }
        add_woven(stack, &depth, &trace->frames[native], holder - native);
        add_woven(stack, &depth, &stack->frames[script], entry->end - script);
        native = holder + (holder < trace->depth && entry->end > script);
    }
    if (!is_too_deep && is_outermost_held)
        end_at_greenlet(trace, native);
    if (!is_too_deep)
        add_woven(stack, &depth, &trace->frames[native], trace->depth - native);
    memcpy(trace->frames, stack->woven, depth * sizeof *trace->frames);
    trace->depth = depth;
    trace->cut |= is_too_deep || depth == WIRE_STACK_MAX_FRAMES;
}

uint32_t *python_stack_memo(struct python_stack *stack, uint32_t native_stack, uint32_t generation)
{
    uint64_t key = hash_mix(stack->hash, (uint64_t)generation << 32 | native_stack);
    size_t index = hash_index(key, MEMO_BITS);
    if (stack->memo[index].key != key) {
        stack->memo[index].key = key;
        stack->memo[index].id = 0;
    }
    return &stack->memo[index].id;
}
