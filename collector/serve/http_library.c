#include "serve/http_library.h"

struct httpd httpd;

bool http_library_load(struct error *error)
{
    static const char *const names[] = {HTTPD_FUNCTIONS(LIBRARY_NAME) NULL};
    return library_load("libmicrohttpd.so.12", "libmicrohttpd12", names, &httpd, error);
}
