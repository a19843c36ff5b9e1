// World documents: every finding, the limits, and the slicing of the work.
#include "reading_rig.h"

#include <stdio.h>

#define OBJECTS(list) "{'objects':[" list "]}"
#define DOOR(members) OBJECTS("{'id':'a','preset':'door'," members "}")
#define ON_CHANGE(id, members) \
    "{'id':'" id "','preset':'door','effects':[{'on':'changed','do':'open'," members "}]}"

static void expect_findings(const reading_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        expect_reading(cases[i].input, read_document(cases[i].input).findings, cases[i].expected);
    }
}

static void each_error_is_found_where_it_is(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"", ""},
        {"[]", ""},
        {"{'$schema':'x','objects':{},'presets':null,'settings':[],'timers':''}", ""},
        {"[{'id':'a'}]", "wrong_type"},
        {"7", "wrong_type"},
        {"{'objcts':[]}", "unknown_field /objcts"},
        {"{'objects':[],'Objects':[]}", "duplicate_field /Objects"},
        {"{'objects':{'a':{}}}", "wrong_type /objects"},
        {"{'destroyed':['a','a',{}]}", "wrong_type /destroyed/2"},
        {OBJECTS("null,{}"),
         "wrong_type /objects/0, missing_field /objects/1, missing_field /objects/1"},
        {DOOR("'positions':3"), "unknown_field /objects/0/positions"},
        {DOOR("'extends':'door'"), "unknown_field /objects/0/extends"},
        {DOOR("'commands':[{'name':'x'}]"), "unknown_field /objects/0/commands/0/name"},
        {DOOR("'commands':[{'id':'use'},{}]"), "duplicate_id /objects/0/commands/1"},
        {DOOR("'points':[{'id':'p','position':[0,0,0]},{'ID':'p','position':[1,0,0]}]"),
         "duplicate_id /objects/0/points/1/ID"},
        {DOOR("'effects':[{'do':'set'},{'do':'add_tag','tag':''},{'do':'cooldown'},{}]"),
         "missing_field /objects/0/effects/0, missing_field /objects/0/effects/1, "
         "missing_field /objects/0/effects/2, missing_field /objects/0/effects/3"},
        {DOOR("'effects':[{'do':'set','value':'x'}]"), "wrong_type /objects/0/effects/0/value"},
        {DOOR("'commands':[{'effects':[{'on':'changed','do':'lock'}]}]"),
         "wrong_type /objects/0/commands/0/effects/0/on"},
        {OBJECTS("{'id':7,'preset':'door'},{'id':'7','preset':'door'}"),
         "duplicate_id /objects/1/id"},
        {OBJECTS("{'id':'a','preset':'Door'}"), "unknown_preset /objects/0/preset"},
        {"{'presets':[{'id':'door','extends':'hold'}]}", "duplicate_id /presets/0/id"},
        {"{'presets':[{'id':'p','extends':'hold'},{'id':'p','extends':'hold'}]}",
         "duplicate_id /presets/1/id"},
        {"{'presets':[{'id':'p','extends':'hold','open':true}]}", "unknown_field /presets/0/open"},
        {"{'objects':[{'id':'a','preset':'p'}],'presets':[{'id':'p','extends':'q'}]}",
         "unknown_preset /presets/0/extends"},
        {"{'objects':[{'id':'a','preset':'p'}],'presets':[{'id':'p','extends':'q'},{'id':'q','"
         "extends':'p'}]}",
         "preset_cycle /presets/0/extends, preset_cycle /presets/1/extends"},
        {"{'actors':[{'id':'a'},{'id':'a'}]}", "duplicate_id /actors/1/id"},
        {"{'blockers':[{'id':'b','center':[0,0,0],'size':[1,1,1]},{'id':'b','center':[0,0,0],'size'"
         ":[1,1,1]}]}",
         "duplicate_id /blockers/1/id"},
        {"{'destroyed':['a'],'timers':[{'kind':'effect','object':'a','inMs':1}]}",
         "missing_field /timers/0"},
    };
    expect_findings(cases, DT_COUNT(cases));
}

static void each_warning_is_given_only_where_it_applies(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {DOOR("'commands':[{'id':'x','priority':1},{'id':'y','priority':2,'payload':{'kind':'"
              "montage'}}]"),
         "command_skipped /objects/0/commands/1/payload"},
        {DOOR("'payload':{'kind':'event'}"), "command_skipped /objects/0/payload"},
        {DOOR("'commands':[{'id':'x'},{'id':'y'}]"), "binding_conflict /objects/0/commands/1"},
        {DOOR("'commands':[{'id':'x'},{'id':'y','holdMs':9},{'id':'z','requires':{'tag':'t'}}]"),
         ""},
        {DOOR("'effects':[{'do':'open','target':'b'},{'do':'open','targetTag':'t'},{'do':'enable','"
              "command':'c'}]"),
         "unknown_target /objects/0/effects/0/target, unknown_target "
         "/objects/0/effects/1/targetTag, "
         "unknown_target /objects/0/effects/2/command"},
        {DOOR("'effects':[{'do':'enable','target':'a','command':'use'},{'do':'enable','target':'a',"
              "'command':'c'}]"),
         "unknown_target /objects/0/effects/1/command"},
        {DOOR("'commands':[{'point':'p','variants':[{'when':{'any':[{},{'not':{'object':'b'}}]}}]}"
              "]"),
         "unknown_target /objects/0/commands/0/point, "
         "unknown_target /objects/0/commands/0/variants/0/when/any/1/not/object"},
        {"{'destroyed':['gone'],'objects':[" ON_CHANGE(
             "a", "'target':'gone','targetTag':'t'") ",{'id':'b','preset':'door','tags':['t']}]}",
         ""},
        {"{'presets':[{'id':'p','extends':'door','requires':{'object':'x'}}],'objects':[{'id':'a','"
         "preset':'p'},{'id':'b','preset':'p'}]}",
         "unknown_target /presets/0/requires/object"},
        {"{'blockers':[{'id':'b','center':[0,0,0],'size':[1,1,1],'object':'x'}]}",
         "unknown_target /blockers/0/object"},
        {OBJECTS(ON_CHANGE("a", "'target':'b'") "," ON_CHANGE("b", "'target':'a'")),
         "effect_cycle /objects/1/effects/0"},
        {OBJECTS(ON_CHANGE("a", "'target':'b'") "," ON_CHANGE("b", "'target':'a','afterMs':1")),
         ""},
        {OBJECTS(ON_CHANGE("a", "'afterMs':0")), "effect_cycle /objects/0/effects/0"},
        {OBJECTS(ON_CHANGE("a", "'when':{'equals':0}")), ""},
        {DOOR(
             "'tags':['t'],'effects':[{'do':'lock'},{'on':'changed','do':'open','targetTag':'t'}]"),
         "effect_cycle /objects/0/effects/1"},
        {OBJECTS("{'id':'a','preset':'pickup','item':'i'},{'id':'b','preset':'pickup'},{'id':'c','"
                 "preset':'pickup'}"),
         "pickup_without_item /objects/1, pickup_without_item /objects/2"},
        {OBJECTS("{'id':'a','preset':'pickup','item':'i','cooldownMs':5}"),
         "pickup_cooldown /objects/0/cooldownMs"},
        {"{'timers':[{'kind':'cooldown','object':'x','inMs':1}]}",
         "unknown_target /timers/0/object"},
        {DOOR("'range':380"), ""},
        {DOOR("'range':381"), "gather_slack /objects/0/range"},
        {"{'objects':[{'id':'a','preset':'door','range':3.8}],'settings':{'unitsPerMeter':1}}", ""},
    };
    expect_findings(cases, DT_COUNT(cases));
}

static void a_number_is_clamped_once_and_at_the_documents_scale(void **state) {
    (void)state;
    static const struct {
        const char *input, *findings, *result;
    } cases[] = {
        {"{'objects':[{'id':'a','preset':'door','range':0.01}],'settings':{'unitsPerMeter':1}}",
         "clamped /objects/0/range", "'range':0.1}"},
        {"{'settings':{'reachTolerance':101,'unitsPerMeter':1}}",
         "clamped /settings/reachTolerance", "'reachTolerance':100}"},
        {"{'settings':{'unitsPerMeter':7},'objects':[{'id':'a','preset':'door','range':0.7}]}", "",
         "'range':0.7}"},
        {OBJECTS("{'id':'a','preset':'lever','positions':3,'initial':99}"),
         "clamped /objects/0/initial", "'initial':2,"},
        {OBJECTS("{'id':'a','preset':'lever','initial':-1}"), "clamped /objects/0/initial",
         "'initial':0}"},
        {"{'presets':[{'id':'p','extends':'lever','initial':5}],'objects':[{'id':'a','preset':'p','"
         "positions':8},{'id':'b','preset':'p'}]}",
         "clamped /objects/1",
         "{'id':'a','preset':'p','positions':8},{'id':'b','preset':'p','initial':1}"},
        {DOOR("'coop':{'max':2,'min':3}"), "clamped /objects/0/coop/max", "{'min':3,'max':3}"},
        {DOOR("'position':[0,0,-2e9]"), "clamped /objects/0/position/2", "'z':-1000000000}"},
        {"{'blockers':[{'id':'b','center':[0,0,0],'size':[1,-2,3],'rotation':[0,0,0,0]}]}",
         "clamped /blockers/0/size/1", "'y':2,'z':3}}]"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_document(cases[i].input);
        expect_reading(cases[i].input, got.findings, cases[i].findings);
        expect_mention(cases[i].input, got.json, cases[i].result);
    }
}

static void one_pass_gives_every_finding_in_the_order_of_the_text(void **state) {
    (void)state;
    reading_result got = read_document("{'objects': [\n"
                                       "  {'id': 'a', 'preset': 'dor', 'holdMss': 1},\n"
                                       "  {'id': 'a', 'preset': 'pickup', 'taps': 0,\n"
                                       "   'requires': {'object': 'b'}}],\n"
                                       " 'settings': {'clock': 3}}");
    assert_int_equal(got.error, DT_ERROR_INVALID_DOCUMENT);
    assert_string_equal(got.findings,
                        "unknown_preset /objects/0/preset, unknown_field /objects/0/holdMss, "
                        "pickup_without_item /objects/1, duplicate_id /objects/1/id, "
                        "clamped /objects/1/taps, unknown_target /objects/1/requires/object, "
                        "wrong_type /settings/clock");
    assert_string_equal(got.places, "2:25 2:32 3:3 3:10 3:43 4:27 5:24");
    expect_mention("", got.messages, "4 errors, the first at line 2, column 25");
}

// `head`, then `count` copies of `item` in which # is the copy's number and + the next, then
// `tail`.
static reading_result read_many(const char *head, size_t count, const char *item, const char *tail,
                                const dt_limits *limits) {
    dt_buffer text = {0};
    dt_buffer_add_bytes(&text, dt_string(head));
    for (size_t i = 0; i < count; i++) {
        for (const char *at = item; *at; at++) {
            char piece[24] = {*at};
            if (*at == '#' || *at == '+') {
                (void)snprintf(piece, sizeof piece, "%zu", i + (*at == '+'));
            }
            dt_buffer_add_bytes(&text, dt_string(piece));
        }
    }
    dt_buffer_add(&text, tail, strlen(tail) + 1);
    assert_false(text.failed);
    reading_result got = read_document_with(reading_input(text.data), limits);
    dt_buffer_free(&text);
    return got;
}

static void each_limit_holds_exactly(void **state) {
    (void)state;
    dt_limits limits = dt_limits_default();
    limits.objects = limits.commands = limits.actors = 3;
    static const struct {
        const char *head, *item, *tail;
        size_t most;
        const char *flag;
    } cases[] = {
        {"{'destroyed':['x'],'objects':[", "{'id':#,'preset':'door'},", "]}", 2, "--max-objects"},
        {"{'objects':[{'id':'a','preset':'door','commands':[", "{'id':#,'priority':#},", "]}]}", 3,
         "--max-commands"},
        {"{'actors':[", "{'id':#},", "]}", 3, "--max-actors"},
        // Without its custom text the entry is 156 bytes. The first object must not vouch for it.
        {"{'objects':[{'id':'b','preset':'door'},{'id':'a','preset':'door','custom':'", "x", "'}]}",
         8192 - 156, "--max-entry-bytes"},
        {"{'objects':[{'id':'b','preset':'p','custom':1},{'id':'a','preset':'p'}],'presets':[{'id':"
         "'p','extends':'door','custom':'",
         "x", "'}]}", 8192 - 156, "--max-entry-bytes"},
        {"{'custom':'", "x", "'}", 65536 - 2, "65536"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        const char *head = cases[i].head;
        expect_reading(
            head, read_many(head, cases[i].most, cases[i].item, cases[i].tail, &limits).findings,
            "");
        reading_result over =
            read_many(head, cases[i].most + 1, cases[i].item, cases[i].tail, &limits);
        assert_int_equal(over.error, DT_ERROR_TOO_LARGE);
        expect_mention(head, over.messages, cases[i].flag);
    }
}

static void a_chain_of_presets_may_be_64_long(void **state) {
    (void)state;
    const char *head = "{'objects':[{'id':'a','preset':0}],'presets':[";
    const char *link = "{'id':#,'extends':+},";
    assert_string_equal(read_many(head, 63, link, "{'id':63,'extends':'door'}]}", NULL).findings,
                        "");
    assert_string_equal(read_many(head, 64, link, "{'id':64,'extends':'door'}]}", NULL).findings,
                        "preset_cycle /objects/0/preset");
}

static void warnings_do_not_crowd_out_an_error(void **state) {
    (void)state;
    reading_result got = read_many("{'objects':[", 600, "{'id':#,'preset':'pickup'},",
                                   "{'id':'z','preset':'no'}]}", NULL);
    assert_int_equal(got.error, DT_ERROR_INVALID_DOCUMENT);
    expect_mention("", got.findings, "/objects/499, unknown_preset /objects/600/preset, truncated");
    expect_mention("", got.messages, "100 more findings");
}

static void a_long_cycle_needs_no_deep_recursion(void **state) {
    (void)state;
    reading_result got = read_many("{'objects':[", 20000, ON_CHANGE("#", "'target':+") ",",
                                   ON_CHANGE("20000", "'target':0") "]}", NULL);
    assert_string_equal(got.findings, "effect_cycle /objects/20000/effects/0");
}

static void no_kind_of_bulk_is_read_in_one_step(void **state) {
    (void)state;
    static const struct {
        const char *head, *item, *tail;
        dt_error error;
    } cases[] = {
        {"{'objects':[", "{'id':#,'preset':'door'},", "]}", DT_OK},
        {"{'objects':[", "                        ", "]}", DT_OK},
        {"{", "/* nothing to see here */", "}", DT_OK},
        {"%7B", "%20%20%20%20%20%20%20%20", "%7D", DT_OK},
        {"{", "'unknown member #':null,", "}", DT_ERROR_INVALID_DOCUMENT},
        {"{'custom':[", "0,0,0,0,0,0,0,0,0,0,0,0,", "]}", DT_ERROR_TOO_LARGE},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_many(cases[i].head, 40000, cases[i].item, cases[i].tail, NULL);
        assert_int_equal(got.error, cases[i].error);
        assert_in_range(got.steps, 6, 200);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_error_is_found_where_it_is),
        cmocka_unit_test(each_warning_is_given_only_where_it_applies),
        cmocka_unit_test(a_number_is_clamped_once_and_at_the_documents_scale),
        cmocka_unit_test(one_pass_gives_every_finding_in_the_order_of_the_text),
        cmocka_unit_test(each_limit_holds_exactly),
        cmocka_unit_test(a_chain_of_presets_may_be_64_long),
        cmocka_unit_test(warnings_do_not_crowd_out_an_error),
        cmocka_unit_test(a_long_cycle_needs_no_deep_recursion),
        cmocka_unit_test(no_kind_of_bulk_is_read_in_one_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
