// The SQLite store's file: what is refused, what is left alone, and backups.
#include "store_rig.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROWS = 12, ROW_BYTES = 700 };

// Leaves "clean.db" as a stop would, and "crashed.db" with its log as a kill would.
static void make_stores(void) {
    dt_store *store = rig_open("clean.db");
    rig_world a = rig_acquire(store, "a");
    rig_world b = rig_acquire(store, "b");
    for (int i = 0; i < ROWS; i++) {
        rig_append(store, &a, 1, ROW_BYTES);
        rig_append(store, &b, 1, ROW_BYTES);
        if (i == 5) {
            rig_compact(store, &a, 4); // Row 5 stays for its events, and loading starts at 6.
        }
    }
    rig_copy_file("clean.db", "crashed.db");
    rig_copy_file("clean.db-wal", "crashed.db-wal");
    store->methods->close(store);
}

static void assert_whole(dt_store *store, int64_t least_of_b) {
    rig_world a = rig_acquire(store, "a");
    rig_world b = rig_acquire(store, "b");
    assert_int_equal(rig_read(store, &a, 5).count, ROWS - 4);
    assert_in_range(rig_read(store, &b, 1).count, least_of_b, ROWS);
    store->methods->close(store);
}

// Whether it opens or not, and whatever is read from it, no byte may change. False if refused.
static bool opens_untouched(const char *path, int64_t least_of_b, char *message) {
    char wal_path[64];
    snprintf(wal_path, sizeof wal_path, "%s-wal", path);
    const char *paths[] = {path, wal_path};
    dt_buffer before[] = {rig_read_file(path), rig_read_file(wal_path)};
    dt_store *store = dt_store_open(path, message);
    if (store) {
        assert_whole(store, least_of_b);
    }
    for (size_t i = 0; i < DT_COUNT(paths); i++) {
        dt_buffer after = rig_read_file(paths[i]);
        assert_true(dt_bytes_equal(dt_buffer_bytes(&before[i]), dt_buffer_bytes(&after)));
        dt_buffer_free(&before[i]);
        dt_buffer_free(&after);
    }
    return store != NULL;
}

static void assert_refused(const char *path, const char *words) {
    char message[DT_STORE_MESSAGE_BYTES] = "it opened";
    if (opens_untouched(path, ROWS, message) || !strstr(message, words) || strchr(message, '\n')) {
        fail_msg("%s: expected \"%s\", got \"%s\"", path, words, message);
    }
}

static void a_second_opening_is_refused_under_any_name(void **state) {
    (void)state;
    dt_store *store = rig_open("one.db");
    assert_int_equal(symlink("one.db", "other.db"), 0);
    assert_refused("other.db", "one.db is in use by another process");
    store->methods->close(store);
    store = rig_open("other.db");
    store->methods->close(store);
}

static void an_unusable_address_is_named(void **state) {
    (void)state;
    assert_refused("", "the store must be \"memory\"");
    assert_refused("mysql://ada:secret@db/game", "the store must be \"memory\"");
    assert_refused("ada:secret@db", "the store must be \"memory\"");
    assert_refused("no/such/folder.db", "cannot open no/such/folder.db: No such file");
    assert_refused(".", "Is a directory");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    char message[DT_STORE_MESSAGE_BYTES];
    assert_null(dt_store_open("pipe", message));
    assert_string_equal(message, "pipe is not a regular file");
}

static void names_that_are_special_to_sqlite_are_plain_files(void **state) {
    (void)state;
    static const char *const names[] = {":memory:", "file:a.db?mode=memory", "stage=test.db",
                                        "./host=a"};
    for (size_t i = 0; i < DT_COUNT(names); i++) {
        for (int head = 0; head < 2; head++) {
            dt_store *store = rig_open(names[i]);
            rig_world world = rig_acquire(store, "a");
            assert_int_equal(world.acquired.head, head);
            rig_append(store, &world, 1, 10);
            store->methods->close(store);
        }
    }
}

static void a_foreign_or_newer_file_is_left_alone(void **state) {
    (void)state;
    rig_write_file("notes.txt", DT_LITERAL("shopping list"));
    assert_refused("notes.txt", "not a Detent store");
    rig_run_sql("theirs.db", "PRAGMA journal_mode = WAL; CREATE TABLE log(line)");
    assert_refused("theirs.db", "not a Detent store");
    make_stores();
    rig_run_sql("clean.db", "PRAGMA user_version = 3");
    assert_refused("clean.db", "newer Detent: its format is 3, and this one's is 2");
    assert_int_not_equal(access("clean.db-wal", F_OK), 0);
}

static void a_changed_or_missing_row_is_noticed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"UPDATE log SET records = x'00' WHERE position = 20", "row 20 of table log fails"},
        {"UPDATE log SET world = 2 WHERE position = 23", "checksum"},
        {"UPDATE log SET number = 13 WHERE position = 24", "checksum"},
        {"UPDATE log SET last_seq = 0 WHERE position = 20", "checksum"},
        {"UPDATE log SET clock_ms = 0 WHERE position = 20", "checksum"},
        {"UPDATE log SET written_ms = 0 WHERE position = 20", "checksum"},
        {"UPDATE log SET position = 99 WHERE position = 24", "checksum"},
        {"UPDATE worlds SET checkpoint = 7", "table worlds fails"},
        {"UPDATE worlds SET id = x'63' WHERE world = 2", "table worlds fails"},
        {"UPDATE tally SET deleted_rows = 0", "table tally fails"},
        {"DELETE FROM log WHERE world = 1 AND number = 6", "row 6 of world \"a\" is missing"},
        {"DELETE FROM log WHERE world = 2 AND number = 9", "row 9 of world \"b\" is missing"},
        {"DELETE FROM log WHERE world = 1 AND number = 5", "should have"},
        {"DELETE FROM log WHERE world = 1 AND number = 12", "should have"},
        {"DELETE FROM log WHERE position = 24", "should have"},
        {"DELETE FROM log WHERE world = 2", "row 1 of world \"b\" is missing"},
        {"DELETE FROM worlds WHERE world = 2", "the world of row 2 is missing"},
        {"DELETE FROM tally", "no tally"},
        {"DROP TABLE worlds", "damaged (no such table: worlds)"},
        {"PRAGMA user_version = 0", "no format version"},
    };
    make_stores();
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        rig_copy_file("clean.db", "bad.db");
        rig_run_sql("bad.db", cases[i][0]);
        assert_refused("bad.db", cases[i][1]);
    }
}

// Some bytes are unused, so each change is either refused or harmless.
static int refusals_of_flips(const char *store, const char *file, size_t step, int64_t least_of_b) {
    dt_buffer content = rig_read_file(file);
    char message[DT_STORE_MESSAGE_BYTES];
    int refusals = 0;
    for (size_t at = 0; at < content.size; at += at < 128 ? 1 : step) {
        content.data[at] ^= 0x11;
        rig_write_file(file, dt_buffer_bytes(&content));
        refusals += !opens_untouched(store, least_of_b, message);
        content.data[at] ^= 0x11;
    }
    dt_buffer_free(&content);
    return refusals;
}

static void a_flipped_byte_is_never_served(void **state) {
    (void)state;
    make_stores();
    assert_true(refusals_of_flips("clean.db", "clean.db", 97, ROWS) > 100);
    // Damage to the very last commit cannot be told from a crash before it was answered.
    assert_true(refusals_of_flips("crashed.db", "crashed.db-wal", 1009, ROWS - 1) > 200);
}

static void a_file_cut_short_is_refused(void **state) {
    (void)state;
    make_stores();
    dt_buffer content = rig_read_file("clean.db");
    for (size_t size = 1; size < content.size; size += size < 4096 ? 585 : 2048) {
        rig_write_file("short.db", (dt_bytes){content.data, size});
        assert_refused("short.db", "damaged");
    }
    dt_buffer_free(&content);
}

static void a_log_without_its_store_is_not_thrown_away(void **state) {
    (void)state;
    make_stores();
    char message[DT_STORE_MESSAGE_BYTES];
    assert_true(dt_store_backup("clean.db", "backup.db", message));
    rig_copy_file("backup.db", "crashed.db");
    assert_refused("crashed.db", "crashed.db-wal was left by another store");
    rig_write_file("crashed.db", (dt_bytes){0});
    assert_refused("crashed.db", "crashed.db-wal was left by another store");
    unlink("crashed.db");
    assert_refused("crashed.db", "crashed.db-wal was left by another store");
}

static void damage_after_opening_is_reported_by_read(void **state) {
    (void)state;
    make_stores();
    dt_store *store = rig_open("clean.db");
    rig_run_sql("clean.db", "UPDATE log SET records = x'00' WHERE position = 24;"
                            "DELETE FROM log WHERE position = 23");
    for (const char *id = "a\0b\0"; *id; id += 2) {
        dt_lease lease = rig_acquire(store, id).acquired.lease;
        assert_int_equal(store->methods->read(store, lease, ROWS, NULL, NULL), DT_STORE_DAMAGED);
    }
    store->methods->close(store);
}

static off_t size_of(const char *path) {
    struct stat status = {0};
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void the_file_stops_growing(void **state) {
    (void)state;
    off_t early_size = 0;
    for (int round = 0; round < 12; round++) {
        dt_store *store = rig_open("a.db");
        rig_world steady = rig_acquire(store, "steady");
        rig_world brief = rig_acquire(store, "brief");
        for (int i = 0; i < 10; i++) {
            rig_append(store, &steady, 1, 150000);
            rig_append(store, &brief, 1, 900);
        }
        rig_compact(store, &steady, steady.acquired.head - 5);
        assert_int_equal(store->methods->erase(store, brief.acquired.lease), DT_STORE_OK);
        store->methods->close(store);
        early_size = round == 2 ? size_of("a.db") : early_size;
    }
    assert_in_range(size_of("a.db"), 1, early_size + early_size / 50);
}

static void a_backup_is_whole_whether_the_store_is_live_stopped_or_crashed(void **state) {
    (void)state;
    make_stores();
    char message[DT_STORE_MESSAGE_BYTES];
    assert_true(dt_store_backup("clean.db", "of-stopped.db", message));
    assert_int_not_equal(access("clean.db-wal", F_OK), 0);
    assert_true(dt_store_backup("crashed.db", "file:of-crashed.db", message));
    dt_store *live = rig_open("crashed.db");
    rig_world other = rig_acquire(live, "other");
    rig_append(live, &other, 3, 10);
    assert_true(dt_store_backup("crashed.db", "of-live.db", message));
    rig_append(live, &other, 1, 10);
    live->methods->close(live);

    assert_true(opens_untouched("of-stopped.db", ROWS, message));
    assert_true(opens_untouched("file:of-crashed.db", ROWS, message));
    dt_store *restored = rig_open("of-live.db");
    other = rig_acquire(restored, "other");
    assert_int_equal(other.acquired.head, 3);
    rig_append(restored, &other, 1, 10);
    assert_whole(restored, ROWS);
}

static void assert_no_backup(const char *store, const char *path, const char *words) {
    char message[DT_STORE_MESSAGE_BYTES] = "it was made";
    if (dt_store_backup(store, path, message) || !strstr(message, words)) {
        fail_msg("%s: expected \"%s\", got \"%s\"", store, words, message);
    }
    glob_t found;
    assert_int_equal(glob("copy.db*", 0, NULL, &found), GLOB_NOMATCH);
}

static void a_failed_backup_leaves_no_file(void **state) {
    (void)state;
    make_stores();
    assert_no_backup("memory", "copy.db", "nothing to back up");
    assert_no_backup("absent.db", "copy.db", "cannot open absent.db");
    assert_int_not_equal(access("absent.db", F_OK), 0);
    assert_no_backup("clean.db", "clean.db", "exists already");
    assert_no_backup("clean.db", "no/copy.db", "cannot write no/copy.db");
    rig_run_sql("clean.db", "UPDATE log SET records = x'00' WHERE position = 20");
    assert_no_backup("clean.db", "copy.db", "fails its checksum");
}

static void keep_as(const char *name) {
    char wal_path[32];
    snprintf(wal_path, sizeof wal_path, "%s-wal", name);
    rig_copy_file("a.db", name);
    rig_copy_file("a.db-wal", wal_path);
}

// Each round writes enough for a fold. The third also follows a clean stop.
static void a_file_opens_with_its_own_log_and_no_other(void **state) {
    (void)state;
    static const char *const names[] = {"0.db", "1.db", "2.db", "3.db"};
    int64_t heads[DT_COUNT(names)];
    dt_store *store = rig_open("a.db");
    for (size_t i = 0; i < DT_COUNT(names); i++) {
        if (i == 2) {
            store->methods->close(store);
            store = rig_open("a.db");
        }
        rig_world world = rig_acquire(store, "a");
        rig_append(store, &world, 12, 400000);
        heads[i] = world.acquired.head;
        keep_as(names[i]);
    }
    store->methods->close(store);
    char wal_path[32];
    for (size_t file = 0; file < DT_COUNT(names); file++) {
        rig_copy_file(names[file], "pair.db");
        unlink("pair.db-wal");
        assert_refused("pair.db", "pair.db-wal is missing");
        for (size_t log = 0; log < DT_COUNT(names); log++) {
            snprintf(wal_path, sizeof wal_path, "%s-wal", names[log]);
            rig_copy_file(wal_path, "pair.db-wal");
            if (log != file) {
                assert_refused("pair.db", "was left by another store");
                continue;
            }
            store = rig_open("pair.db");
            assert_int_equal(rig_acquire(store, "a").acquired.head, heads[file]);
            store->methods->close(store);
        }
    }
}

static void another_programs_fold_or_vacuum_does_not_get_a_store_refused(void **state) {
    (void)state;
    make_stores();
    rig_run_sql("clean.db", "VACUUM");
    dt_store *store = rig_open("clean.db");
    rig_world other = rig_acquire(store, "other");
    rig_append(store, &other, 1, 10);
    rig_run_sql("clean.db", "PRAGMA user_version; PRAGMA wal_checkpoint(RESTART)");
    rig_append(store, &other, 1, 10);
    rig_copy_file("clean.db", "crashed.db");
    rig_copy_file("clean.db-wal", "crashed.db-wal");
    store->methods->close(store);
    store = rig_open("crashed.db");
    assert_int_equal(rig_acquire(store, "other").acquired.head, 2);
    assert_whole(store, ROWS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_second_opening_is_refused_under_any_name),
        RIG_TEST(an_unusable_address_is_named),
        RIG_TEST(names_that_are_special_to_sqlite_are_plain_files),
        RIG_TEST(a_foreign_or_newer_file_is_left_alone),
        RIG_TEST(a_changed_or_missing_row_is_noticed),
        RIG_TEST(a_flipped_byte_is_never_served),
        RIG_TEST(a_file_cut_short_is_refused),
        RIG_TEST(a_log_without_its_store_is_not_thrown_away),
        RIG_TEST(damage_after_opening_is_reported_by_read),
        RIG_TEST(the_file_stops_growing),
        RIG_TEST(a_backup_is_whole_whether_the_store_is_live_stopped_or_crashed),
        RIG_TEST(a_failed_backup_leaves_no_file),
        RIG_TEST(a_file_opens_with_its_own_log_and_no_other),
        RIG_TEST(another_programs_fold_or_vacuum_does_not_get_a_store_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
