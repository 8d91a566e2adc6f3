#include "python/layout.h"

#include <string.h>

enum { FIRST_MINOR = 11, MINORS = 4, FIRST_SELF_DESCRIBING_MINOR = 13, FIRST_BYTE_FLAG_MINOR = 14 };
enum { MAJOR = 3, FREE_THREADED_AT = 16, MAX_OFFSET = 1 << 20, USUAL_KIND_SHIFT = 2 };

/* The interpreter's own debug offsets, at the start of _PyRuntime, give it at this place. */
#define ASK(place) (-(place))

/* A column for each of 3.11, 3.12, 3.13 and 3.14. */
static const int16_t table[PYTHON_FIELDS][MINORS] = {
    [RUNTIME_INTERPRETERS] = {40, 40, ASK(40), ASK(40)},
    [RUNTIME_FINALIZING] = {24, 24, ASK(32), ASK(32)},
    [INTERPRETER_NEXT] = {0, 0, ASK(64), ASK(64)},
    [INTERPRETER_THREADS] = {16, 72, ASK(72), ASK(72)},
    [STATE_NEXT] = {8, 8, ASK(168), ASK(192)},
    [STATE_THREAD] = {152, 136, ASK(192), ASK(216)},
    [STATE_FRAME] = {56, 56, ASK(184), ASK(208)},
    [STATE_CHUNK] = {296, 232, ASK(208), ASK(232)},
    [CALL_FRAME] = {8, 0, 0, 0},
    [CALL_PREVIOUS] = {16, 8, 0, 0},
    [FRAME_PREVIOUS] = {48, 8, ASK(232), ASK(256)},
    [FRAME_CODE] = {32, 0, ASK(240), ASK(264)},
    [FRAME_GLOBALS] = {8, 24, 24, 24},
    [FRAME_INSTRUCTION] = {56, 56, ASK(248), ASK(272)},
    [FRAME_OWNER] = {69, 70, ASK(264), ASK(288)},
    [FRAME_IS_ENTRY] = {68, 0, 0, 0},
    [OBJECT_TYPE] = {8, 8, ASK(360), ASK(408)},
    [CODE_NAME] = {128, 128, ASK(296), ASK(336)},
    [CODE_FILE] = {112, 112, ASK(280), ASK(320)},
    [CODE_LINES] = {136, 136, ASK(304), ASK(344)},
    [CODE_FIRST_LINE] = {72, 68, ASK(312), ASK(352)},
    [CODE_INSTRUCTIONS] = {184, 192, ASK(344), ASK(384)},
    [BYTES_LENGTH] = {16, 16, ASK(520), ASK(600)},
    [BYTES_DATA] = {32, 32, ASK(528), ASK(608)},
    [TEXT_LENGTH] = {16, 16, ASK(552), ASK(632)},
    [TEXT_STATE] = {32, 32, ASK(544), ASK(624)},
    [TEXT_ASCII_DATA] = {48, 40, ASK(560), ASK(640)},
    [TEXT_WIDE_GAP] = {24, 16, 16, 16},
};

struct python_layout python;

static uint64_t ask(const struct python_symbols *symbols, size_t place)
{
    uint64_t value;
    memcpy(&value, (const void *)(symbols->runtime.start + place), sizeof value);
    return value;
}

static uint64_t limit_of(enum python_field field)
{
    if (field <= RUNTIME_FINALIZING)
        return PAGE_BYTES - sizeof(uint64_t);
    if (field >= OBJECT_TYPE)
        return PYTHON_OBJECT_BYTES - sizeof(uint64_t);
    return field >= FRAME_PREVIOUS ? PYTHON_FRAME_BYTES - sizeof(uint64_t) : MAX_OFFSET;
}

bool python_layout_init(struct python_symbols symbols)
{
    static const char cookie[] = "xdebugpy";
    unsigned minor = symbols.minor_version;
    bool describes_itself = minor >= FIRST_SELF_DESCRIBING_MINOR;
    if (symbols.major_version != MAJOR || minor - FIRST_MINOR >= MINORS || !symbols.code_type ||
        symbols.runtime.end - symbols.runtime.start < PAGE_BYTES ||
        (describes_itself &&
         memcmp((const void *)symbols.runtime.start, cookie, strlen(cookie)) != 0))
        return false;
    for (enum python_field field = 0; field < PYTHON_FIELDS; field++) {
        int entry = table[field][minor - FIRST_MINOR];
        uint64_t offset = entry < 0 ? ask(&symbols, (size_t)-entry) : (uint64_t)entry;
        if (offset > limit_of(field))
            return false;
        python.offsets[field] = (uint32_t)offset;
    }
    bool has_byte_flag = minor >= FIRST_BYTE_FLAG_MINOR && ask(&symbols, FREE_THREADED_AT);
    python.text_kind_shift = has_byte_flag ? __CHAR_BIT__ : USUAL_KIND_SHIFT;
    python.has_calls = !describes_itself;
    python.symbols = symbols;
    python.is_known = true;
    return true;
}
