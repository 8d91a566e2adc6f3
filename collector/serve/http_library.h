/* The functions of libmicrohttpd, which only `prof serve` loads. */
#ifndef PROF_SERVE_HTTP_LIBRARY_H
#define PROF_SERVE_HTTP_LIBRARY_H

#include <microhttpd.h>

#include "base/library.h"

#define HTTPD_FUNCTIONS(each)                                                                      \
    each(MHD_add_response_header) each(MHD_create_response_from_buffer) each(MHD_destroy_response) \
        each(MHD_get_connection_info) each(MHD_get_connection_values_n) each(MHD_http_unescape)    \
            each(MHD_lookup_connection_value) each(MHD_queue_response) each(MHD_start_daemon)      \
                each(MHD_stop_daemon)

extern struct httpd {
    HTTPD_FUNCTIONS(LIBRARY_POINTER)
} httpd;

bool http_library_load(struct error *error);

#endif
