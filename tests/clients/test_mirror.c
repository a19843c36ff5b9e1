// What only the C client faces: damaged input, failed allocations, and handles.
#include <detent/mirror.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cJSON.h>
#include <cmocka.h>

#define HELLO "{'type':'hello','resumed':%s,'now':0,'cursorPrefix':'t.','seq':10,'at':1000}"
#define STATE "'value':0,'phase':'idle','phaseStart':0,'phaseEnd':0,'serial':1"
#define ENTRY "{'id':'%s','handle':%d,'kind':'door'," STATE "}"
#define SNAPSHOT "{'type':'snapshot','last':true,'cursor':'t.10','objects':[" ENTRY "]}"
#define SPAWNED "{'type':'events','cursor':'t.10','events':[{'type':'spawned','entry':" ENTRY "}]}"
#define REMOVED "{'type':'events','cursor':'t.10','events':[{'type':'removed','object':'%s'}]}"

// The allocation that fails, counted from 1. At 0 none does.
static int allocations_until_failure;

static bool allocation_fails(void) {
    return allocations_until_failure > 0 && --allocations_until_failure == 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static void *failing_malloc(size_t size) {
    return allocation_fails() ? NULL : malloc(size);
}

// Single quotes stand for double ones.
__attribute__((format(printf, 2, 3))) static dt_mirror_result feed(dt_mirror *mirror,
                                                                   const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return dt_mirror_feed_text(mirror, text, (size_t)size, 0);
}

static dt_mirror *mirror_with_door(const dt_mirror_callbacks *callbacks) {
    dt_mirror *mirror = dt_mirror_create(callbacks);
    assert_int_equal(feed(mirror, HELLO, "false"), DT_MIRROR_OK);
    assert_int_equal(feed(mirror, SNAPSHOT, "door", 5), DT_MIRROR_OK);
    return mirror;
}

static void flip(dt_mirror *mirror, int handle) {
    const uint8_t change[] = {0x01, (uint8_t)(handle | 128), (uint8_t)(handle >> 7), 1};
    assert_int_equal(dt_mirror_feed_binary(mirror, change, sizeof change, 0), DT_MIRROR_OK);
}

static int32_t value_of(const dt_mirror *mirror, const char *id) {
    const dt_mirror_object *object = dt_mirror_find(mirror, id);
    return object ? object->state.value : -1;
}

static void expect_untouched_and_waiting(dt_mirror *mirror) {
    assert_int_equal(value_of(mirror, "door"), 0);
    assert_string_equal(dt_mirror_cursor(mirror), "t.10");
    assert_int_equal(dt_mirror_feed_binary(mirror, "\x01\x05\x01", 3, 0), DT_MIRROR_OUT_OF_STEP);
    assert_int_equal(feed(mirror, REMOVED, "door"), DT_MIRROR_OUT_OF_STEP);
    assert_int_equal(feed(mirror, HELLO, "true"), DT_MIRROR_OK);
}

static void a_damaged_binary_message_changes_nothing(void **state) {
    (void)state;
    dt_mirror *mirror = mirror_with_door(NULL);
    const char cut[] = "\x01\x05\x01\x67\x05\x01\xe8\x03\x81\x01\x91\x4e";
    for (size_t size = 4; size < sizeof cut - 1; size++) {
        assert_int_equal(dt_mirror_feed_binary(mirror, cut, size, 0), DT_MIRROR_MALFORMED);
        expect_untouched_and_waiting(mirror);
    }
    const char *const oversized[] = {
        "",
        "\x01\x05\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", // A varint of ten bytes.
        "\x01\x05\xff\xff\xff\xff\xff\xff\xff\x7f",         // A seq past 2^53.
        "\x03\x05\x01\xff\xff\xff\xff\x7f",                 // A value past 32 bits.
    };
    for (size_t i = 0; i < sizeof oversized / sizeof *oversized; i++) {
        assert_int_equal(dt_mirror_feed_binary(mirror, oversized[i], strlen(oversized[i]), 0),
                         DT_MIRROR_MALFORMED);
        expect_untouched_and_waiting(mirror);
    }
    assert_int_equal(dt_mirror_feed_binary(mirror, cut, sizeof cut - 1, 0), DT_MIRROR_OK);
    assert_int_equal(value_of(mirror, "door"), -65);
    dt_mirror_destroy(mirror);
}

static void a_damaged_text_message_changes_nothing(void **state) {
    (void)state;
    dt_mirror *mirror = mirror_with_door(NULL);
    const char *const seconds[] = {
        "{'type':'state','object':'door'}",
        "{'type':'state','object':'door','value':1e99," STATE "}",
        "{'type':'state','object':'door','serial':'2'," STATE "}",
        "{'type':'spawned','entry':[]}",
        "7",
        "{'type':",
    };
    for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++) {
        assert_int_equal(feed(mirror,
                              "{'type':'events','events':[{'type':'removed','object':'door'},%s]}",
                              seconds[i]),
                         DT_MIRROR_MALFORMED);
        expect_untouched_and_waiting(mirror);
    }
    assert_int_equal(feed(mirror, "{'type':'events','events':[],'cursor':'%0200d'}", 1),
                     DT_MIRROR_MALFORMED);
    expect_untouched_and_waiting(mirror);
    dt_mirror_destroy(mirror);
}

static void an_answer_ahead_of_the_stream_does_not_derail_binary_changes(void **state) {
    (void)state;
    dt_mirror *mirror = mirror_with_door(NULL);
    const char batch[] = "{\"results\":[{\"object\":{\"id\":\"door\",\"value\":1,\"phase\":"
                         "\"idle\",\"phaseStart\":0,\"phaseEnd\":0,\"serial\":2}}]}";
    assert_int_equal(dt_mirror_apply_answer(mirror, batch, strlen(batch), dt_mirror_mark(mirror)),
                     DT_MIRROR_OK);
    assert_int_equal(value_of(mirror, "door"), 1);
    flip(mirror, 5);
    assert_int_equal(value_of(mirror, "door"), 1);
    flip(mirror, 5);
    assert_int_equal(value_of(mirror, "door"), 0);
    dt_mirror_destroy(mirror);
}

static void handles_follow_their_objects_through_growth_removal_and_reuse(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    dt_mirror *mirror = mirror_with_door(NULL);
    assert_int_equal(feed(mirror, HELLO, "false"), DT_MIRROR_OK);
    assert_int_equal(feed(mirror, SNAPSHOT, "heir", 5), DT_MIRROR_OK);
    flip(mirror, 5);
    assert_int_equal(value_of(mirror, "heir"), 1);
    char id[16];
    for (int i = 0; i < COUNT; i++) {
        snprintf(id, sizeof id, "o%d", i);
        assert_int_equal(feed(mirror, SPAWNED, id, 16 * i), DT_MIRROR_OK);
    }
    for (int i = 0; i < COUNT; i += 2) {
        snprintf(id, sizeof id, "o%d", i);
        assert_int_equal(feed(mirror, REMOVED, id), DT_MIRROR_OK);
    }
    for (int i = 0; i < COUNT; i++) {
        snprintf(id, sizeof id, "o%d", i);
        flip(mirror, 16 * i);
        assert_int_equal(value_of(mirror, id), i % 2 ? 1 : -1);
    }
    assert_int_equal(dt_mirror_count(mirror), COUNT / 2 + 1);
    assert_string_equal(dt_mirror_cursor(mirror), "t.1011");
    dt_mirror_destroy(mirror);
}

static void expect_entry(void *context, dt_mirror_object *object, const char *entry_json) {
    (void)context;
    assert_non_null(strstr(entry_json, object->id));
}

static void expect_event(void *context, const dt_mirror_event *event) {
    (void)context;
    assert_non_null(strstr(event->json, event->type));
}

static void a_failed_allocation_never_leaves_a_cursor_past_what_was_missed(void **state) {
    (void)state;
    cJSON_InitHooks(&(cJSON_Hooks){failing_malloc, free});
    int failures = 0;
    for (bool has_failed = true; has_failed; failures++) {
        dt_mirror *mirror = mirror_with_door(
            &(dt_mirror_callbacks){.defined = expect_entry, .event = expect_event});
        allocations_until_failure = failures + 1;
        dt_mirror_result result = feed(mirror, SPAWNED, "gate", 6);
        has_failed = allocations_until_failure == 0;
        allocations_until_failure = 0;
        assert_int_equal(result != DT_MIRROR_OK, has_failed);
        // cJSON does not tell a failed allocation from bad text, and then nothing was applied.
        assert_int_equal(dt_mirror_cursor(mirror) == NULL, result == DT_MIRROR_NO_MEMORY);
        assert_true(result != DT_MIRROR_MALFORMED || dt_mirror_count(mirror) == 1);
        dt_mirror_destroy(mirror);
    }
    cJSON_InitHooks(NULL);
    assert_true(failures > 20);
}

static void keep_request_id(void *context, const char *request_id, const char *json) {
    assert_non_null(strstr(json, "refused"));
    snprintf(context, 8, "%s", request_id);
}

static void a_reply_reaches_the_game_unless_it_is_the_time(void **state) {
    (void)state;
    char request_id[8] = "";
    dt_mirror *mirror =
        mirror_with_door(&(dt_mirror_callbacks){.context = request_id, .reply = keep_request_id});
    feed(mirror, "{'type':'reply','requestId':'r1','outcome':'refused','now':5}");
    feed(mirror, "{'type':'reply','requestId':'time','now':5}");
    assert_string_equal(request_id, "r1");
    dt_mirror_destroy(mirror);
}

static void keep_entry(void *context, dt_mirror_object *object, const char *json) {
    (void)object;
    (void)snprintf(context, 512, "%s", json);
}

static void raw_json_that_cjson_refuses_does_not_spoil_a_snapshot(void **state) {
    (void)state;
    char entry[512] = "";
    dt_mirror *mirror =
        dt_mirror_create(&(dt_mirror_callbacks){.context = entry, .defined = keep_entry});
    assert_int_equal(feed(mirror, HELLO, "false"), DT_MIRROR_OK);
    assert_int_equal(feed(mirror,
                          "{'type':'snapshot','last':true,'cursor':'t.10','objects':[{'id':'d',"
                          "'handle':1,'kind':'door'," STATE ",'public':['\\ud83d','\\udd11\\ud83d"
                          "\\udd11','\\\\ud83d\\'',1.%070d,'1%070d',2.5]}]}",
                          1, 1),
                     DT_MIRROR_OK);
    assert_non_null(strstr(entry, "[\"\uFFFD\",\"\uFFFD\U0001F511\",\"\\\\ud83d\\\"\",null,\"10"));
    assert_non_null(strstr(entry, "01\",2.5]"));
    dt_mirror_destroy(mirror);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_binary_message_changes_nothing),
        cmocka_unit_test(a_damaged_text_message_changes_nothing),
        cmocka_unit_test(an_answer_ahead_of_the_stream_does_not_derail_binary_changes),
        cmocka_unit_test(handles_follow_their_objects_through_growth_removal_and_reuse),
        cmocka_unit_test(a_failed_allocation_never_leaves_a_cursor_past_what_was_missed),
        cmocka_unit_test(a_reply_reaches_the_game_unless_it_is_the_time),
        cmocka_unit_test(raw_json_that_cjson_refuses_does_not_spoil_a_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
