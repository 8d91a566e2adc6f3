/* A command that has not been run: its file, its interpreter if it is a script, and its libraries.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "doctor/binaries.h"
#include "doctor/doctor.h"
#include "doctor/trial.h"
#include "ingest/program.h"

#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define BLANKS " \t"

/* Both are the kernel's. */
enum { FIRST_LINE_BYTES = 256, MAX_INTERPRETERS = 5 };

static void add_not_found(struct checkup *checkup, const char *name)
{
    struct stat status;
    bool exists = stat(name, &status) == 0;
    bool is_file = exists && S_ISREG(status.st_mode);
    if (is_file && !strchr(name, '/')) {
        checkup_add(checkup, CHECK_PROBLEM, "not-found", "'%s' is not on PATH.", name);
        checkup_advise(checkup, "Write ./ before it, for the file in this folder.");
    } else if (exists && strchr(name, '/')) {
        checkup_add(checkup, CHECK_PROBLEM, "not-runnable", "'%s' cannot be run.", name);
        checkup_advise(checkup, is_file ? "Allow it with `chmod +x`." : "Name a program's file.");
    } else {
        checkup_add(checkup, CHECK_PROBLEM, "not-found", "There is no program '%s'.", name);
        checkup_advise(checkup, strchr(name, '\r') ? "Save the script with Unix line endings."
                                                   : "Check the name, or install it.");
    }
}

/* The program that a script's first line names, through `env` too; or NULL. It is cut out of the
 * line. */
static const char *interpreter_in(char *line)
{
    if (!string_starts_with(line, "#!"))
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    char *rest;
    const char *first = strtok_r(line + strlen("#!"), BLANKS, &rest);
    if (!first || strcmp(path_base_name(first), "env") != 0)
        return first;
    for (const char *word; (word = strtok_r(NULL, BLANKS, &rest));) {
        if (strcmp(word, "-u") == 0 || strcmp(word, "-C") == 0)
            strtok_r(NULL, BLANKS, &rest);
        else if (*word != '-' && !strchr(word, '='))
            return word;
    }
    return first;
}

static bool read_start(const char *path, char line[FIRST_LINE_BYTES + 1])
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return false;
    ssize_t got = read(descriptor, line, FIRST_LINE_BYTES);
    line[got > 0 ? got : 0] = '\0';
    close(descriptor);
    return true;
}

/* A line is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". The paths are cut out of the text. */
static void parse_listing(struct text *listing, struct libraries *libraries)
{
    for (char *rest = listing->bytes; rest;) {
        char *line = strsep(&rest, "\n");
        char *arrow = strstr(line, " => ");
        char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, BLANKS);
        char *address = strrchr(path, ' ');
        if (address && strchr(path, '/')) {
            *address = '\0';
            array_push(&libraries->paths, path);
        }
    }
}

/* The system's loader lists them, as for ldd. It runs no code of the program's. */
static void check_libraries(struct checkup *checkup, const char *path)
{
    struct text listing = {0};
    struct libraries libraries = {0};
    int status =
        trial_run((const char *[]){LOADER, "--list", path, NULL}, (const char *[]){NULL}, &listing);
    if (status > 0) {
        const char *words = listing.length ? listing.bytes : "it is damaged";
        checkup_add(checkup, CHECK_PROBLEM, "not-loadable", "The program cannot be loaded: %.*s",
                    (int)strcspn(words, "\n"), words);
        checkup_advise(checkup, "Install what it lacks, set LD_LIBRARY_PATH, or build it again.");
    } else {
        parse_listing(&listing, &libraries);
        binaries_check_libraries(checkup, &libraries);
    }
    array_free(&libraries.paths);
    text_free(&listing);
}

static void check_binary(struct checkup *checkup, const char *path)
{
    const char *name = path_base_name(path);
    struct traits traits;
    bool is_known = traits_read(&traits, path, path, &checkup->search);
    int cause = access(path, R_OK) == 0 ? ENOEXEC : errno;
    if (!binaries_check_obstacles(checkup, path, name, &traits))
        return;
    if (!is_known) {
        checkup_add(checkup, cause == ENOEXEC ? CHECK_PROBLEM : CHECK_WARNING, "unreadable-program",
                    "%s cannot be read as a program: %s.", path, strerror(cause));
        checkup_advise(checkup, "Make it readable, or build it again.");
        return;
    }
    checkup_add(checkup, CHECK_OK, "program", "The shim can be preloaded into %s.", path);
    binaries_check_program(checkup, name, &traits);
    if (!traits.has_auditor) {
        check_libraries(checkup, path);
        return;
    }
    checkup_add(checkup, CHECK_NOTE, "libraries-unchecked",
                "Its libraries were not checked: listing them would run its audit library.");
    checkup_advise(checkup, "Start it, and give its pid to `prof doctor`.");
}

/* If the file is a script, gives its interpreter's name, which the caller frees. */
static char *check_file(struct checkup *checkup, const char *path)
{
    char line[FIRST_LINE_BYTES + 1];
    if (!read_start(path, line) || string_starts_with(line, "\177ELF")) {
        /* The loader finds $ORIGIN, and a report finds debug files, from the real path. */
        char *real_path = realpath(path, NULL);
        check_binary(checkup, real_path ? real_path : path);
        free(real_path);
        return NULL;
    }
    const char *named = interpreter_in(line);
    const char *interpreter = named ? named : "/bin/sh";
    checkup_add(checkup, CHECK_NOTE, "script",
                "%s is a script, so stacks will show the functions of %s, and not its own.", path,
                interpreter);
    checkup_advise(checkup, "The programs that it starts are profiled too: check each by name.");
    return memory_copy_string(interpreter);
}

void doctor_check_command(struct checkup *checkup, const char *name)
{
    char *next = memory_copy_string(name);
    for (int depth = 0; next && depth <= MAX_INTERPRETERS; depth++) {
        char *path = program_find(next);
        if (!path)
            add_not_found(checkup, next);
        free(next);
        next = path ? check_file(checkup, path) : NULL;
        free(path);
    }
    if (next) {
        checkup_add(checkup, CHECK_PROBLEM, "not-runnable",
                    "'%s' cannot be run: its interpreters are all scripts.", name);
        checkup_advise(checkup, "Name a compiled program after #!.");
    }
    free(next);
}
