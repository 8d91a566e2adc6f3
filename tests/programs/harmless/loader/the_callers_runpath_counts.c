/* Only this program's RUNPATH leads to the plugin. A failing dlsym allocates its message. */
#include "harmless/parts/plugins.h"

int main(void)
{
    CHECK(!dlerror());
    CHECK(!dlsym(RTLD_DEFAULT, "no such symbol") && dlerror());
    call_through("plugin", at_first);
}
