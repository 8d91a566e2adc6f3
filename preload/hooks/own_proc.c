#include "hooks/own_proc.h"

#include <fcntl.h>
#include <string.h>

#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "stream/helper_thread.h"

enum { PROC_PATH_BYTES = 256, NUMBER_BYTES = 16 };

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_PATH_RAN_OUT };

/* A path that is read from its end, one component at a time. */
struct components {
    const char *path;
    const char *start;
    size_t length;
};

static bool component_is(const struct components *at, const char *name)
{
    return at->length == strlen(name) && memcmp(at->start, name, at->length) == 0;
}

/* False if there is none left. */
static bool step_back(struct components *at)
{
    do {
        const char *end = at->start;
        while (end > at->path && end[-1] == '/')
            end--;
        for (at->start = end; at->start > at->path && at->start[-1] != '/';)
            at->start--;
        at->length = (size_t)(end - at->start);
    } while (component_is(at, "."));
    return at->length > 0;
}

/* A /proc that was mounted in an outer namespace has another number for us than getpid() has. */
static bool is_own_number(const struct components *at)
{
    char number[NUMBER_BYTES] = {0};
    if (sys(SYS_readlink, "/proc/self", number, sizeof number - 1) <= 0)
        text_format(number, sizeof number, "%d", target.pid);
    return component_is(at, number);
}

static enum answer judge(const char *path, const char *name)
{
    struct components at = {path, path + strlen(path), 0};
    if (!step_back(&at))
        return ANSWER_PATH_RAN_OUT;
    if (!component_is(&at, name))
        return ANSWER_NO;
    while (step_back(&at)) {
        if (component_is(&at, "self") || component_is(&at, "thread-self"))
            return ANSWER_YES;
        struct components number = at;
        if (!step_back(&at))
            break;
        if (!component_is(&at, "task"))
            return is_own_number(&number) ? ANSWER_YES : ANSWER_NO;
    }
    return ANSWER_PATH_RAN_OUT;
}

bool own_proc_shows_helper(void)
{
    return target_is_known() && helper_thread_id();
}

bool own_proc_is_entry(int folder_fd, const char *path, const char *name)
{
    enum answer answer = judge(path, name);
    if (answer != ANSWER_PATH_RAN_OUT || *path == '/')
        return answer == ANSWER_YES;

    char link[PROC_PATH_BYTES];
    char whole[PROC_PATH_BYTES];
    text_format(link, sizeof link,
                folder_fd == AT_FDCWD ? "/proc/thread-self/cwd" : "/proc/thread-self/fd/%d",
                folder_fd);
    long length = sys(SYS_readlink, link, whole, sizeof whole - 1);
    return length > 0 && text_format(whole + length, sizeof whole - (size_t)length, "/%s", path) &&
           judge(whole, name) == ANSWER_YES;
}
