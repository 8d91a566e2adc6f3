/* To learn a rule, libunwind takes one step on symbols in place of values: each register, and each
 * word loaded through one, is a tag that survives addition. The results spell out the rule. */
#include "unwind/derive.h"

#include <libunwind.h>

#include "base/peek.h"
#include "unwind/debug_frame.h"

#define NAME_OF(function) QUOTED(function)
#define QUOTED(text) #text

#define SYMBOL_MARK (UINT64_C(0x7f) << 56)
#define SYMBOL_MARK_MASK (UINT64_C(0xff) << 56)
#define SYMBOL_ZERO (UINT64_C(1) << 39) /* Leaves room for offsets of either sign. */

enum { SYMBOL_SOURCE_SHIFT = 40, MAX_LOADS = 24, NO_SOURCE = -1, COPY_BYTES = 256 };
enum { MOST_ADDED_RULES = 5 };

/* The head of .eh_frame_hdr, in the one encoding that linkers write. */
struct unwind_index {
    uint8_t version;
    uint8_t pointer_encoding;
    uint8_t count_encoding;
    uint8_t table_encoding;
    int32_t frames_offset;
    uint32_t count;
};

enum {
    ENCODING_SIZE_MASK = 0x07,
    ENCODING_4_BYTES = 0x03,
    ENCODING_SORTED_OFFSETS = 0x3b,
};

/* A register, or from REGISTER_COUNT up a load, plus an offset. */
struct term {
    int source;
    int64_t offset;
};

struct step {
    const struct module *module;
    enum module_access access;
    uintptr_t address;
    uintptr_t function;
    bool has_table;
    /* With these two the step is on real values; without, on symbols. */
    const struct registers *registers;
    struct stack_reader *stack;
    uint64_t loaded_from[MAX_LOADS];
    int loads;
    struct address_range copied;
    uint8_t copy[COPY_BYTES];
};

static struct {
    unw_addr_space_t space;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_register;
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);
} libunwind;

static uint64_t symbol_for(int source)
{
    return SYMBOL_MARK | (uint64_t)source << SYMBOL_SOURCE_SHIFT | SYMBOL_ZERO;
}

static struct term term_of(uint64_t value)
{
    if ((value & SYMBOL_MARK_MASK) != SYMBOL_MARK)
        return (struct term){.source = NO_SOURCE};
    int source = (int)((value & ~SYMBOL_MARK_MASK) >> SYMBOL_SOURCE_SHIFT);
    return (struct term){source, (int64_t)(value - symbol_for(source))};
}

/* Where a value was loaded from, or 0 if it is not just a load. */
static uint64_t origin_of(const struct step *step, uint64_t value)
{
    struct term term = term_of(value);
    int load = term.source - REGISTER_COUNT;
    return load >= 0 && load < step->loads && term.offset == 0 ? step->loaded_from[load] : 0;
}

/* libunwind asks for the same word once for each of its bytes, so copies are kept. */
static bool read_module_word(struct step *step, uintptr_t address, uint64_t *value)
{
    const void *source = (const void *)address;
    if (step->access == MODULE_MAY_VANISH ||
        !range_holds_all(step->module->unwind_segment, address, WORD_BYTES)) {
        if (!range_holds_all(step->copied, address, WORD_BYTES))
            step->copied = (struct address_range){
                address, address + peek_some(step->copy, address, sizeof step->copy)};
        if (!range_holds_all(step->copied, address, WORD_BYTES))
            return false;
        source = step->copy + (address - step->copied.start);
    }
    memcpy(value, source, sizeof *value);
    return true;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
    struct step *step = argument;
    bool read = false;
    (void)space;
    if (write)
        return -UNW_EINVAL;
    /* Nearly every call, and there is one for each byte of a table. */
    if (likely(step->access == MODULE_IN_USE &&
               range_holds_all(step->module->unwind_segment, address, WORD_BYTES))) {
        memcpy(value, (const void *)address, sizeof *value);
        return 0;
    }
    if (range_holds(step->module->range, address)) {
        read = read_module_word(step, address, value);
    } else if (step->module->debug_frame &&
               range_holds_all(step->module->debug_frame->copy, address, WORD_BYTES)) {
        memcpy(value, (const void *)address, sizeof *value);
        read = true;
    } else if (step->stack) {
        read = stack_reader_load(step->stack, address, value);
    } else if (term_of(address).source != NO_SOURCE && step->loads < MAX_LOADS) {
        step->loaded_from[step->loads] = address;
        *value = symbol_for(REGISTER_COUNT + step->loads++);
        read = true;
    }
    return read ? 0 : -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument)
{
    const struct step *step = argument;
    (void)space;
    if (write || number < 0 || number >= REGISTER_COUNT)
        return -UNW_EBADREG;
    if (number == REGISTER_PC)
        *value = step->address;
    else if (!step->registers)
        *value = symbol_for(number);
    else if (registers_know(step->registers, number))
        *value = step->registers->value[number];
    else
        return -UNW_EBADREG;
    return 0;
}

static bool describe_eh_frame(struct step *step, unw_dyn_info_t *table)
{
    uintptr_t start = step->module->unwind_index;
    uint64_t words[2];
    struct unwind_index index;
    if (!start || !read_module_word(step, start, &words[0]) ||
        !read_module_word(step, start + WORD_BYTES, &words[1]))
        return false;
    memcpy(&index, words, sizeof index);
    table->format = UNW_INFO_FORMAT_REMOTE_TABLE;
    table->u.rti = (unw_dyn_remote_table_info_t){
        .segbase = start, .table_len = index.count, .table_data = start + sizeof index};
    return (index.pointer_encoding & ENCODING_SIZE_MASK) == ENCODING_4_BYTES &&
           index.count_encoding == ENCODING_4_BYTES &&
           index.table_encoding == ENCODING_SORTED_OFFSETS;
}

static bool describe_debug_frame(struct step *step, unw_dyn_info_t *table)
{
    const struct debug_frame_row *row = debug_frame_find(step->module, step->address);
    if (!row)
        return false;
    table->format = UNW_INFO_FORMAT_IP_OFFSET;
    table->u.rti = (unw_dyn_remote_table_info_t){.segbase = step->module->debug_frame->copy.start,
                                                 .table_len = 1,
                                                 .table_data = (uintptr_t)row};
    return true;
}

/* Never -UNW_ENOINFO: on that, libunwind starts to guess, and follows wild addresses. */
static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
                         int need_unwind_info, void *argument)
{
    static bool (*const sources[])(struct step *, unw_dyn_info_t *) = {describe_eh_frame,
                                                                       describe_debug_frame};
    struct step *step = argument;
    /* After a step, libunwind may look up the caller too. */
    for (size_t i = 0; i < LENGTH_OF(sources) && address == step->address; i++) {
        unw_dyn_info_t table = {.start_ip = step->module->range.start,
                                .end_ip = step->module->range.end};
        if (sources[i](step, &table) &&
            libunwind.search_table(space, address, &table, info, need_unwind_info, step) >= 0) {
            step->has_table = true;
            step->function = info->start_ip;
            return 0;
        }
    }
    return -UNW_EINVAL;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
    (void)space;
    (void)info;
    (void)argument;
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space;
    (void)argument;
    *list = 0;
    return -UNW_ENOINFO;
}

bool derive_init(symbol_finder *find, void *library)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_function,
        .put_unwind_info = release_function,
        .get_dyn_info_list_addr = find_generated_code,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    __typeof__(unw_create_addr_space) *create = find(library, NAME_OF(unw_create_addr_space));
    __typeof__(unw_set_caching_policy) *set_caching =
        find(library, NAME_OF(unw_set_caching_policy));
    libunwind.init_remote = find(library, NAME_OF(unw_init_remote));
    libunwind.step = find(library, NAME_OF(unw_step));
    libunwind.get_register = find(library, NAME_OF(unw_get_reg));
    libunwind.search_table = find(library, NAME_OF(UNW_OBJ(dwarf_search_unwind_table)));
    if (!create || !set_caching || !libunwind.init_remote || !libunwind.step ||
        !libunwind.get_register || !libunwind.search_table)
        return false;
    libunwind.space = create(&accessors, 0);
    return libunwind.space && set_caching(libunwind.space, UNW_CACHE_NONE) == 0;
}

/* As unw_step: positive if there is a caller, 0 at the outermost frame. */
static int take_step(unw_cursor_t *cursor, struct step *step)
{
    if (!libunwind.space || libunwind.init_remote(cursor, libunwind.space, step) < 0)
        return -UNW_EINVAL;
    return libunwind.step(cursor);
}

static struct rule rule_from_symbols(const struct step *step, uint64_t sp, uint64_t pc, uint64_t bp)
{
    const struct rule irregular = {.form = RULE_IRREGULAR};
    uint64_t sp_origin = origin_of(step, sp);
    if (sp_origin == symbol_for(REGISTER_SP) + SIGNAL_FRAME_SP_OFFSET &&
        origin_of(step, pc) == symbol_for(REGISTER_SP) + SIGNAL_FRAME_PC_OFFSET)
        return (struct rule){.form = RULE_SIGNAL};

    struct term frame = term_of(sp_origin ? sp_origin : sp);
    struct rule rule = {.frame_offset = (int32_t)frame.offset};
    if (origin_of(step, pc) != sp - WORD_BYTES || rule.frame_offset != frame.offset)
        return irregular;
    if (sp_origin) {
        rule.form = RULE_REALIGNED;
        bool usual = frame.source == REGISTER_BP && origin_of(step, bp) == symbol_for(REGISTER_BP);
        return usual ? rule : irregular;
    }
    if (frame.source != REGISTER_SP && frame.source != REGISTER_BP)
        return irregular;
    rule.form = frame.source == REGISTER_SP ? RULE_FROM_SP : RULE_FROM_BP;
    if (bp == symbol_for(REGISTER_BP))
        return rule;
    int64_t saved_bp_offset = (int64_t)(origin_of(step, bp) - sp);
    rule.saved_bp_offset = (int16_t)saved_bp_offset;
    return saved_bp_offset && rule.saved_bp_offset == saved_bp_offset ? rule : irregular;
}

struct rule derive_rule(const struct module *module, enum module_access access, uintptr_t address,
                        uintptr_t *function)
{
    struct step step = {.module = module, .access = access, .address = address};
    unw_cursor_t cursor;
    unw_word_t sp;
    unw_word_t pc;
    unw_word_t bp;
    int result = take_step(&cursor, &step);
    *function = step.function;
    if (!step.has_table)
        return (struct rule){.form = RULE_NO_TABLE};
    if (result == 0)
        return (struct rule){.form = RULE_OUTERMOST};
    if (result < 0 || libunwind.get_register(&cursor, REGISTER_SP, &sp) < 0 ||
        libunwind.get_register(&cursor, REGISTER_PC, &pc) < 0 ||
        libunwind.get_register(&cursor, REGISTER_BP, &bp) < 0)
        return (struct rule){.form = RULE_IRREGULAR};
    return rule_from_symbols(&step, sp, pc, bp);
}

bool derive_step(const struct module *module, enum module_access access, uintptr_t address,
                 struct registers *registers, struct stack_reader *stack)
{
    struct step step = {.module = module,
                        .access = access,
                        .address = address,
                        .registers = registers,
                        .stack = stack};
    struct registers caller = {0};
    unw_cursor_t cursor;
    if (take_step(&cursor, &step) <= 0)
        return false;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        unw_word_t value;
        if (libunwind.get_register(&cursor, number, &value) == 0)
            registers_set(&caller, number, value);
    }
    *registers = caller;
    return registers_know(&caller, REGISTER_SP) && registers_know(&caller, REGISTER_PC);
}

bool derive_has_few_rules(const struct module *module)
{
    struct step step = {.module = module, .access = MODULE_IN_USE};
    unw_dyn_info_t table;
    return !describe_eh_frame(&step, &table) || table.u.rti.table_len <= MOST_ADDED_RULES;
}
