/* How to get from a frame to its caller at one address, in a form that fits one word.
 * The frame address is the caller's stack pointer; the return address lies just below it. */
#ifndef PROF_UNWIND_RULE_H
#define PROF_UNWIND_RULE_H

#include <stdint.h>

enum rule_form {
    RULE_FROM_SP,   /* The frame address is sp + frame_offset. */
    RULE_FROM_BP,   /* It is bp + frame_offset. */
    RULE_REALIGNED, /* It is stored at bp + frame_offset, and the caller's bp at bp. */
    RULE_SIGNAL,    /* The kernel saved every register at sp. */
    RULE_OUTERMOST,
    RULE_IRREGULAR, /* It needs other registers or arithmetic: libunwind must take this step. */
    RULE_NO_TABLE
};

enum rule_flag {
    RULE_UNLOADABLE = 1 << 0, /* Valid only while its module is still loaded. */
    RULE_IN_SHIM = 1 << 1,
    RULE_INTERRUPTED = 1 << 2 /* For where a sample landed, which is less likely to recur. */
};

struct rule {
    int32_t frame_offset;
    int16_t saved_bp_offset; /* From the frame address; 0 if this function leaves bp alone. */
    uint8_t form;
    uint8_t flags;
};

#endif
