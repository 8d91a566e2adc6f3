#include "profile/tools.h"

#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "profile/system.h"

static const char *const interpreters[] = {"python", "pypy", "node", "nodejs", "php",   "ruby",
                                           "perl",   "java", "lua",  "luajit", "tclsh", "R"};
static const char *const builders[] = {"make",  "gmake", "ninja", "cmake", "ctest", "meson",
                                       "scons", "cargo", "npm",   "npx",   "yarn",  "prove"};
static const char *const shells[] = {"sh",   "dash",    "bash",  "zsh",    "ksh",  "busybox", "env",
                                     "time", "timeout", "xargs", "setsid", "find", "flock"};
static const char *const compilers[] = {"gcc",     "g++",     "cc",      "c++",   "clang",
                                        "clang++", "cc1plus", "collect", "lto",   "as",
                                        "ld",      "ld.lld",  "ld.bfd",  "rustc", "ccache"};

/* Whether the file has one of the names, with or without a version: "python3.11", "clang-16". */
static bool is_named(const char *path, const char *const *names, size_t count)
{
    const char *name = path_base_name(path);
    for (size_t i = 0; i < count; i++) {
        const char *rest = string_past(name, names[i]);
        if (rest != name && !rest[strspn(rest, "0123456789.-")])
            return true;
    }
    return false;
}

/* These folders hold both toolchains and what users build, so there only a known name is a tool. */
static bool is_installed(const char *path)
{
    static const char *const folders[] = {"/usr/local/", "/opt/", "/snap/", "/nix/store/", NULL};
    return string_starts_with_any(path, folders) || strstr(path, "/.cargo/bin/") ||
           strstr(path, "/.rustup/");
}

static enum program_kind classify_file(const char *path)
{
    if (!system_owns_path(path) && !is_installed(path))
        return PROGRAM_OWN;
    if (is_named(path, builders, LENGTH_OF(builders)))
        return PROGRAM_BUILDER;
    if (is_named(path, shells, LENGTH_OF(shells)))
        return PROGRAM_SHELL;
    bool is_tool = system_owns_path(path) || is_named(path, compilers, LENGTH_OF(compilers));
    return is_tool ? PROGRAM_TOOL : PROGRAM_OWN;
}

enum program_kind tools_classify(const char *program, const char *arguments, size_t length)
{
    if (!is_named(program, interpreters, LENGTH_OF(interpreters)))
        return classify_file(program);
    size_t at = strnlen(arguments, length) + 1;
    while (at < length && arguments[at] == '-')
        at += strnlen(arguments + at, length - at) + 1;
    if (at >= length)
        return PROGRAM_OWN;
    /* Outside a folder of programs, it may be a flag's value, such as a class path. */
    char *script = memory_copy_start(arguments + at, strnlen(arguments + at, length - at));
    enum program_kind kind = strstr(script, "bin/") ? classify_file(script) : PROGRAM_OWN;
    free(script);
    return kind;
}

void tools_note_code(struct process *process, const char *path)
{
    if (process->kind == PROGRAM_TOOL && !system_owns_path(path) &&
        !(is_installed(path) && is_installed(process->program)))
        process->kind = PROGRAM_OWN;
}

static bool has_own_program(const struct profile *profile)
{
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (profile->processes.items[i].kind == PROGRAM_OWN)
            return true;
    }
    return false;
}

bool *tools_find_incidental(const struct profile *profile)
{
    const struct process *processes = profile->processes.items;
    bool *is_incidental = memory_zeroed(profile->processes.count, sizeof *is_incidental);
    bool has_own = has_own_program(profile);
    uint32_t *order = profile_processes_by_birth(profile, 1);
    for (size_t i = 0; i + 1 < profile->processes.count; i++) {
        const struct process *process = &processes[order[i]];
        uint32_t parent = process->parent;
        if (has_own) {
            /* The command itself was asked for by name, and its workers are part of it. */
            bool is_asked_for = !parent || (!is_incidental[parent] &&
                                            processes[parent].program == process->program);
            is_incidental[order[i]] =
                process->kind != PROGRAM_OWN && !(process->kind == PROGRAM_TOOL && is_asked_for);
        } else if (parent && (is_incidental[parent] || processes[parent].kind == PROGRAM_BUILDER)) {
            /* The tools themselves are under test, unless they only ran as steps of a build. */
            is_incidental[order[i]] = is_incidental[parent] = true;
        }
    }
    free(order);
    return is_incidental;
}
