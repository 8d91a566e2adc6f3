/* Loses what asprintf, realpath, regcomp and scandir give it. */
#include <dirent.h>
#include <regex.h>

#include "target.h"

FRAME void lose(void)
{
    char *text;
    regex_t pattern;
    struct dirent **entries;
    CHECK(asprintf(&text, "%300d", 1) > 0 && realpath("/usr/..", NULL));
    CHECK(regcomp(&pattern, "(a|b)*c[0-9]+", REG_EXTENDED) == 0);
    CHECK(scandir("/usr", &entries, NULL, alphasort) > 0);
}

int main(void)
{
    lose();
    return 0;
}
