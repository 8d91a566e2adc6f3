/* Forks workers that write titles over their arguments, which must be long enough for them. */
#include <string.h>
#include <sys/wait.h>

#include "target.h"

int main(int count, char **arguments)
{
    static const char *const titles[] = {"shop: mailer", "shop: writer --password=Zq7~Xw9^Kj"};
    CHECK(count == 2);
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++) {
        if (fork() != 0)
            continue;
        CHECK(strlen(arguments[1]) > strlen(titles[i]));
        memcpy(arguments[0], titles[i], strlen(titles[i]) + 1);
        doze(50 * MILLISECOND_NS);
        return 0;
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
