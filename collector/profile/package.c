#include "profile/package.h"

#include <ctype.h>
#include <string.h>

#include "base/strings.h"
#include "wire/wire.h"

/* The length of that many leading folders, less the last slash; 0 if the path has fewer. */
static size_t folders_length(const char *path, int count)
{
    const char *end = path;
    for (; count > 0; count--) {
        end = strchr(end, '/');
        if (!end)
            return 0;
        end++;
    }
    return (size_t)(end - path) - 1;
}

/* "numpy/core/x.py", "numpy.libs/x.so", "six.py". */
static size_t python_length(const char *path)
{
    return strcspn(path, "/.");
}

/* "express/index.js", "@babel/core/index.js". */
static size_t npm_length(const char *path)
{
    return folders_length(path, *path == '@' ? 2 : 1);
}

/* "serde_json-1.0.9/src/de.rs", "md-5-0.10.6/src/lib.rs". */
static size_t crate_length(const char *path)
{
    size_t length = folders_length(path, 1);
    for (size_t at = 0; at < length; at++) {
        if (path[at] == '-' && isdigit((unsigned char)path[at + 1]) &&
            path[at + 1 + strspn(path + at + 1, "0123456789")] == '.')
            return at;
    }
    return length;
}

/* "github.com/lib/pq@v1.10.9/conn.go". */
static size_t go_length(const char *path)
{
    const char *version = strchr(path, '@');
    return version ? (size_t)(version - path) : 0;
}

/* Composer's names have two parts, and Go's are paths. */
static size_t vendored_length(const char *path)
{
    if (string_ends_with(path, ".go") && strchr(path, '/'))
        return (size_t)(strrchr(path, '/') - path);
    size_t length = string_ends_with(path, ".php") ? folders_length(path, 2) : 0;
    return length ? length : crate_length(path);
}

/* What follows the last such folder, since packages can hold others; or NULL. */
static const char *past_folder(const char *path, const char *folder)
{
    const char *rest = NULL;
    for (const char *found = path; (found = strstr(found, folder)); found++) {
        if (found == path || found[-1] == '/')
            rest = found + strlen(folder);
    }
    return rest;
}

struct package_name package_of_path(const char *path)
{
    static const struct {
        const char *folder;
        size_t (*length_of_name)(const char *path);
        bool has_index; /* A folder that is named after the registry comes first. */
    } homes[] = {{"site-packages/", python_length, false}, {"dist-packages/", python_length, false},
                 {"node_modules/", npm_length, false},     {"share/nodejs/", npm_length, false},
                 {"registry/src/", crate_length, true},    {"cargo/registry/", crate_length, false},
                 {"git/checkouts/", crate_length, false},  {"pkg/mod/", go_length, false},
                 {"vendor/", vendored_length, false}};
    for (size_t i = 0; i < LENGTH_OF(homes); i++) {
        const char *rest = past_folder(path, homes[i].folder);
        if (rest && homes[i].has_index) {
            /* A project of the user's can be called "registry" too. */
            size_t index_length = folders_length(rest, 1);
            rest = memchr(rest, '.', index_length) ? rest + index_length + 1 : NULL;
        }
        size_t length = rest ? homes[i].length_of_name(rest) : 0;
        if (length)
            return (struct package_name){rest, length};
    }
    return (struct package_name){0};
}

struct package_name package_of_function(const struct code *code, const struct function *function)
{
    const struct module *module = &code->modules.items[function->module];
    bool is_in_library =
        function->language == LANGUAGE_NATIVE && !(module->flags & WIRE_MODULE_PROGRAM);
    struct package_name name = package_of_path(is_in_library ? module->path : "");
    return name.length ? name : package_of_path(function->file);
}
