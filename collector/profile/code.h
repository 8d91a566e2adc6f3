/* Where in the code: modules, the addresses in them, their functions, and stacks of addresses.
 * Everything is interned, and is known by its index. Index 0 of each array is a blank that stands
 * for none. Strings are clean text (base/text.h) unless marked raw, are never NULL, and live as
 * long as the profile; equal strings are the same pointer. */
#ifndef PROF_PROFILE_CODE_H
#define PROF_PROFILE_CODE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/map.h"
#include "base/names.h"

#define LABEL_TRUNCATED "[truncated]"
#define LABEL_UNSAMPLED "[unsampled]"
#define LABEL_PROFILER "[profiler]"
#define LABEL_UNKNOWN "[unknown]"

/* Starts a function's variant that says where it is. */
#define VARIANT_OF_PLACE " at "

enum { LOCATION_MAX_FRAMES = 128 };

/* The values are stored in recordings. */
enum module_symbols {
    MODULE_UNREAD = 0,
    MODULE_HAS_LINES = 1,
    MODULE_HAS_NAMES = 2, /* A full symbol table, and no debug information. */
    MODULE_STRIPPED = 3,  /* Only the exported names. */
    MODULE_MISSING = 4,   /* No readable ELF file has its path. */
    MODULE_REPLACED = 5   /* The file at its path is another build. */
};

/* Why a binary that was built with debug information gave less than all of it. The values are
 * stored in recordings. */
enum debug_obstacle {
    DEBUG_NO_OBSTACLE = 0,
    DEBUG_APART = 1,         /* It was moved to a debug file, which was not found. */
    DEBUG_ZSTD = 2,          /* libelf cannot unpack its sections. */
    DEBUG_LACKS_SHARED = 3,  /* The file that dwz split off was not found. */
    DEBUG_LACKS_OBJECTS = 4, /* With these two it has lines, and no inlined calls. */
    DEBUG_IN_PACKAGE = 5,
    DEBUG_OBSTACLES
};

#define MAP_MAX_MIB 256

/* Why a perf map did not name all of a process's generated code. */
enum map_trouble {
    MAP_FINE,
    MAP_MISSING,
    MAP_UNTRUSTED,
    MAP_OF_ANOTHER,
    MAP_TOO_LARGE,
    MAP_DAMAGED,
    MAP_EMPTY, /* It lists none of the code that ran. */
    MAP_TROUBLES
};

/* The maker of a module of generated code (profile/generated.h). All zeros for a binary. */
struct generator {
    int64_t start_unix_us;
    uint32_t process;
    uint32_t unnamed_count; /* Of its locations. */
    enum map_trouble trouble;
    bool is_asked_for; /* The shim had the runtime write its perf map. */
};

/* How far a runtime has compiled a function. The values are stored in recordings. */
enum tier {
    TIER_UNKNOWN = 0,
    TIER_INTERPRETED = 1,
    TIER_BASELINE = 2,
    TIER_MIDDLE = 3,
    TIER_OPTIMISED = 4,
    TIERS
};

/* One build of one binary, however many processes load it. */
struct module {
    const char *raw_path;
    const char *path;
    const char *name;     /* The path's last part. */
    const char *build_id; /* In hex; may be empty. */
    uint32_t flags;       /* enum wire_module_flag. */
    uint32_t process;     /* The first that loaded it, whose files its path is among. */
    uint32_t sender_uid;  /* That process's, until a trusted stream names it too. */
    enum module_symbols symbols;
    enum debug_obstacle obstacle;
    struct generator generator;
};

enum function_kind {
    FUNCTION_NAMED,
    FUNCTION_UNNAMED, /* "module+0x1230". */
    FUNCTION_LABEL,   /* Not code: "[wait: sleep]", "[truncated]". */
    FUNCTION_GROUP    /* A root that a query added: a process or a thread. */
};

enum language { LANGUAGE_NATIVE, LANGUAGE_PYTHON, LANGUAGE_JIT };

struct function {
    const char *name; /* Demangled. It ends in the variant only if `shows_variant`. */
    /* What tells it from others of its name in its file: "(int) const", "#1", " at line 12". Empty
     * or NULL if that is not known. */
    const char *variant;
    uint32_t next_variant; /* The next of those others, or 0. */
    bool shows_variant;
    const char *file; /* Where it is declared; may be empty. */
    uint32_t line;
    uint32_t module;
    enum function_kind kind;
    enum language language;
    bool is_system; /* Part of a language's runtime or standard library, inlined or not. */
};

/* A function, and the line of it that an address belongs to. */
struct frame {
    const char *file;
    uint32_t line;
    uint32_t function;
};

/* An address, a global variable or a label. Its frames come outermost first, and all but the first
 * are inlined. It has none until symbols are resolved, and at least one after. */
struct location {
    uint64_t address; /* Less the module's load bias. */
    uint32_t module;
    uint32_t first_frame;
    uint16_t frame_count;
    uint8_t tier; /* enum tier. */
    bool is_data;
    bool is_stored; /* The recording already carries its frames. */
};

/* A stack is its innermost location and the stack of its callers, which has a lower index. */
struct stack {
    uint32_t parent;
    uint32_t location;
    uint32_t depth;        /* Its number of locations. */
    uint32_t first_callee; /* Or 0. Most stacks have no other, and it is not in stack_index. */
};

struct code {
    struct names names;
    ARRAY(struct module) modules;
    ARRAY(struct function) functions;
    ARRAY(struct frame) frames;
    ARRAY(struct location) locations;
    ARRAY(struct stack) stacks;
    struct map module_index;
    struct map function_index;
    struct map rebuilt_index; /* Named functions, by what is the same in every build. */
    struct map location_index;
    struct map stack_index;
};

void code_init(struct code *code);
void code_free(struct code *code);

/* The string as clean, interned text. */
const char *code_name(struct code *code, const char *string);

uint32_t code_module(struct code *code, const char *raw_path, const char *build_id, uint32_t flags);

/* Functions are the same when their name, file and module are, and for LANGUAGE_JIT their line,
 * unless both have a variant and these differ. Each then gets its variant added to its name.
 * A named function is also the same in every build of its binary, and keeps the first as its
 * module. The strings are copied, and is_system is worked out here. */
uint32_t code_function(struct code *code, struct function function);

/* Its name without the variant. The caller frees it. */
char *code_bare_name(const struct function *function);

uint32_t code_location(struct code *code, uint32_t module, uint64_t address, bool is_data);

/* A location that is not code, with its one frame. */
uint32_t code_label(struct code *code, const char *label);

/* A location that is known only by its frames, whose files must be interned. */
uint32_t code_named_location(struct code *code, const struct frame *frames, size_t count);

/* Adds the location's next frame inwards. Finish one location before starting on another. */
void code_add_frame(struct code *code, uint32_t location, uint32_t function, const char *file,
                    uint32_t line);

uint32_t code_stack(struct code *code, uint32_t parent, uint32_t location);

/* code_stack() of a code_location(), and quicker for a first callee. */
uint32_t code_call(struct code *code, uint32_t parent, uint32_t module, uint64_t address);

/* The stack with a label added as its innermost location. */
uint32_t code_labelled_stack(struct code *code, uint32_t parent, const char *label);

/* Borrowed until a location is next added. */
static inline const struct location *code_innermost(const struct code *code, uint32_t stack)
{
    return &code->locations.items[code->stacks.items[stack].location];
}

/* The function that holds a location, and not one that is inlined there. Blank if it has no frames
 * yet. */
static inline const struct function *code_function_at(const struct code *code,
                                                      const struct location *location)
{
    uint32_t frame = location->frame_count ? location->first_frame : 0;
    return &code->functions.items[code->frames.items[frame].function];
}

/* What stands for code that has no name. */
uint32_t code_unknown_function(struct code *code);

/* The name of the global variable at a location; NULL if it has none. */
const char *code_variable_name(const struct code *code, uint32_t index);

#endif
