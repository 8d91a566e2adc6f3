#include "harmless/witness.h"

int main(void)
{
    at_first();
    SAY("warns unprofiled");
    clearenv();
    execl("/usr/bin/env", "env", NULL);
    return 1;
}
