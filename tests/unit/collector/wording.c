/* Names and quantities as they are shown. */
#include "support/fake_shim.h"

#include <string.h>

#include "analysis/blame.h"
#include "analysis/function_names.h"
#include "base/suggest.h"
#include "formats/row_names.h"
#include "symbols/demangle.h"

static void only_harmless_utf8_is_kept(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"größe 日本 🔥", "größe 日本 🔥"},
        {"\t\x7f", "\\x09\\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b"},                   /* The one-character form of ESC [. */
        {"\xc0\xaf", "\\xc0\\xaf"},                   /* Overlong. */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* A surrogate. */
        {"\xe2\x80\x8f", "\\xe2\\x80\\x8f"},          /* A right-to-left mark. */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* Past the last code point. */
        {"cut \xe6\x97", "cut \\xe6\\x97"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct text text = {0};
        text_add_clean(&text, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(text_string(&text), cases[i][1]);
        text_free(&text);
    }
    struct text cut = {0};
    text_add_cut(&cut, "日本語の名前", 3);
    assert_string_equal(text_string(&cut), "日本…");
    text_free(&cut);
}

static void quantities_have_three_figures_and_shares_do_not_flatter(void **state)
{
    (void)state;
    assert_string_equal(units_show(UNIT_MICROSECONDS, 999999).text, "1.00 s");
    assert_string_equal(units_show(UNIT_MICROSECONDS, 12340).text, "12.3 ms");
    assert_string_equal(units_show(UNIT_BYTES, 1023).text, "1023 B");
    assert_string_equal(units_show(UNIT_BYTES, 1048570).text, "1.00 MiB");
    assert_string_equal(units_show(UNIT_COUNT, 1234567).text, "1,234,567");
    assert_string_equal(units_share(99999, 100000).text, "99.9%");
    assert_string_equal(units_share(1, 100000).text, "<0.1%");
    assert_string_equal(units_share(5, 5).text, "100%");
}

static void symbols_read_as_their_authors_wrote_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"parse.isra.0.cold", "parse"},
        {"main.coldStart", "main.coldStart"},
        {"_ZN4shop4Cart3addERKSsi", "shop::Cart::add"},
        {"_ZN4shop4nameB5cxx11Ev.part.0", "shop::name"},
        {"_ZZ3runiENKUlvE_clEv", "run::{lambda()#1}::operator()"},
        {"_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_RNvNtCs1234_4shop4cart3add", "shop::cart::add"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        char *name = demangle(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void tables_leave_out_template_arguments(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"std::map<int, std::less<int> >::operator[]", "std::map::operator[]"},
        {"Log<char>::operator<<", "Log::operator<<"},
        {"<alloc::vec::Vec<T> as core::clone::Clone>::clone",
         "<alloc::vec::Vec as core::clone::Clone>::clone"},
        {"core::ptr::drop_in_place::<shop::Cart>", "core::ptr::drop_in_place"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct text text = {0};
        name_add_brief(&text, cases[i][0]);
        assert_string_equal(text_string(&text), cases[i][1]);
        text_free(&text);
    }
}

static void look_alike_rows_show_what_differs(void **state)
{
    (void)state;
    enum { ROOM = 12 };
    static const char *const cases[][2] = {
        {"alone<int>", "alone"},
        {"f<a<int> >", "f<a<int>>"},
        {"f<a<long> >", "f<a<long>>"},
        {"f<b<int> >", "f<b>"},
        {"a_long_name_that_is_cut_before_its_end", "a_long_name_that_is_cut… [1]"},
        {"a_long_name_that_is_cut_before_its_tail", "a_long_name_that_is_cut… [2]"},
    };
    struct code code;
    code_init(&code);
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        code_function(&code, (struct function){.name = cases[i][0]});
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct text text = {0};
        row_name_add(&text, &code, cases[i][0], ROOM);
        assert_string_equal(text_string(&text), cases[i][1]);
        text_free(&text);
    }
    code_free(&code);
}

static void only_near_misses_get_a_suggestion(void **state)
{
    (void)state;
    static const char *const names[] = {"record", "report", "view"};
    assert_string_equal(suggest_nearest("reprot", names, LENGTH_OF(names)), "report");
    assert_string_equal(suggest_nearest("rec", names, LENGTH_OF(names)), "record");
    assert_null(suggest_nearest("python3", names, LENGTH_OF(names)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_harmless_utf8_is_kept),
        cmocka_unit_test(quantities_have_three_figures_and_shares_do_not_flatter),
        cmocka_unit_test(symbols_read_as_their_authors_wrote_them),
        cmocka_unit_test(tables_leave_out_template_arguments),
        cmocka_unit_test(look_alike_rows_show_what_differs),
        cmocka_unit_test(only_near_misses_get_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
