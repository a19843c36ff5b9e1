// What the tests of the stores share. A row's content follows from its world and its index.
#ifndef DT_TESTS_STORE_RIG_H
#define DT_TESTS_STORE_RIG_H

#include "store/store.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// cmocka fixtures: each test runs inside a new folder of its own.
int rig_enter_folder(void **state);
int rig_leave_folder(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_enter_folder, rig_leave_folder)

typedef struct rig_world {
    const char *id;
    dt_acquisition acquired;
} rig_world;

dt_store *rig_open(const char *address);
rig_world rig_acquire(dt_store *store, const char *id);

// The world's next row, with as many events before it as rows. Free it with rig_finish.
dt_append rig_next_row(const rig_world *world, size_t size);
// Moves the head on if the row was stored.
dt_store_status rig_finish(rig_world *world, dt_append *append);
dt_store_status rig_try_append(dt_store *store, rig_world *world, size_t size);
void rig_append(dt_store *store, rig_world *world, int count, size_t size);
// Moves the checkpoint to the head, and trims all that this allows.
void rig_compact(dt_store *store, rig_world *world, int64_t horizon_seq);

typedef struct rig_rows {
    int64_t count, first, last;
} rig_rows;

// Checks each row's content and their order.
rig_rows rig_read(dt_store *store, const rig_world *world, int64_t index);

// A missing file reads as none.
dt_buffer rig_read_file(const char *path);
void rig_write_file(const char *path, dt_bytes content);
void rig_copy_file(const char *from, const char *to);
void rig_run_sql(const char *path, const char *script);

#endif
