// The saved version 1 store is worth keeping only if loading it meets every kind of record.
#include "store_rig.h"

#include "record/records.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAST_TYPE_OF_VERSION_1 = DT_RECORD_GRANT };

static bool count_types(void *context, const dt_row *row) {
    int *counts = context;
    dt_bytes rest = row->records;
    for (dt_bag_field record; dt_bag_next(&rest, &record);) {
        assert_in_range(record.tag, 1, LAST_TYPE_OF_VERSION_1);
        counts[record.tag]++;
    }
    assert_int_equal(rest.size, 0);
    return true;
}

static void it_holds_every_kind_of_record(void **state) {
    (void)state;
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/fixtures/store-v1.db", getenv("DETENT_SOURCE_DIR"));
    rig_copy_file(path, "saved.db");
    dt_store *store = rig_open("saved.db");
    dt_holding worlds[] = {rig_acquire(store, "checkpointed").holding,
                           rig_acquire(store, "logged").holding};
    assert_true(worlds[0].checkpoint > 100);
    assert_int_equal(worlds[1].checkpoint, 1);
    int counts[LAST_TYPE_OF_VERSION_1 + 1] = {0};
    for (size_t i = 0; i < DT_COUNT(worlds); i++) {
        assert_int_equal(
            store->methods->read(store, worlds[i].lease, worlds[i].checkpoint, count_types, counts),
            DT_STORE_OK);
    }
    store->methods->close(store);
    for (int type = 1; type <= LAST_TYPE_OF_VERSION_1; type++) {
        if (counts[type] == 0) {
            fail_msg("there is no record of type %d", type);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(it_holds_every_kind_of_record)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
