/* Where an allocation was asked for: the registers as the hook's caller left them. */
#ifndef PROF_SAMPLE_CALL_SITE_H
#define PROF_SAMPLE_CALL_SITE_H

#include <stdint.h>

struct call_site {
    uintptr_t return_address;
    uintptr_t sp;
    uintptr_t bp;
};

/* Within a hook. Asking for the frame's address makes the compiler keep bp there. */
#define CALL_SITE()                                                                                \
    ((struct call_site){(uintptr_t)__builtin_return_address(0),                                    \
                        (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uintptr_t),             \
                        *(uintptr_t *)__builtin_frame_address(0)})

#endif
