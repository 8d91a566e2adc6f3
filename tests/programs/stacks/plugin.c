/* The library that through_a_plugin.c loads. */
#include "target.h"

void plugin_entry(void (*callback)(void));

FRAME void plugin_inner(void (*callback)(void))
{
    callback();
}

void plugin_entry(void (*callback)(void))
{
    plugin_inner(callback);
    USE(callback);
}
