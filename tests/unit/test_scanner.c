// Text that is not quite JSON: each trap of cJSON's, the encodings, and the places of faults.
#include "api/json.h"
#include "reading_rig.h"

#include "codec/source.h"

#include <stdio.h>
#include <stdlib.h>

static void a_syntax_error_has_its_place_and_its_cause(void **state) {
    (void)state;
    static const struct {
        const char *input, *place, *cause;
    } cases[] = {
        {"{objects:[]}", "1:2", "stripped the quotes"},
        {"{'custom':ada}", "1:11", "double quotes"},
        {"{'custom':NaN}", "1:11", "for 'custom', but found NaN. JSON has no NaN"},
        {"{'custom':-inf}", "1:11", "no NaN or infinity"},
        {"{'custom':-nan(ind)}", "1:11", "no NaN or infinity"},
        {"{'custom':True}", "1:11", "lower case"},
        {"{'custom':truest}", "1:11", "truest"},
        {"{'custom':007}", "1:11", "leading zero"},
        {"{'custom':.5}", "1:11", "0.5"},
        {"{'custom':5.}", "1:11", "0.5"},
        {"{'custom':1e}", "1:11", "1e3"},
        {"{'custom':+1}", "1:11", "plus sign"},
        {"{'custom':-}", "1:11", "found -"},
        {"{'custom':0x10}", "1:11", "0x10"},
        {"{'custom':2s}", "1:11", "no unit"},
        {"{'custom':1,5}", "1:13", "decimal point"},
        {"{'custom':}", "1:11", "Put a value"},
        {"{'custom' 1}", "1:11", "colon"},
        {"{'custom':1\n 'public':2}", "2:2", "comma or }"},
        {"{'custom':[1}}", "1:13", "comma or ]"},
        {"{'custom':[,]}", "1:12", "Put a value"},
        {"{'custom':[1,,]}", "1:14", "Put a value"},
        {"{,}", "1:2", "comma too many"},
        {"{} x", "1:4", "after the end"},
        {"{}{}", "1:3", "after the end"},
        {"{},", "1:3", "after the end"},
        {"{'custom':[1", "1:13", "closing ]"},
        {"{'custom':", "1:11", "closing }"},
        {"{'custom':'a", "1:11", "never closed"},
        {"{'custom':'a\\", "1:13", "backslash"},
        {"{'custom':'a\nb'}", "1:13", "line ends"},
        {"{'custom':'a\tb'}", "1:13", "control character"},
        {"{'custom':'C:\\dir'}", "1:14", "backslash"},
        {"{'custom':'\\u12g4'}", "1:12", "four hexadecimal"},
        {"{'custom':'T\xfcr'}", "1:13", "legacy code page"},
        {"{'custom':'\xc0\xaf'}", "1:12", "not UTF-8"},
        {"{'custom':'\xed\xa0\x80'}", "1:12", "not UTF-8"},
        {"{'custom':'\xe2\x82", "1:12", "not UTF-8"},
        {"{\xe2\x80\x9cobjects\xe2\x80\x9d:[]}", "1:2", "curly quote"},
        {"{\xc2\xa0}", "1:2", "no-break space"},
        {"{\\'custom\\':1}", "1:2", "escaped once too often"},
        {"```json\n{}\n```", "1:1", "Markdown fence"},
        {"# a\n{}", "1:1", "not with #"},
        {"{} /* a", "1:4", "never closed"},
        {"{} /", "1:4", "after the end"},
        {"{'custom':'\xc3\xa9\xf0\x9f\x94\x91' x}", "1:16", "found x"},
        {"{\r\n\t'custom':\r\n\t?}", "3:2", "found ?"},
        {"{\r'custom':\r?}", "3:1", "found ?"},
        {"\xef\xbb\xbf{?}", "1:2", "found ?"},
        {"%7B%0A%7", "2:1", "percent-encoded"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_document(cases[i].input);
        expect_reading(cases[i].input, got.findings, "syntax");
        expect_reading(cases[i].input, got.places, cases[i].place);
        expect_mention(cases[i].input, got.messages, cases[i].cause);
    }
}

static void a_zero_byte_does_not_end_the_text(void **state) {
    (void)state;
    assert_string_equal(read_message_bytes(DT_LITERAL("{\"op\":\"time\"}\0x")).findings, "syntax");
    assert_string_equal(read_message_bytes(DT_LITERAL("{\"op\":\"time\0x\"}")).findings, "syntax");
}

static void raw_json_keeps_its_text_less_comments_and_trailing_commas(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"{ 'b' : 1.50 ,'a':[ 1E2 ]}", "{ 'b' : 1.50 ,'a':[ 1E2 ]}"},
        {"[12345678901234567890,1e999,-0]", "[12345678901234567890,1e999,-0]"},
        {"{'\\u0000':'\\u0000\\ud800','a':1,'a':2}", "{'\\u0000':'\\u0000\\ud800','a':1,'a':2}"},
        {"'\\u0000'", "'\\u0000'"},
        {"1.0000000000000000000000000000000000000000000000000000000000000000000001",
         "1.0000000000000000000000000000000000000000000000000000000000000000000001"},
        {"[1,/* a, ] */2, // b\n]", "[1,2 \n]"},
        {"{'url':'http://a/*b*/,]','q':'\\',}',}", "{'url':'http://a/*b*/,]','q':'\\',}'}"},
        {"[]", "[]"},
        {"false", "false"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        char input[256];
        char expected[256];
        (void)snprintf(input, sizeof input,
                       "{'op':'spawn','object':'a','custom':%s,'preset':'door'}", cases[i].input);
        (void)snprintf(expected, sizeof expected,
                       "'object':'a','id':'a','preset':'door','custom':%s", cases[i].expected);
        expect_reading(input, read_message(input).json, expected);
    }
}

static void what_cjson_would_cut_short_is_refused(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"{'op':'get','object':'a\\u0000b'}", "wrong_type /object"},
        {"{'op':'get','object':'a\\udc00'}", "wrong_type /object"},
        {"{'op':'get','object\\u0000b':'a'}", "unknown_field /\xef\xbf\xbd"},
        {"{'op':'get\\u0000b','object':'a'}", "unknown_op /op"},
        {"{'op':'advance','advanceMs':"
         "1000000000000000000000000000000000000000000000000000000000000000e-60}",
         "wrong_type /advanceMs"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        expect_reading(cases[i].input, read_message(cases[i].input).findings, cases[i].expected);
    }
    assert_string_equal(read_message("{'op':'get','\\u006fbject':'\\ud83d\\udd11\\/'}").json,
                        "'object':'\xf0\x9f\x94\x91/'");
}

static void utf16_is_read_in_both_byte_orders_with_or_without_a_mark(void **state) {
    (void)state;
    static const uint_least16_t units[] = u"\ufeff{\"public\":\"\u00e9\u20ac\U0001f511\"}";
    char bytes[sizeof units];
    size_t size = sizeof units - 2;
    for (size_t big = 0; big < 2; big++) {
        for (size_t i = 0; i < DT_COUNT(units); i++) {
            bytes[2 * i + big] = (char)(units[i] & 0xff);
            bytes[2 * i + !big] = (char)(units[i] >> 8);
        }
        for (size_t skip = 0; skip <= 2; skip += 2) {
            assert_string_equal(
                read_document_with((dt_bytes){bytes + skip, size - skip}, NULL).json,
                "'schemaVersion':2,'public':'\xc3\xa9\xe2\x82\xac\xf0\x9f\x94\x91'");
        }
        // Cut inside the last character, and inside the surrogate pair.
        expect_mention("", read_document_with((dt_bytes){bytes, size - 1}, NULL).messages,
                       "UTF-16");
        expect_mention("", read_document_with((dt_bytes){bytes, size - 6}, NULL).messages,
                       "UTF-16");
    }
}

static void add_units(dt_buffer *out, const uint_least16_t *units) {
    for (; *units; units++) {
        dt_buffer_add(out, (char[]){(char)(*units >> 8), (char)*units}, 2);
    }
}

static void utf16_is_read_across_steps_and_up_to_its_fault(void **state) {
    (void)state;
    dt_buffer text = {0};
    add_units(&text, u"{/*");
    for (int i = 0; i < 20000; i++) {
        add_units(&text, u"\U0001f511\u20ac");
    }
    add_units(&text, u"*/\"public\":\"\U0001f511\"}");
    assert_string_equal(read_document_with(dt_buffer_bytes(&text), NULL).json,
                        "'schemaVersion':2,'public':'\xf0\x9f\x94\x91'");
    // The last pair loses its second half.
    text.data[text.size - 6] = 0;
    dt_source source = {0};
    dt_findings findings = {.kept_max = 1};
    dt_source_start(&source, dt_buffer_bytes(&text));
    while (dt_source_step(&source, 1, &findings) == DT_MORE) {
    }
    assert_int_equal(dt_findings_total(&findings), 1);
    assert_int_equal(source.text.size, strlen("{/**/\"public\":\"") + 20000 * (size_t)7);
    dt_findings_free(&findings);
    dt_buffer_free(&source.decoded);
    dt_buffer_free(&text);
}

static const char *nested(const char *before, size_t depth, const char *after) {
    static char text[512];
    char brackets[256] = "";
    memset(brackets, '[', depth);
    memset(brackets + depth, ']', depth);
    (void)snprintf(text, sizeof text, "%s%s%s", before, brackets, after);
    return text;
}

static void whatever_nests_deeply_enough_to_spawn_can_be_restored(void **state) {
    (void)state;
    const char *spawn = "{'op':'spawn','object':'a','preset':'door','custom':";
    const char *listed = "{'objects':[{'id':'a','preset':'door','custom':";
    assert_string_equal(read_message(nested(spawn, 31, "}")).findings, "");
    expect_mention(spawn, read_message(nested(spawn, 32, "}")).messages,
                   "32 levels that --max-nesting");
    assert_string_equal(read_document(nested(listed, 31, "}]}")).findings, "");
    assert_string_equal(read_document(nested(listed, 32, "}]}")).findings, "syntax");
    assert_string_equal(read_document(nested("{'custom':", 31, "}")).findings, "");
    assert_string_equal(read_document(nested("{'custom':", 32, "}")).findings, "syntax");
}

// The scanner must never pass text that cJSON then refuses, which would read as "out of memory",
// and a bag that is accepted must be sound, which the rig checks.
static void no_small_damage_gets_past_the_scanner(void **state) {
    (void)state;
    static const char sound[] = "{'op':'spawn','object':'a','preset':'lever',/*c*/"
                                "'position':[1,-2.5e1,10],'tags':['\\u00e9',7,],"
                                "'initial':3,'custom':{'k':[null,'\\''],},'effects':[{'on':'"
                                "changed','do':'set','value':1}]}";
    static const char damage[] = "\"\\/*,:[]{}0-.eu \n\xc3";
    size_t accepted = 0;
    for (size_t at = 0; at < sizeof sound - 1; at++) {
        for (size_t i = 0; i < sizeof damage; i++) {
            char text[sizeof sound];
            memcpy(text, sound, sizeof text);
            text[at] = damage[i];
            reading_result got = read_message(text);
            assert_int_not_equal(got.error, DT_ERROR_UNAVAILABLE);
            accepted += got.error == DT_OK;
        }
    }
    assert_in_range(accepted, 100, 1000);
}

static void plain_text_ends_at_the_first_byte_that_is_not_wherever_that_stands(void **state) {
    (void)state;
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        bool is_plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
        for (size_t at = 0; at < 19; at++) {
            char text[] = " !#[]~ !#[]~ !#[]~ ";
            text[at] = (char)byte;
            assert_int_equal(dt_json_plain_length((dt_bytes){text, 19}), is_plain ? 19 : at);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_syntax_error_has_its_place_and_its_cause),
        cmocka_unit_test(a_zero_byte_does_not_end_the_text),
        cmocka_unit_test(raw_json_keeps_its_text_less_comments_and_trailing_commas),
        cmocka_unit_test(what_cjson_would_cut_short_is_refused),
        cmocka_unit_test(utf16_is_read_in_both_byte_orders_with_or_without_a_mark),
        cmocka_unit_test(utf16_is_read_across_steps_and_up_to_its_fault),
        cmocka_unit_test(whatever_nests_deeply_enough_to_spawn_can_be_restored),
        cmocka_unit_test(no_small_damage_gets_past_the_scanner),
        cmocka_unit_test(plain_text_ends_at_the_first_byte_that_is_not_wherever_that_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
