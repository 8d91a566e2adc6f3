/* Built twice, with the same layout but another name and frame size for INNER. */
#include "target.h"

#ifndef FRAME_BYTES
#define FRAME_BYTES 256
#endif

void plugin_call(void (*callback)(void));
void plugin_free(void *block);

static _Thread_local volatile int calls;

FRAME void INNER(void (*callback)(void))
{
    char frame[FRAME_BYTES];
    USE(frame);
    callback();
}

void plugin_call(void (*callback)(void))
{
    calls++;
    INNER(callback);
    USE(callback);
}

void plugin_free(void *block)
{
    void libc_free(void *) __asm__("__libc_free");
    libc_free(block);
}
