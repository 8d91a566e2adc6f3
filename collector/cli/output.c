#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "cli/terminal.h"
#include "recording/file.h"

static bool cannot_write(const char *path, struct error *error)
{
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    return error_advise(error, "Check that the folder exists, is writable and has room, or name "
                               "another file with -o.");
}

bool output_flush(FILE *out, const char *name, struct error *error)
{
    return (fflush(out) == 0 && !ferror(out)) || cannot_write(name, error);
}

static bool write_stream(FILE *out, const char *name, const struct format *format,
                         struct report *report, struct error *error)
{
    if (format->is_binary && isatty(fileno(out))) {
        error_set(error, "the format %s is binary, and would garble the terminal", format->name);
        return error_advise(error, "Name a file, as in -o profile%s, or pipe the output.",
                            format->extensions[0]);
    }
    terminal_fit_report(report, fileno(out));
    return format->write(out, report, error) && output_flush(out, name, error);
}

static bool write_and_close(FILE *out, const char *path, const struct format *format,
                            struct report *report, struct error *error)
{
    if (!out)
        return cannot_write(path, error);
    bool ok = write_stream(out, path, format, report, error);
    return fclose(out) == 0 ? ok : ok && cannot_write(path, error);
}

/* A page tells nearly all that a recording does, and is as private. */
static const mode_t page_mode = S_IRUSR | S_IWUSR;

static bool is_page(const struct format *format)
{
    return strcmp(format->name, "html") == 0;
}

FILE *output_open(const char *path, const struct format *format)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                          is_page(format) ? page_mode : DEFFILEMODE);
    struct stat status;
    if (descriptor < 0)
        return NULL;
    if (is_page(format) && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        fchmod(descriptor, page_mode);
    return fdopen(descriptor, "w");
}

static mode_t mode_for(const char *path, const struct format *format)
{
    struct stat status;
    if (is_page(format))
        return page_mode;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        return status.st_mode & ACCESSPERMS;
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static bool replace(const char *path, const struct format *format, struct report *report,
                    struct error *error)
{
    char *draft = memory_format("%.*s.prof-XXXXXX", (int)(path_base_name(path) - path), path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    bool ok = descriptor >= 0 || cannot_write(path, error);
    if (ok) {
        fchmod(descriptor, mode_for(path, format));
        ok = write_and_close(fdopen(descriptor, "w"), path, format, report, error) &&
             (rename(draft, path) == 0 || cannot_write(path, error));
        if (!ok)
            unlink(draft);
    }
    free(draft);
    return ok;
}

static bool spares_recordings(const char *path, struct error *error)
{
    if (!recording_is_at(path))
        return true;
    error_set(error, "%s is a recording, and would be overwritten", path);
    return error_advise(error, "Name another file with -o.");
}

bool output_write(const char *path, const struct format *format, struct report report,
                  struct error *error)
{
    if (!path || path_is_standard(path))
        return write_stream(stdout, "the output", format, &report, error);
    if (!spares_recordings(path, error))
        return false;
    struct stat status;
    if (lstat(path, &status) == 0 && (!S_ISREG(status.st_mode) || access(path, W_OK) != 0))
        return write_and_close(output_open(path, format), path, format, &report, error);
    return replace(path, format, &report, error);
}

bool output_write_page(const char *path, struct report report, struct error *error)
{
    return spares_recordings(path, error) && replace(path, format_named("html"), &report, error);
}

char *output_page_path(const char *recording)
{
    size_t length = strlen(recording);
    if (string_ends_with(recording, ".prof"))
        length -= strlen(".prof");
    return memory_format("%.*s.html", (int)length, recording);
}

const struct format *output_format(const struct format *chosen, const char *path)
{
    const struct format *format = chosen || !path ? chosen : format_for_path(path);
    return format ? format : &format_table[0];
}

bool output_check(const char *path, struct error *error)
{
    if (!path || path_is_standard(path))
        return true;
    char *folder = memory_format("%.*s.", (int)(path_base_name(path) - path), path);
    bool is_writable =
        access(access(path, F_OK) == 0 ? path : folder, W_OK) == 0 || cannot_write(path, error);
    free(folder);
    return is_writable && spares_recordings(path, error);
}
