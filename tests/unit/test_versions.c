// schemaVersion: the saved fixtures, and the migration runner on a made-up ledger.
#include "reading_rig.h"

#include "cli/files.h"

#include <cJSON.h>
#include <stdio.h>

static dt_buffer fixture;

static reading_result read_fixture(const char *name) {
    char path[128];
    (void)snprintf(path, sizeof path, "tests/fixtures/documents/%s.json", name);
    dt_buffer_clear(&fixture);
    assert_int_equal(dt_read_file(path, 1 << 20, &fixture), 0);
    return read_document_with(dt_buffer_bytes(&fixture), NULL, NULL);
}

static void the_fixture_of_every_version_is_read_without_a_warning(void **state) {
    (void)state;
    for (int version = 1; version <= DT_SCHEMA_VERSION; version++) {
        char name[32];
        (void)snprintf(name, sizeof name, "version-%d", version);
        assert_string_equal(read_fixture(name).findings,
                            version < DT_SCHEMA_VERSION ? "migrated /schemaVersion" : "");
    }
}

static void every_field_reads_back_as_it_was_written(void **state) {
    (void)state;
    char text[8192];
    (void)snprintf(text, sizeof text, "version-%d", DT_SCHEMA_VERSION);
    const char *members = read_fixture(text).json;
    assert_in_range(snprintf(text, sizeof text, "{%s}", members), 1000, sizeof text - 1);
    dt_bytes written = reading_input(text);
    cJSON *before = cJSON_ParseWithLength(fixture.data, fixture.size);
    cJSON *after = cJSON_ParseWithLength(written.data, written.size);
    assert_true(cJSON_Compare(before, after, true));
    cJSON_Delete(before);
    cJSON_Delete(after);
}

static void no_stamp_reads_as_version_1(void **state) {
    (void)state;
    reading_result got = read_fixture("unstamped");
    assert_string_equal(got.findings, "");
    assert_string_equal(
        got.json, "'schemaVersion':1,'objects':[{'id':'door','preset':'door','locked':true}]");
}

static void a_newer_stamp_is_the_only_finding(void **state) {
    (void)state;
    reading_result got = read_fixture("newer");
    assert_int_equal(got.error, DT_ERROR_INVALID_DOCUMENT);
    assert_string_equal(got.findings, "newer_schema /schemaVersion");
    assert_string_equal(read_document("{'schemaVersion':1e30}").findings,
                        "newer_schema /schemaVersion");
}

static void a_stamp_and_fields_out_of_range_are_clamped(void **state) {
    (void)state;
    reading_result got = read_fixture("out-of-range");
    assert_string_equal(got.findings, "clamped /schemaVersion, clamped /objects/0/positions, "
                                      "clamped /objects/0/initial, clamped /objects/0/range, "
                                      "clamped /objects/0/holdMs");
    assert_string_equal(got.json, "'schemaVersion':1,'objects':[{'id':'dial','preset':'lever',"
                                  "'holdMs':0,'range':10,'initial':15,'positions':16}]");
}

// Copies the part with one field replaced, if the part is of that shape and has the old one.
static void replace(dt_bytes part, bool applies, uint32_t old_tag, dt_buffer *added,
                    dt_buffer *out) {
    dt_buffer kept = {0};
    bool found = false;
    for (dt_bag_field field; dt_bag_next(&part, &field);) {
        if (applies && field.tag == old_tag) {
            found = true;
        } else {
            dt_buffer_add_bytes(&kept, field.encoded);
        }
    }
    dt_bag_merge(out, dt_buffer_bytes(&kept), found ? dt_buffer_bytes(added) : (dt_bytes){0});
    dt_buffer_free(&kept);
    dt_buffer_free(added);
}

static void icon_becomes_name(const dt_shape *shape, dt_bytes part, dt_buffer *out) {
    dt_buffer added = {0};
    dt_bag_add_bytes(&added, DT_FIELD_NAME, dt_bag_bytes(part, DT_FIELD_ICON));
    replace(part, shape->fields == dt_object_shape.fields, DT_FIELD_ICON, &added, out);
}

// It also takes what the step before it made, so their order shows.
static void name_becomes_item(const dt_shape *shape, dt_bytes part, dt_buffer *out) {
    dt_buffer added = {0};
    dt_bag_add_bytes(&added, DT_FIELD_ITEM, dt_bag_bytes(part, DT_FIELD_NAME));
    replace(part, shape->fields == dt_object_shape.fields, DT_FIELD_NAME, &added, out);
}

static void guests_become_public_runs(const dt_shape *shape, dt_bytes part, dt_buffer *out) {
    dt_buffer added = {0};
    dt_bag_add_integer(&added, DT_SETTINGS_PUBLIC_RUNS, 1);
    replace(part, shape == &dt_settings_shape, DT_SETTINGS_GUESTS, &added, out);
}

static const dt_ledger made_up = {
    4, (const dt_migration[]){icon_becomes_name, name_becomes_item, guests_become_public_runs}};

#define OLD_FORM \
    "'settings':{'guests':true},'presets':[{'id':'p','extends':'pickup','name':'coin'}]," \
    "'objects':[{'id':'a','preset':'p','icon':'gem'}]"

static void the_reader_runs_the_steps_from_the_stamp_on_and_checks_what_they_make(void **state) {
    (void)state;
    static const struct {
        const char *input, *findings, *result;
    } cases[] = {
        {"{" OLD_FORM "}", "migrated",
         "'schemaVersion':4,'settings':{'publicRuns':true},'presets':[{'id':'p','extends':'pickup',"
         "'item':'coin'}],'objects':[{'id':'a','preset':'p','item':'gem'}]"},
        {"{" OLD_FORM ",'schemaVersion':2}", "migrated /schemaVersion",
         "'schemaVersion':4,'settings':{'publicRuns':true},'presets':[{'id':'p','extends':'pickup',"
         "'item':'coin'}],'objects':[{'id':'a','preset':'p','icon':'gem'}]"},
        {"{'schemaVersion':4," OLD_FORM "}", "pickup_without_item /objects/0",
         "'schemaVersion':4," OLD_FORM},
        {"{'schemaVersion':5}", "newer_schema /schemaVersion", ""},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        reading_result got = read_document_with(reading_input(cases[i].input), NULL, &made_up);
        expect_reading(cases[i].input, got.findings, cases[i].findings);
        expect_reading(cases[i].input, got.json, cases[i].result);
    }
}

static void migrating_again_changes_nothing(void **state) {
    (void)state;
    char once[512];
    char again[600];
    (void)snprintf(once, sizeof once, "%s",
                   read_document_with(reading_input("{" OLD_FORM "}"), NULL, &made_up).json);
    (void)snprintf(again, sizeof again, "{%s}", once + strlen("'schemaVersion':4,"));
    assert_string_equal(read_document_with(reading_input(again), NULL, &made_up).json, once);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fixture_of_every_version_is_read_without_a_warning),
        cmocka_unit_test(every_field_reads_back_as_it_was_written),
        cmocka_unit_test(no_stamp_reads_as_version_1),
        cmocka_unit_test(a_newer_stamp_is_the_only_finding),
        cmocka_unit_test(a_stamp_and_fields_out_of_range_are_clamped),
        cmocka_unit_test(the_reader_runs_the_steps_from_the_stamp_on_and_checks_what_they_make),
        cmocka_unit_test(migrating_again_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
