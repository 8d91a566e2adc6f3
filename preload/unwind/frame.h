/* One level of a stack, in one word: a code address with its module's id above it.
 * An id of 0 is no module. */
#ifndef PROF_UNWIND_FRAME_H
#define PROF_UNWIND_FRAME_H

#include <stdbool.h>
#include <stdint.h>

enum { FRAME_ADDRESS_BITS = 48 };

/* Two ids that no module has. With them, the address means what python/stack.h and sample/labels.h
 * say. */
enum { PYTHON_MODULE_ID = 0xfffe, LABEL_MODULE_ID = 0xffff };

static inline uint64_t frame_make(uint32_t module_id, uintptr_t address)
{
    return (uint64_t)module_id << FRAME_ADDRESS_BITS | address;
}

static inline uintptr_t frame_address(uint64_t frame)
{
    return frame & ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1);
}

static inline uint32_t frame_module_id(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

static inline bool frame_is_python(uint64_t frame)
{
    return frame_module_id(frame) == PYTHON_MODULE_ID;
}

static inline bool frame_is_label(uint64_t frame)
{
    return frame_module_id(frame) == LABEL_MODULE_ID;
}

#endif
