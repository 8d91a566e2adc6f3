/* A library that any runtime can load. With LOSE set, it loses 1,000 bytes as it is loaded. */
#include "target.h"

enum { LOST_BYTES = 1000, JNI_VERSION = 0x10008 };

static void *volatile block;

FRAME void lose(void)
{
    block = getenv("LOSE") ? malloc(LOST_BYTES) : NULL;
    block = NULL;
}

/* Node. */
void *napi_register_module_v1(void *environment, void *exports)
{
    (void)environment;
    lose();
    return exports;
}

/* Java. */
int JNI_OnLoad(void)
{
    lose();
    return JNI_VERSION;
}

/* Ruby, PHP's FFI and SQLite. */
int Init_add_on(void)
{
    lose();
    return 0;
}
