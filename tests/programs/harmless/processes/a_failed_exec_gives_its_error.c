/* Bad pointers get EFAULT and no fault, and sampling goes on. */
#include "harmless/witness.h"

int main(void)
{
    void *volatile wild = (void *)PAGE_BYTES;
    char *good[] = {"true", NULL};
    char *bad[] = {wild, NULL};
    at_first();
    CHECK(execve("/dev/null", good, environ) == -1 && errno == EACCES);
    CHECK(execve(wild, good, environ) == -1 && errno == EFAULT);
    CHECK(execve("/bin/true", wild, environ) == -1 && errno == EFAULT);
    CHECK(execve("/bin/true", bad, environ) == -1 && errno == EFAULT);
    CHECK(execve("/bin/true", good, wild) == -1 && errno == EFAULT);
    CHECK(execve("/bin/true", good, bad) == -1 && errno == EFAULT);
    at_last();
}
