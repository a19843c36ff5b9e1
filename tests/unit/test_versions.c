// schemaVersion, and the saved fixture of each version.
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
    return read_document_with(dt_buffer_bytes(&fixture), NULL);
}

static void the_fixture_of_every_version_is_read_without_a_warning(void **state) {
    (void)state;
    for (int version = 1; version <= DT_SCHEMA_VERSION; version++) {
        char name[32];
        (void)snprintf(name, sizeof name, "version-%d", version);
        assert_string_equal(read_fixture(name).findings, "");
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

static void a_document_needs_no_stamp(void **state) {
    (void)state;
    reading_result got = read_fixture("unstamped");
    assert_string_equal(got.findings, "");
    assert_string_equal(
        got.json, "'schemaVersion':2,'objects':[{'id':'door','preset':'door','locked':true}]");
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
    assert_string_equal(got.json, "'schemaVersion':2,'objects':[{'id':'dial','preset':'lever',"
                                  "'holdMs':0,'range':10,'initial':15,'positions':16}]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fixture_of_every_version_is_read_without_a_warning),
        cmocka_unit_test(every_field_reads_back_as_it_was_written),
        cmocka_unit_test(a_document_needs_no_stamp),
        cmocka_unit_test(a_newer_stamp_is_the_only_finding),
        cmocka_unit_test(a_stamp_and_fields_out_of_range_are_clamped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
