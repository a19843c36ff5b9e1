// Tells damage in a write-ahead log from the torn end that a crash leaves. Each commit is synced
// before the next begins, so only the last can be torn. A frame's checksum continues from that of
// the frame before, so a sound frame after a commit proves that the commit was once durable, and
// every frame up to it must be sound too.
#include "store/sqlite.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// Offsets from SQLite's "Database File Format", section 4.
enum { HEADER_SALT = 16, HEADER_SUM = 24, HEADER_BYTES = 32 };
enum { FRAME_COMMIT = 4, FRAME_SALT = 8, FRAME_SUM = 16, FRAME_BYTES = 24, SALT_BYTES = 8 };
enum { SECTOR_BYTES = 512 };

typedef struct running_sum {
    bool is_big_endian;
    uint32_t first, second;
} running_sum;

static uint32_t word_at(const unsigned char *at, bool is_big_endian) {
    return is_big_endian
               ? (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3]
               : (uint32_t)at[3] << 24 | (uint32_t)at[2] << 16 | (uint32_t)at[1] << 8 | at[0];
}

static void add(running_sum *sum, const unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i += 8) {
        sum->first += word_at(bytes + i, sum->is_big_endian) + sum->second;
        sum->second += word_at(bytes + i + 4, sum->is_big_endian) + sum->first;
    }
}

// Goes on from the stored sum either way, so that one bad frame does not condemn the rest.
static bool agrees(running_sum *sum, const unsigned char *stored) {
    running_sum computed = *sum;
    sum->first = word_at(stored, true);
    sum->second = word_at(stored + 4, true);
    return computed.first == sum->first && computed.second == sum->second;
}

static bool has_lost_commit(FILE *file, unsigned char *frame, size_t page_bytes) {
    unsigned char header[HEADER_BYTES];
    if (fread(header, sizeof header, 1, file) != 1) {
        return false;
    }
    running_sum sum = {.is_big_endian = header[3] & 1};
    add(&sum, header, HEADER_SUM);
    // The header is synced before any frame is written, and one sector is written whole.
    if (!agrees(&sum, header + HEADER_SUM)) {
        return fread(frame, FRAME_BYTES, 1, file) == 1;
    }
    bool is_broken = false;
    bool follows_lost_commit = false;
    for (size_t at = HEADER_BYTES; fread(frame, FRAME_BYTES + page_bytes, 1, file) == 1;
         at += FRAME_BYTES + page_bytes) {
        add(&sum, frame, FRAME_SALT);
        add(&sum, frame + FRAME_BYTES, page_bytes);
        bool is_sound = agrees(&sum, frame + FRAME_SUM) &&
                        memcmp(frame + FRAME_SALT, header + HEADER_SALT, SALT_BYTES) == 0;
        if (is_sound && follows_lost_commit) {
            return true;
        }
        is_broken = is_broken || !is_sound;
        // Across two sectors, a torn frame could pair a new checksum with an old mark of commit.
        bool is_believable = is_sound || at % SECTOR_BYTES + FRAME_BYTES <= SECTOR_BYTES;
        follows_lost_commit =
            is_broken && is_believable && word_at(frame + FRAME_COMMIT, true) != 0;
    }
    return false;
}

dt_store_status dt_sqlite_check_wal(dt_sqlite *store, const char *wal_path, size_t page_bytes) {
    unsigned char *frame = malloc(FRAME_BYTES + page_bytes);
    if (!frame) {
        return dt_sqlite_out_of_memory(store);
    }
    FILE *file = fopen(wal_path, "rbe");
    dt_store_status status = DT_STORE_OK;
    if (file && has_lost_commit(file, frame, page_bytes)) {
        status = dt_sqlite_damaged(store, "its write-ahead log has lost a commit");
    } else if (!file || ferror(file)) {
        status = dt_store_fail(&store->catalog.store, DT_STORE_UNKNOWN, "cannot read %s: %s",
                               wal_path, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    free(frame);
    return status;
}
