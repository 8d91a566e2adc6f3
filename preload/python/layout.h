/* Where CPython keeps what a stack is made of, for each version that is known.
 * Start-up fills it in; everything else only reads it. */
#ifndef PROF_PYTHON_LAYOUT_H
#define PROF_PYTHON_LAYOUT_H

#include "base/compiler.h"
#include "base/range.h"

/* Offsets in bytes, named for a structure and its member. */
enum python_field {
    RUNTIME_INTERPRETERS,
    RUNTIME_FINALIZING,
    INTERPRETER_NEXT,
    INTERPRETER_THREADS,
    STATE_NEXT,
    STATE_THREAD,
    STATE_FRAME, /* Or the call that leads to it, where there are calls. */
    STATE_CHUNK,
    CALL_FRAME, /* A call is a record on the C stack, for each entry into the interpreter. */
    CALL_PREVIOUS,
    FRAME_PREVIOUS,
    FRAME_CODE,
    FRAME_GLOBALS,
    FRAME_INSTRUCTION,
    FRAME_OWNER,
    FRAME_IS_ENTRY, /* 0 in versions where an entry has a frame of its own. */
    OBJECT_TYPE,
    CODE_NAME,
    CODE_FILE,
    CODE_LINES,
    CODE_FIRST_LINE,
    CODE_INSTRUCTIONS,
    BYTES_LENGTH,
    BYTES_DATA,
    TEXT_LENGTH,
    TEXT_STATE,
    TEXT_ASCII_DATA,
    TEXT_WIDE_GAP, /* How much later the data of other text starts. */
    PYTHON_FIELDS
};

/* No offset in a frame, or in a code object or a string, is greater. */
enum { PYTHON_FRAME_BYTES = 96, PYTHON_OBJECT_BYTES = 256 };

/* What the loader knows of an interpreter. */
struct python_symbols {
    struct address_range runtime; /* _PyRuntime. */
    struct address_range module;
    uintptr_t code_type;
    uintptr_t text_type;
    uint8_t major_version;
    uint8_t minor_version;
    bool is_whole_program; /* It is not embedded, so its end is the process's. */
};

struct python_layout {
    bool is_known;
    bool has_calls;
    unsigned text_kind_shift;
    uint32_t offsets[PYTHON_FIELDS];
    struct python_symbols symbols;
};

extern PROF_HIDDEN struct python_layout python;

/* Whether the program is Python, and is freeing all its objects on the way out. */
PROF_INLINE bool python_is_shutting_down(void)
{
    return unlikely(python.is_known) && python.symbols.is_whole_program &&
           *(const volatile uintptr_t *)(python.symbols.runtime.start +
                                         python.offsets[RUNTIME_FINALIZING]);
}

/* False for a version, or a build of one, that cannot be read. */
bool python_layout_init(struct python_symbols symbols);

#endif
