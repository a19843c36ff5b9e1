// What the worlds share, and which of them is stopped when it runs short.
#include "api/culprits.h"
#include "host/parts.h"

enum {
    // One request can leave far more than its world's share. It counts against the others for no
    // more than this part of the limit.
    UNFLUSHED_PARTS = 8,
    // Histories are weighed each time that this part of their limit has been added.
    HISTORY_PARTS = 32,
};

static int64_t against_others(const dt_host *host, int64_t unflushed_bytes) {
    int64_t most = host->limits->unflushed_bytes / UNFLUSHED_PARTS;
    return unflushed_bytes < most ? unflushed_bytes : most;
}

void dt_hosted_recount(dt_hosted_world *hosted) {
    dt_host *host = hosted->host;
    int64_t bytes = (int64_t)(hosted->pending_bytes + hosted->flushing_bytes + hosted->read_bytes);
    host->stats.unflushed_bytes += bytes - hosted->counted_bytes;
    host->contested_bytes +=
        against_others(host, bytes) - against_others(host, hosted->counted_bytes);
    host->stats.waiting_calls += (int64_t)hosted->waiting.count - hosted->counted_calls;
    hosted->counted_bytes = bytes;
    hosted->counted_calls = (int64_t)hosted->waiting.count;
}

dt_delivery dt_host_find_shortage(const dt_host *host, const dt_hosted_world *hosted) {
    int64_t bytes = hosted ? hosted->counted_bytes : 0;
    if (bytes + host->contested_bytes >= host->limits->unflushed_bytes) {
        return DT_DELIVERY_OVERLOADED;
    }
    return dt_is_past_share(hosted ? hosted->counted_calls : 0, host->stats.waiting_calls,
                            host->limits->waiting_calls)
               ? DT_DELIVERY_CROWDED
               : DT_DELIVERY_DURABLE;
}

static void each_feed(dt_host *host, dt_feed_visitor *visit, void *context) {
    DT_LIST_EACH (link, &host->worlds) {
        const dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (hosted->feed) {
            visit(context, hosted->id, hosted->feed);
        }
    }
    if (host->hooks) {
        host->hooks->each_replica(host->hooks, visit, context);
    }
}

// The histories, if each were cut to the level.
typedef struct weighing {
    int64_t level;
    int64_t kept_bytes; // Of those that are below it,
    int64_t cut_count;  // and how many are not.
} weighing;

static void weigh(void *context, dt_bytes id, dt_feed *feed) {
    (void)id;
    weighing *all = context;
    int64_t bytes = dt_feed_history_bytes(feed);
    all->kept_bytes += bytes <= all->level ? bytes : 0;
    all->cut_count += bytes > all->level;
}

static weighing weigh_at(dt_host *host, int64_t level) {
    weighing all = {.level = level};
    each_feed(host, weigh, &all);
    return all;
}

static void cut(void *context, dt_bytes id, dt_feed *feed) {
    int64_t level = *(const int64_t *)context;
    if (dt_feed_history_bytes(feed) > level) {
        dt_blame(id, "max-history-bytes");
        dt_feed_cut_history(feed, level);
    }
}

int64_t dt_host_history_bytes(dt_host *host) {
    return weigh_at(host, INT64_MAX).kept_bytes;
}

void dt_host_note_history(dt_host *host, size_t bytes) {
    host->unweighed_bytes += (int64_t)bytes;
}

// The level rises until the histories above it share all that those below leave.
void dt_host_limit_history(dt_host *host) {
    int64_t margin = host->limits->all_history_bytes / HISTORY_PARTS;
    int64_t room = host->limits->all_history_bytes - margin;
    if (host->unweighed_bytes < margin) {
        return;
    }
    host->unweighed_bytes = 0;
    if (dt_host_history_bytes(host) <= room) {
        return;
    }
    int64_t level = 0;
    for (weighing all; (all = weigh_at(host, level)).cut_count &&
                       (room - all.kept_bytes) / all.cut_count > level;) {
        level = (room - all.kept_bytes) / all.cut_count;
    }
    each_feed(host, cut, &level);
}
