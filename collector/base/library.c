#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *package, const char *const *names, void *pointers,
                  struct error *error)
{
    void *library = dlopen(file, RTLD_NOW);
    for (size_t i = 0; library && names[i]; i++) {
        void *function = dlsym(library, names[i]);
        memcpy((char *)pointers + i * sizeof function, &function, sizeof function);
        library = function ? library : NULL;
    }
    if (library)
        return true;
    error_set(error, "cannot load %s", dlerror());
    return error_advise(error, "Install %s.", package);
}
