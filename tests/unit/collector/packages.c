/* A path says which installed package it belongs to. */
#include "support/fake_shim.h"

#include <string.h>

#include "profile/package.h"

static void each_package_manager_has_its_folders(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/v/lib/python3.12/site-packages/pandas/core/frame.py", "pandas"},
        {"/v/lib/python3.12/site-packages/numpy.libs/libopenblas.so", "numpy"},
        {"/usr/lib/python3/dist-packages/six.py", "six"},
        {"/app/node_modules/express/node_modules/qs/lib/parse.js", "qs"},
        {"node_modules/@babel/core/lib/index.js", "@babel/core"},
        {"/app/vendor/symfony/console/Application.php", "symfony/console"},
        {"/app/vendor/github.com/lib/pq/conn.go", "github.com/lib/pq"},
        {"/h/go/pkg/mod/github.com/lib/pq@v1.10.9/conn.go", "github.com/lib/pq"},
        {"/h/.cargo/registry/src/index.example-6f17/md-5-0.10.6/src/lib.rs", "md-5"},
        {"/usr/share/cargo/registry/serde-1.0.152/src/de.rs", "serde"},
        {"/h/registry/src/store/blobs/get.rs", ""},
        {"/app/my_vendor/api/client.py", ""},
        {"/app/vendor/list.py", ""},
        {"", ""},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct package_name name = package_of_path(cases[i][0]);
        if (name.length != strlen(cases[i][1]) ||
            (name.length && strncmp(name.start, cases[i][1], name.length) != 0))
            fail_msg("%s gave %zu bytes", cases[i][0], name.length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_package_manager_has_its_folders)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
