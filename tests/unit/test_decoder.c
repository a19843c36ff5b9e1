// Requests, messages and batches to bags.
#include "reading_rig.h"

#define PRESS(members) "{'op':'press','object':'o'," members "}"
#define SET(members) "{'op':'set','object':'o'," members "}"
#define SPAWN(members) "{'op':'spawn','object':'o'," members "}"

static void every_spelling_gives_the_plain_bag(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"{'requestId':'r','actor':'a','object':'o','op':'press'}",
         "'object':'o','actor':'a','requestId':'r'"},
        {"{'OP':'Get_Actor','Actor':'a','request_id':'r'}", "'actor':'a','requestId':'r'"},
        {"{'op':'cancel','object':'o','REASON':'CancelledByAbility'}",
         "'object':'o','reason':'cancelled_by_ability'"},
        {PRESS("'actor':17,'ifSerial':3.0"), "'object':'o','actor':'17','ifSerial':3"},
        {PRESS("'actor':1.7e1,'ifSerial':'3e0'"), "'object':'o','actor':'17','ifSerial':3"},
        {PRESS("'actor':-9007199254740991"), "'object':'o','actor':'-9007199254740991'"},
        {PRESS("'actor':9007199254740992"), "'object':'o','actor':'9007199254740992'"},
        {PRESS("'actor':'{AB-12}'"), "'object':'o','actor':'{AB-12}'"},
        {PRESS("'command':'','point':null,'ifSerial':0,'pose':[],'tags':'','override':null"),
         "'object':'o'"},
        {PRESS("'pose':{'position':null,'facing':''}"), "'object':'o'"},
        {PRESS("'tags':{},'override':[]"), "'object':'o','tags':[],'override':{}"},
        {PRESS("'pose':{'facing':[0,0,0],'position':{'Z':3,'y':'2','x':-0.0}}"),
         "'object':'o','pose':{'position':{'x':0,'y':2,'z':3}}"},
        {SET("'value':-2147483648,'open':'TRUE','locked':false"),
         "'object':'o','value':-2147483648,'open':true,'locked':false"},
        {SET("'value':0"), "'object':'o','value':0"},
        {"%7b%22op%22%3a+%22get%22,%22object%22:%22a+b%2Bc%22%7D", "'object':'a b+c'"},
        {"\xef\xbb\xbf// hello\r\n{'op':'time',}", ""},
        {SPAWN("'origin':'document','preset':'door','id':'o','requestId':'r','tags':['a','b','a'],'"
               "custom':''"),
         "'object':'o','requestId':'r','id':'o','preset':'door','tags':['a','b']"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_message(cases[i].input);
        expect_reading(cases[i].input, got.findings, "");
        expect_reading(cases[i].input, got.json, cases[i].expected);
    }
}

static void a_fault_names_its_field_and_its_cause(void **state) {
    (void)state;
    static const struct {
        const char *input, *fault, *cause;
    } cases[] = {
        {PRESS("'ifSerial':3.5"), "wrong_type /ifSerial",
         "ifSerial must be a whole number, not 3.5"},
        {PRESS("'ifSerial':'2.000'"), "wrong_type /ifSerial", "thousands separator"},
        {PRESS("'ifSerial':'1,5'"), "wrong_type /ifSerial", "whole number"},
        {PRESS("'ifSerial':'NaN'"), "wrong_type /ifSerial", "whole number"},
        {PRESS("'ifSerial':-1"), "out_of_bounds /ifSerial", "from 1 to 9007199254740991"},
        {PRESS("'ifSerial':1e999"), "out_of_bounds /ifSerial", "finite"},
        {PRESS("'actor':9007199254740993"), "bad_id /actor", "Quote it: '9007199254740993'"},
        {PRESS("'actor':1.5"), "wrong_type /actor", "1.5"},
        {PRESS("'actor':true"), "wrong_type /actor", "not true"},
        {PRESS("'actor':'a\\nb'"), "bad_id /actor", "control character"},
        {PRESS("'actor':'a\\u0085'"), "bad_id /actor", "control character"},
        {PRESS("'actor':'a','Actor':'a'"), "duplicate_field /Actor", "twice"},
        {PRESS("'if_serial':null,'ifSerial':1"), "duplicate_field /ifSerial", "twice"},
        {PRESS("'op':'remove'"), "duplicate_field /op", "twice"},
        {PRESS("'atcor':'a'"), "unknown_field /atcor", "Did you mean 'actor'?"},
        {PRESS("'actorId':null"), "unknown_field /actorId", "Did you mean 'actor'?"},
        {PRESS("'_actor':'a'"), "unknown_field /_actor", "Did you mean 'actor'?"},
        {PRESS("'a/b~':1"), "unknown_field /a~1b~0", "nearest name"},
        {PRESS("'definition':{}"), "unknown_field /definition", "nearest name"},
        {PRESS("'enabled':true"), "unknown_field /enabled", "belongs elsewhere"},
        {PRESS("'tags':'a'"), "wrong_type /tags", "a list"},
        {PRESS("'tags':['a','']"), "bad_id /tags/1", "tags[1] is empty"},
        {PRESS("'tags':[null]"), "wrong_type /tags/0", "not null"},
        {PRESS("'pose':[1,2,3]"), "wrong_type /pose", "an object"},
        {PRESS("'pose':{'facing':[1,0,0]}"), "missing_field /pose", "position is missing"},
        {PRESS("'pose':{'postion':[1,2,3]}"), "unknown_field /pose/postion", "'position'"},
        {PRESS("'pose':{'position':[1]}"), "wrong_type /pose/position", "has 1"},
        {PRESS("'pose':{'position':[1,2,3,4]}"), "wrong_type /pose/position", "has 4"},
        {PRESS("'pose':{'position':{'x':1,'z':2}}"), "wrong_type /pose/position", "x and y"},
        {PRESS("'pose':{'position':{'x':1,'X':2,'z':3}}"), "duplicate_field /pose/position/X",
         "twice"},
        {PRESS("'pose':{'position':[1,null,3]}"), "wrong_type /pose/position/1", "a number"},
        {PRESS("'pose':{'position':[1,2,1e10]}"), "out_of_bounds /pose/position/2", "1000000000"},
        {PRESS("'pose':{'position':'(1, 2, 3)'}"), "wrong_type /pose/position", "[1, 2, 3]"},
        {PRESS("'override':{'holdMs':-1}"), "out_of_bounds /override/holdMs", "from 0"},
        {PRESS("'override':{'effects':[{'do':'set'}]}"), "missing_field /override/effects/0",
         "needs value"},
        {SET("'value':2147483648"), "out_of_bounds /value", "2147483647"},
        {SET("'open':1"), "wrong_type /open", "true or false"},
        {SET("'open':'yes'"), "wrong_type /open", "true or false"},
        {"{'op':'cancel','object':'o','reason':'locked'}", "wrong_type /reason", "released"},
        {"{'op':'press','object':''}", "missing_field", "object is missing"},
        {"{'op':'export'}", "unknown_op /op", "press, cancel"},
        {"{'object':'o'}", "unknown_op", "op is missing"},
        {"{'op':null}", "unknown_op", "op is missing"},
        {"", "unknown_op", "op is missing"},
        {"[1]", "wrong_type", "an object"},
        {"null", "wrong_type", "not null"},
        {SPAWN("'name':'x'"), "missing_field", "preset is missing"},
        {SPAWN("'preset':'door','id':'p'"), "duplicate_field /id", "agree"},
        {SPAWN("'preset':'lever','locked':true"), "unknown_field /locked", "of a door"},
        {SPAWN("'preset':'door','holdMs':'soon'"), "wrong_type /holdMs", "soon"},
        {SPAWN("'preset':'dor'"), "invalid_document /preset, unknown_preset /preset", "'door'"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_message(cases[i].input);
        expect_reading(cases[i].input, got.findings, cases[i].fault);
        expect_mention(cases[i].input, got.messages, cases[i].cause);
    }
}

static void a_spawn_is_clamped_and_its_findings_do_not_linger(void **state) {
    (void)state;
    reading_result got = read_message(SPAWN("'preset':'toggle','taps':0,'initial':7"));
    assert_string_equal(got.findings, "clamped /taps, clamped /initial");
    assert_string_equal(got.json, "'object':'o','id':'o','preset':'toggle','taps':1,'initial':1");
    assert_string_equal(read_message("{'op':'time'}").findings, "");
}

static void parameters_are_read_by_type_and_must_agree_with_the_body(void **state) {
    (void)state;
    static const struct {
        dt_op op;
        const char *query, *body, *expected;
    } cases[] = {
        {DT_OP_LIST, "LIMIT=3.0&tag=7&after=", "", "'tag':'7','limit':3"},
        {DT_OP_EVENTS, "wait_ms=3e0&types=State%2ChandedOff", "[]",
         "'waitMs':3,'types':['state','handed_off']"},
        {DT_OP_STREAM, "tags=z&objects=a%2Cb,c+d", "",
         "'objects':['a,b','a','b','c d'],'tags':['z']"},
        {DT_OP_APPLY, "prune=1", "", "'prune':true"},
        {DT_OP_PRESS, "object=17&requestId=r", "{'object':17,'actor':'a'}",
         "'object':'17','actor':'a','requestId':'r'"},
        {DT_OP_PRESS, "object=o", "{'object':'p'}", "duplicate_field"},
        {DT_OP_PRESS, "object=o", "{'op':'press'}", "unknown_field /op"},
        {DT_OP_PRESS, "object=a%00b", "", "bad_id"},
        {DT_OP_PRESS, "object=%FC", "", "bad_id"},
        {DT_OP_PRESS, "object=o&pose=1", "", "wrong_type"},
        {DT_OP_SPAWN, "object=o", "", "missing_field"},
        {DT_OP_LIST, "limit=3.5", "", "wrong_type"},
        {DT_OP_LIST, "limt=3", "", "unknown_field"},
        {DT_OP_EVENTS, "types=state&types=tags", "", "duplicate_field"},
        {DT_OP_EVENTS, "types=stat", "", "wrong_type"},
        {DT_OP_ADVANCE, "", "", "missing_field"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_request(cases[i].op, cases[i].query, cases[i].body);
        expect_reading(cases[i].query, got.error ? got.findings : got.json, cases[i].expected);
    }
}

static void a_failed_message_still_gives_its_request_id(void **state) {
    (void)state;
    dt_limits limits = dt_limits_default();
    dt_decoder *decoder = dt_decoder_create(&limits);
    assert_non_null(decoder);
    static const struct {
        const char *input;
        dt_op op;
        const char *id;
    } cases[] = {
        {"{'op':'press','actor':[],'x':1,'requestId':7}", DT_OP_PRESS, "7"},
        {"{'op':'dance','object':'o','request_id':'r'}", DT_OPS_COUNT, "r"},
        {"{'op':'spawn','requestId':'s'}", DT_OP_SPAWN, "s"},
        {"{'op':'press','requestId':'r'", DT_OPS_COUNT, ""},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        dt_request request;
        dt_problem problem;
        assert_false(
            dt_decode_message(decoder, NULL, reading_input(cases[i].input), &request, &problem));
        assert_int_equal(request.op, cases[i].op);
        assert_true(dt_bytes_equal(request.fields.request_id, dt_string(cases[i].id)));
    }
    dt_decoder_destroy(decoder);
}

static dt_error split(const char *body, dt_buffer *messages) {
    dt_limits limits = dt_limits_default();
    limits.batch_ops = 3;
    dt_decoder *decoder = dt_decoder_create(&limits);
    assert_non_null(decoder);
    dt_request request;
    dt_problem problem = {0};
    dt_buffer_clear(messages);
    dt_decode_batch(decoder, reading_input(body), NULL, 0, &request, messages, &problem);
    dt_decoder_destroy(decoder);
    return problem.error;
}

static void a_batch_is_split_into_the_texts_of_its_operations(void **state) {
    (void)state;
    dt_buffer messages = {0};
    assert_int_equal(split("{'types':['state'],'Ops':[{'a':[[1]], /*]*/}, 7 ,'x',]}", &messages),
                     DT_OK);
    assert_true(dt_bytes_equal(dt_buffer_bytes(&messages),
                               DT_LITERAL("\022{\"a\":[[1]], /*]*/}\0017\003\"x\"")));
    assert_int_equal(split("{'ops':{}}", &messages), DT_OK);
    assert_int_equal(messages.size, 0);
    assert_int_equal(split("{'ops':[1,2,3,4]}", &messages), DT_ERROR_TOO_LARGE);
    assert_int_equal(split("{'ops':{'op':'time'}}", &messages), DT_ERROR_WRONG_TYPE);
    assert_int_equal(split("[{'op':'time'}]", &messages), DT_ERROR_WRONG_TYPE);
    assert_int_equal(split("{'ops':[],'ops':[1]}", &messages), DT_ERROR_DUPLICATE_FIELD);
    assert_int_equal(split("{'op':[]}", &messages), DT_ERROR_UNKNOWN_FIELD);
    assert_int_equal(split("{'ops':[{'a':nul}]}", &messages), DT_ERROR_SYNTAX);
    dt_buffer_free(&messages);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_plain_bag),
        cmocka_unit_test(a_fault_names_its_field_and_its_cause),
        cmocka_unit_test(a_spawn_is_clamped_and_its_findings_do_not_linger),
        cmocka_unit_test(parameters_are_read_by_type_and_must_agree_with_the_body),
        cmocka_unit_test(a_failed_message_still_gives_its_request_id),
        cmocka_unit_test(a_batch_is_split_into_the_texts_of_its_operations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
