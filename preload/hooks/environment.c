#include "hooks/environment.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/arena.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"

const char *environment_copy(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? arena_copy_text(value) : NULL;
}

static void read_settings(void)
{
    settings_set_defaults(&target.settings);
    for (size_t i = 0; i < settings_table_length; i++) {
        const char *value = environment_copy(settings_table[i].variable);
        if (value)
            settings_table[i].parse(&target.settings, value);
    }
}

void environment_report_bad_settings(void)
{
    for (size_t i = 0; i < settings_table_length; i++) {
        const struct setting *setting = &settings_table[i];
        const char *value = secure_getenv(setting->variable);
        struct settings unused;
        if (value && *value && !setting->parse(&unused, value))
            message_say("%s=%s is not valid; expected %s. %s%s", setting->variable, value,
                        setting->expected, setting->fallback ? "Using " : "Ignoring it",
                        setting->fallback ? setting->fallback : "");
    }
}

static void copy_arguments(uintptr_t first_sp)
{
    static char copy[WIRE_STRING_MAX_BYTES];
    target.arguments = copy;
    if (!first_sp) {
        long length = sys_read_text("/proc/self/cmdline", copy, sizeof copy);
        target.arguments_bytes = (size_t)GREATER(length, 0);
        return;
    }
    target.first_argument = ((const uintptr_t *)first_sp)[1];
    struct text text = text_over(copy, sizeof copy);
    for (char *const *argument = (char *const *)first_sp + 1; *argument && !text.overrun;
         argument++)
        text_add_bytes(&text, *argument, strlen(*argument) + 1);
    target.arguments_bytes = text.length;
}

/* What was executed, which for a script is not the interpreter. A descriptor has no useful name. */
static const char *program_name(void)
{
    static char name[NAME_MAX + 1];
    const char *path = (const char *)getauxval(AT_EXECFN);
    if (!path || text_starts_with(path, "/proc/") || text_starts_with(path, "/dev/fd/"))
        path = target.arguments;
    const char *slash = strrchr(path, '/');
    text_format(name, sizeof name, "%s", slash ? slash + 1 : path);
    return *name ? name : "program";
}

void environment_read(uintptr_t first_sp)
{
    const char *temporary = environment_copy("TMPDIR");
    read_settings();
    copy_arguments(first_sp);
    target.name = program_name();
    target.temporary_folder = temporary && *temporary == '/' ? temporary : "/tmp";
}

bool environment_names_output(void)
{
    const char *value = secure_getenv("PROF_OUTPUT");
    return value && *value;
}
