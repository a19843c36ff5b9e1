#include "store_rig.h"

#include <dirent.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX];

int rig_enter_folder(void **state) {
    (void)state;
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/detent-store-XXXXXX", base ? base : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

int rig_leave_folder(void **state) {
    (void)state;
    DIR *listing = opendir(folder);
    if (!listing) {
        return -1;
    }
    for (struct dirent *entry; (entry = readdir(listing));) {
        unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
    return chdir("/") || rmdir(folder);
}

dt_store *rig_open(const char *address) {
    char message[DT_STORE_MESSAGE_BYTES];
    dt_store *store = dt_store_open(address, message);
    if (!store) {
        fail_msg("%s", message);
        abort();
    }
    return store;
}

rig_world rig_acquire(dt_store *store, const char *id) {
    rig_world world = {id};
    if (store->methods->acquire(store, dt_string(id), true, &world.acquired) != DT_STORE_OK) {
        fail_msg("%s", store->message);
    }
    return world;
}

static char *make_records(const char *id, int64_t index, size_t size) {
    char *records = malloc(size + 1);
    if (!records) {
        abort();
    }
    uint64_t seed = dt_hash(dt_string(id), (uint64_t)index);
    for (size_t i = 0; i < size; i += sizeof seed, seed = seed * 31 + 7) {
        memcpy(records + i, &seed, size - i < sizeof seed ? size - i : sizeof seed);
    }
    return records;
}

dt_append rig_next_row(const rig_world *world, size_t size) {
    int64_t index = world->acquired.head + 1;
    return (dt_append){
        .lease = world->acquired.lease,
        .row = {index, index, index * 10, {make_records(world->id, index, size), size}},
    };
}

dt_store_status rig_finish(rig_world *world, dt_append *append) {
    free((void *)append->row.records.data);
    if (append->status == DT_STORE_OK) {
        world->acquired.head = append->row.index;
    }
    return append->status;
}

dt_store_status rig_try_append(dt_store *store, rig_world *world, size_t size) {
    dt_append append = rig_next_row(world, size);
    store->methods->append(store, &append, 1);
    return rig_finish(world, &append);
}

void rig_append(dt_store *store, rig_world *world, int count, size_t size) {
    for (int i = 0; i < count; i++) {
        if (rig_try_append(store, world, size) != DT_STORE_OK) {
            fail_msg("%s", store->message);
        }
    }
}

void rig_compact(dt_store *store, rig_world *world, int64_t horizon_seq) {
    dt_lease lease = world->acquired.lease;
    assert_int_equal(store->methods->checkpoint(store, lease, world->acquired.head), DT_STORE_OK);
    for (bool more = true; more;) {
        assert_int_equal(store->methods->trim(store, lease, horizon_seq, &more), DT_STORE_OK);
    }
}

typedef struct reading {
    const char *id;
    rig_rows rows;
} reading;

static bool check_row(void *context, const dt_row *row) {
    reading *so_far = context;
    char *expected = make_records(so_far->id, row->index, row->records.size);
    bool is_same = dt_bytes_equal(row->records, (dt_bytes){expected, row->records.size});
    free(expected);
    assert_true(is_same);
    assert_int_equal(row->clock_ms, row->index * 10);
    assert_true(row->last_seq == row->index || row->last_seq == 0);
    assert_true(row->index > so_far->rows.last);
    if (so_far->rows.count++ == 0) {
        so_far->rows.first = row->index;
    }
    so_far->rows.last = row->index;
    return true;
}

rig_rows rig_read(dt_store *store, const rig_world *world, int64_t index) {
    reading all = {world->id};
    if (store->methods->read(store, world->acquired.lease, index, check_row, &all) != DT_STORE_OK) {
        fail_msg("%s", store->message);
    }
    return all.rows;
}

dt_buffer rig_read_file(const char *path) {
    dt_buffer content = {0};
    FILE *file = fopen(path, "rb");
    if (file) {
        char chunk[65536];
        for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));) {
            dt_buffer_add(&content, chunk, size);
        }
        fclose(file);
    }
    assert_false(content.failed);
    return content;
}

void rig_write_file(const char *path, dt_bytes content) {
    unlink(path); // Quicker than truncating, which some file systems sync.
    FILE *file = fopen(path, "wb");
    assert_true(file && (!content.size || fwrite(content.data, content.size, 1, file) == 1) &&
                fclose(file) == 0);
}

void rig_copy_file(const char *from, const char *to) {
    dt_buffer content = rig_read_file(from);
    rig_write_file(to, dt_buffer_bytes(&content));
    dt_buffer_free(&content);
}

void rig_run_sql(const char *path, const char *script) {
    sqlite3 *db = NULL;
    if (sqlite3_open(path, &db) != SQLITE_OK ||
        sqlite3_exec(db, script, NULL, NULL, NULL) != SQLITE_OK) {
        fail_msg("%s: %s", script, sqlite3_errmsg(db));
    }
    sqlite3_close(db);
}
