// Where the keys come from: --key-file, which is followed as it changes, and DETENT_KEY.
#ifndef DT_SERVICE_KEY_SOURCE_H
#define DT_SERVICE_KEY_SOURCE_H

#include "api/auth.h"
#include "api/crypto.h"

#include <uv.h>

typedef struct dt_key_source dt_key_source;
struct dt_key_source {
    dt_keys *keys;
    const char *path; // NULL if there is no file.
    // Called after the file has changed: with true if its keys are now the live ones.
    void (*reloaded)(dt_key_source *source, bool is_taken);
    unsigned char digest[DT_DIGEST_BYTES]; // Of what the file last held.
    int watcher;
    uv_poll_t poll;
};

// False after a complaint.
bool dt_key_source_load(dt_key_source *source, const char *path);
// If the file cannot be watched, that is logged and SIGHUP still works.
void dt_key_source_watch(dt_key_source *source, uv_loop_t *loop);
// A file that cannot be used is logged, and the old keys stay.
void dt_key_source_reload(dt_key_source *source);
void dt_key_source_unwatch(dt_key_source *source);

#endif
