#include "faulty_disk.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECTOR_BYTES = 512, EARLY_ONE_IN = 4 };

typedef struct cached_file {
    sqlite3_file base;
    sqlite3_file *real; // It follows this struct.
    char *image;
    bool *is_dirty; // By sector.
    int64_t size;
    int64_t capacity;
    bool is_log;
} cached_file;

static sqlite3_vfs *real_vfs;
static disk_plan *current_plan;
static uint64_t random_state;
static cached_file kept_log;

static unsigned pick(unsigned count) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(random_state >> 33) % count;
}

static bool counts_failure(bool fails) {
    current_plan->failures += fails;
    return fails;
}

static bool next_fails(void) {
    int64_t number = current_plan->operations++;
    return counts_failure(number >= current_plan->fail_from && number < current_plan->fail_until);
}

static sqlite3_file *real_of(sqlite3_file *file) {
    return ((cached_file *)file)->real;
}

static void resize(cached_file *file, int64_t size) {
    if (!file->image || size >= file->capacity) {
        size_t old_sectors = (size_t)file->capacity / SECTOR_BYTES;
        size_t sectors = (size_t)size / SECTOR_BYTES * 2 + 1;
        char *image = realloc(file->image, sectors * SECTOR_BYTES);
        bool *is_dirty = realloc(file->is_dirty, sectors);
        if (!image || !is_dirty) {
            abort();
        }
        memset(is_dirty + old_sectors, 0, sectors - old_sectors);
        file->image = image;
        file->is_dirty = is_dirty;
        file->capacity = (int64_t)(sectors * SECTOR_BYTES);
    }
    if (size > file->size) {
        memset(file->image + file->size, 0, (size_t)(size - file->size));
    }
    file->size = size;
}

static void write_sector(cached_file *file, int64_t sector) {
    int64_t at = sector * SECTOR_BYTES;
    int size = (int)(file->size - at < SECTOR_BYTES ? file->size - at : SECTOR_BYTES);
    if (file->real->pMethods->xWrite(file->real, file->image + at, size, at) != SQLITE_OK) {
        abort();
    }
}

static int cached_close(sqlite3_file *base) {
    cached_file *file = (cached_file *)base;
    if (file->is_log && current_plan->keeps_log) {
        kept_log = *file;
    } else {
        free(file->image);
        free(file->is_dirty);
    }
    return file->real->pMethods->xClose(file->real);
}

static int cached_read(sqlite3_file *base, void *out, int size, sqlite3_int64 at) {
    cached_file *file = (cached_file *)base;
    memset(out, 0, (size_t)size);
    if (at < file->size) {
        memcpy(out, file->image + at, (size_t)(at + size < file->size ? size : file->size - at));
    }
    return at + size <= file->size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int cached_write(sqlite3_file *base, const void *data, int size, sqlite3_int64 at) {
    cached_file *file = (cached_file *)base;
    if (next_fails()) {
        return SQLITE_IOERR_WRITE;
    }
    if (at + size > file->size) {
        if (counts_failure(current_plan->is_full)) {
            return SQLITE_FULL;
        }
        resize(file, at + size);
    }
    memcpy(file->image + at, data, (size_t)size);
    for (int64_t sector = at / SECTOR_BYTES; sector * SECTOR_BYTES < at + size; sector++) {
        file->is_dirty[sector] = true;
        if (pick(EARLY_ONE_IN) == 0) {
            write_sector(file, sector);
        }
    }
    return SQLITE_OK;
}

static int cached_truncate(sqlite3_file *base, sqlite3_int64 size) {
    if (next_fails()) {
        return SQLITE_IOERR_TRUNCATE;
    }
    resize((cached_file *)base, size);
    return SQLITE_OK;
}

static void wait_for_plan(void) {
    if (current_plan->holds_syncs) {
        current_plan->syncs_held++;
        while (current_plan->holds_syncs) {
            usleep(500);
        }
        current_plan->syncs_held--;
    }
    if (current_plan->sync_delay_us) {
        usleep((useconds_t)current_plan->sync_delay_us);
    }
}

// A sync that fails may have written everything. Or, as on Linux, it may have written only some
// sectors and marked the rest clean, so that they can be read but no later sync writes them.
static int cached_sync(sqlite3_file *base, int flags) {
    (void)flags;
    cached_file *file = (cached_file *)base;
    wait_for_plan();
    bool fails = next_fails() || counts_failure(current_plan->fails_syncs);
    bool loses_sectors = fails && pick(2);
    for (int64_t sector = 0; sector * SECTOR_BYTES < file->size; sector++) {
        if (file->is_dirty[sector] && !(loses_sectors && pick(2))) {
            write_sector(file, sector);
        }
        file->is_dirty[sector] = false;
    }
    if (fails) {
        return SQLITE_IOERR_FSYNC;
    }
    current_plan->syncs++;
    return file->real->pMethods->xTruncate(file->real, file->size);
}

static int cached_size(sqlite3_file *base, sqlite3_int64 *size) {
    *size = ((cached_file *)base)->size;
    return SQLITE_OK;
}

static int pass_lock(sqlite3_file *file, int level) {
    return real_of(file)->pMethods->xLock(real_of(file), level);
}

static int pass_unlock(sqlite3_file *file, int level) {
    return real_of(file)->pMethods->xUnlock(real_of(file), level);
}

static int pass_check_lock(sqlite3_file *file, int *is_reserved) {
    return real_of(file)->pMethods->xCheckReservedLock(real_of(file), is_reserved);
}

static int no_control(sqlite3_file *file, int operation, void *argument) {
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int pass_sector_size(sqlite3_file *file) {
    return real_of(file)->pMethods->xSectorSize(real_of(file));
}

static int pass_characteristics(sqlite3_file *file) {
    return real_of(file)->pMethods->xDeviceCharacteristics(real_of(file));
}

static int pass_map(sqlite3_file *file, int page, int size, int extend, void volatile **memory) {
    return real_of(file)->pMethods->xShmMap(real_of(file), page, size, extend, memory);
}

static int pass_map_lock(sqlite3_file *file, int offset, int count, int flags) {
    return real_of(file)->pMethods->xShmLock(real_of(file), offset, count, flags);
}

static void pass_barrier(sqlite3_file *file) {
    real_of(file)->pMethods->xShmBarrier(real_of(file));
}

static int pass_unmap(sqlite3_file *file, int deletes) {
    return real_of(file)->pMethods->xShmUnmap(real_of(file), deletes);
}

static void load_image(cached_file *file) {
    enum { CHUNK_BYTES = 65536 };
    sqlite3_int64 size = 0;
    int code = file->real->pMethods->xFileSize(file->real, &size);
    resize(file, size);
    for (int64_t at = 0; code == SQLITE_OK && at < size; at += CHUNK_BYTES) {
        int chunk = (int)(size - at < CHUNK_BYTES ? size - at : CHUNK_BYTES);
        code = file->real->pMethods->xRead(file->real, file->image + at, chunk, at);
    }
    if (code != SQLITE_OK) {
        abort();
    }
}

static int faulty_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags,
                       int *out_flags) {
    static const sqlite3_io_methods methods = {2,
                                               cached_close,
                                               cached_read,
                                               cached_write,
                                               cached_truncate,
                                               cached_sync,
                                               cached_size,
                                               pass_lock,
                                               pass_unlock,
                                               pass_check_lock,
                                               no_control,
                                               pass_sector_size,
                                               pass_characteristics,
                                               pass_map,
                                               pass_map_lock,
                                               pass_barrier,
                                               pass_unmap};
    (void)vfs;
    cached_file *file = (cached_file *)base;
    *file = (cached_file){.is_log = flags & SQLITE_OPEN_WAL};
    if (file->is_log && kept_log.image) {
        *file = kept_log;
        kept_log = (cached_file){0};
    }
    file->real = (sqlite3_file *)(file + 1);
    int code = real_vfs->xOpen(real_vfs, name, file->real, flags, out_flags);
    base->pMethods = code == SQLITE_OK ? &methods : NULL;
    if (code == SQLITE_OK && !file->image) {
        load_image(file);
    }
    return code;
}

static int faulty_delete(sqlite3_vfs *vfs, const char *name, int syncs_folder) {
    (void)vfs, (void)syncs_folder;
    return next_fails() ? SQLITE_IOERR_DELETE : real_vfs->xDelete(real_vfs, name, 0);
}

void faulty_disk_use(disk_plan *plan, uint64_t seed) {
    static sqlite3_vfs faulty;
    if (!real_vfs) {
        real_vfs = sqlite3_vfs_find(NULL);
        faulty = *real_vfs;
        faulty.zName = "faulty";
        faulty.szOsFile += (int)sizeof(cached_file);
        faulty.xOpen = faulty_open;
        faulty.xDelete = faulty_delete;
    }
    current_plan = plan;
    random_state = seed;
    sqlite3_vfs_register(plan ? &faulty : real_vfs, 1);
}
