/* Which parts of a command line are masked. Bars stand for the zero bytes between arguments. */
#include "support/fake_shim.h"

#include <stdlib.h>
#include <string.h>

#include "profile/command_line.h"
#include "recording/chunk_masker.h"

static void assert_masked(const char *given, const char *expected)
{
    struct text arguments = {0};
    for (; *given; given++)
        text_add_bytes(&arguments, *given == '|' ? "" : given, 1);
    command_line_mask(&arguments);
    for (size_t i = 0; i < arguments.length; i++) {
        if (!arguments.bytes[i])
            arguments.bytes[i] = '|';
    }
    assert_string_equal(text_string(&arguments), expected);
    text_free(&arguments);
}

/* What was masked when it was written is masked again when it is shown. */
static void assert_all_masked(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_masked(cases[i][0], cases[i][1]);
        assert_masked(cases[i][1], cases[i][1]);
    }
}

static void a_named_secret_runs_to_the_end_of_its_argument(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"app|--password=two words|-v", "app|--password=***|-v"},
        {"env|DB_PASS=a&b;c|GITHUB_TOKEN=a,b?c|app", "env|DB_PASS=***|GITHUB_TOKEN=***|app"},
        {"API_KEYS=a,b|API_KEY_2=a|PGPASSWORD=a b", "API_KEYS=***|API_KEY_2=***|PGPASSWORD=***"},
        {"http://h/?a=1&accessToken=abc&b=2", "http://h/?a=1&accessToken=***"},
        {"Cookie: a=1; session=abc|Authorization: Bearer abc", "Cookie: ***|Authorization: ***"},
        {"Authorization:|Bearer|abc|x", "Authorization:|***|***|x"},
        {"password = \"abc\"", "password ***"},
        {"{\"n\":1,\"password\":\"a\\\"b\"}", "{\"n\":1,\"password\":***"},
        {"--env=API_KEY=a|-Ddb.password=a|pass:a", "--env=API_KEY=***|-Ddb.password=***|pass:***"},
        {"sh|-c|app --token a b; app|x", "sh|-c|app --token ***|x"},
        {"run(['app', '--token', 'abc'])", "run(['app', '--token', '***"},
        {"CREATE USER me IDENTIFIED BY 'abc'", "CREATE USER me IDENTIFIED ***"},
        {"app|--api-key|abc|input", "app|--api-key|***|input"},
        {"app|--private-key|--abc|input", "app|--private-key|***|input"},
        {"app|--use-auth|--password|abc|input", "app|--use-auth|***|***|input"},
        {"app|ghp_0123456789abcdef|--x=-----BEGIN a\nb", "app|***|--x=***"},
    };
    assert_all_masked(cases, LENGTH_OF(cases));
}

static void logins_are_masked_whatever_their_passwords_hold(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"postgres://me:p@ss@db/x", "postgres://***@db/x"},
        {"postgres://me:a/b@db/x|postgres://me:1/b@db", "postgres://***|postgres://***"},
        {"postgres://me:a@b/c d@db/x", "postgres://***"},
        {"postgres://me:a@db/x?password=b", "postgres://***@db/x?password=***"},
        {"postgres://me:cut_before_its_ho", "postgres://***"},
        {"me:a b@tcp(db:3306)/x|--dsn=me:abc@db", "me:***|--dsn=me:***"},
        {"--user=me:a b|--proxy-user|me:abc|--user=me%a",
         "--user=me:***|--proxy-user|me:***|--user=me%***"},
    };
    assert_all_masked(cases, LENGTH_OF(cases));
}

static void short_flags_are_known_by_their_programs(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/usr/bin/mysqldump|-uroot|-p!abc|db", "/usr/bin/mysqldump|-uroot|-p***|db"},
        {"sudo|curl|-u|me:a|-sSLu|me:a|-bid=a|x", "sudo|curl|-u|***|-sSLu|***|-b***|x"},
        {"sh|-c|redis-cli -a abc ping", "sh|-c|redis-cli -a ***"},
        {"docker|login|-p|abc|host", "docker|login|-p|***|host"},
        {"mosquitto_pub|-p|1883|-P|abc", "mosquitto_pub|-p|1883|-P|***"},
        {"ldapsearch|-w|abc|-s|sub", "ldapsearch|-w|***|-s|sub"},
        {"openssl|enc|-k|abc|-kfile|f", "openssl|enc|-k|***|-kfile|f"},
    };
    assert_all_masked(cases, LENGTH_OF(cases));
}

static void ordinary_arguments_are_left_alone(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "opt|--passes=inline|--token-file|t.txt|-p|80",
        "app|--no-auth|--fast|monkey=1||--max-tokens|100|--user|me|a:b|TOKEN=|x|",
        "cc|-I/usr/include/mysql|mysql_client.c|-pthread|src/password|x.c",
        "HF_HUB_ENABLE_HF_TRANSFER=1|python|hf_download_model.py|Key::parse",
        "http://h:80/@vite/client|http://[::1]:80/|http://h:$PORT/|image:1@sha256:0a|me@host:dir",
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_masked(cases[i], cases[i]);
}

static void a_stored_line_loses_what_its_writer_missed(void **state)
{
    (void)state;
    char *masked = command_line_mask_again("app 'DB_PASS=***&abc' --user=me:abc 'it'\\''s' ''");
    assert_string_equal(masked, "app DB_PASS=*** --user=me:*** 'it'\\''s' ''");
    assert_null(command_line_mask_again(masked));
    free(masked);
}

static void masks_never_make_a_full_chunk_too_large(void **state)
{
    (void)state;
    struct encoder out = {0};
    while (out.payload.length < WIRE_CHUNK_MAX_BYTES - 32) {
        for (int field = 0; field < 4; field++)
            encoder_number(&out, 0);
        encoder_string(&out, "key=!");
        encoder_record(&out, WIRE_PROGRAM);
    }
    encoder_chunk(&out, 0);
    struct chunk full = {.bytes = (const uint8_t *)out.chunks.bytes,
                         .size_bytes = out.chunks.length};
    memcpy(&full.header, full.bytes, sizeof full.header);
    struct chunk_masker masker = {0};
    const struct chunk *masked = chunk_masker_apply(&masker, &full);
    assert_in_range(masked->header.expanded_bytes, full.header.expanded_bytes,
                    WIRE_CHUNK_MAX_BYTES);
    struct cursor payload = chunk_payload(masked, masker.expanded);
    assert_int_equal(payload.end - payload.next, masked->header.expanded_bytes);
    assert_null(memchr(payload.next, '!', masked->header.expanded_bytes));
    chunk_masker_free(&masker);
    encoder_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_named_secret_runs_to_the_end_of_its_argument),
        cmocka_unit_test(logins_are_masked_whatever_their_passwords_hold),
        cmocka_unit_test(short_flags_are_known_by_their_programs),
        cmocka_unit_test(ordinary_arguments_are_left_alone),
        cmocka_unit_test(a_stored_line_loses_what_its_writer_missed),
        cmocka_unit_test(masks_never_make_a_full_chunk_too_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
