#include "cli/browser.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "ingest/spawn.h"

static char *variable_or_null(const char *name)
{
    char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool browser_is_at_hand(void)
{
    bool has_screen = variable_or_null("DISPLAY") || variable_or_null("WAYLAND_DISPLAY");
    return variable_or_null("BROWSER") || (has_screen && isatty(STDOUT_FILENO));
}

void browser_open(const char *page)
{
    char *browser = variable_or_null("BROWSER");
    /* A relative path could be taken for a flag or an address. */
    char *absolute = realpath(page, NULL);
    if (!absolute)
        return;
    char *arguments[] = {browser ? browser : "xdg-open", absolute, NULL};
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int failure = spawn_plain(&(pid_t){0}, arguments,
                              nothing < 0 ? NULL : (const int[]){nothing, nothing, nothing});
    if (failure)
        terminal_say("prof: cannot run %s: %s. Open the page yourself, or set BROWSER.",
                     arguments[0], strerror(failure));
    if (nothing >= 0)
        close(nothing);
    free(absolute);
}
