// Tells damage in a write-ahead log from the torn end that a crash leaves. Each commit is synced
// before the next begins, so only the last can be torn. A frame's checksum continues from that of
// the frame before, so a sound frame after a commit proves that the commit was once durable, and
// every frame up to it must be sound too.
#include "store/sqlite.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// Offsets from SQLite's "Database File Format", section 4.
enum { HEADER_SALT = 16, HEADER_SUM = 24, HEADER_BYTES = 32 };
enum { FRAME_COMMIT = 4, FRAME_SALT = 8, FRAME_SUM = 16, FRAME_BYTES = 24, SALT_BYTES = 8 };
enum { SECTOR_BYTES = 512, MAGIC = 0x377f0682 };

typedef struct running_sum {
    bool is_big_endian;
    uint32_t first, second;
} running_sum;

static uint32_t word_at(const unsigned char *at, bool is_big_endian) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return is_big_endian ? be32toh(word) : le32toh(word);
}

uint32_t dt_sqlite_word(const unsigned char *at) {
    return word_at(at, true);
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

// The file's header is at the start of page 1.
static void note_frame(const unsigned char *frame, uint32_t mark, dt_wal_survey *survey) {
    survey->has_frames = true;
    if (dt_sqlite_word(frame) == 1) {
        survey->has_any_mark = true;
        survey->has_files_mark |= dt_sqlite_word(frame + FRAME_BYTES + DT_MARK_OFFSET) == mark;
    }
}

static bool has_lost_commit(FILE *file, unsigned char *frame, const dt_sqlite_header *owner,
                            dt_wal_survey *survey) {
    size_t page_bytes = owner->page_bytes;
    unsigned char header[HEADER_BYTES];
    if (fread(header, sizeof header, 1, file) != 1) {
        return false;
    }
    running_sum sum = {.is_big_endian = header[3] & 1};
    add(&sum, header, HEADER_SUM);
    // The header is synced before any frame is written, and one sector is written whole.
    if (!agrees(&sum, header + HEADER_SUM) || dt_sqlite_word(header) >> 1 != MAGIC >> 1) {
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
        survey->is_stub = false;
        if (!is_broken) {
            note_frame(frame, owner->mark, survey);
        }
        // Across two sectors, a torn frame could pair a new checksum with an old mark of commit.
        bool is_believable = is_sound || at % SECTOR_BYTES + FRAME_BYTES <= SECTOR_BYTES;
        follows_lost_commit =
            is_broken && is_believable && word_at(frame + FRAME_COMMIT, true) != 0;
    }
    return false;
}

bool dt_sqlite_survey_wal(dt_sqlite *store, const dt_sqlite_header *file, dt_wal_survey *survey) {
    *survey = (dt_wal_survey){.is_stub = true};
    unsigned char *frame = malloc(FRAME_BYTES + file->page_bytes);
    FILE *wal = frame ? fopen(store->wal_path, "rbe") : NULL;
    survey->has_lost_commit = wal && has_lost_commit(wal, frame, file, survey);
    bool ok = (wal && !ferror(wal)) ||
              DT_SQLITE_FAIL(store, "cannot read %s: %s", store->wal_path, strerror(errno));
    if (wal) {
        fclose(wal);
    }
    free(frame);
    return ok;
}
