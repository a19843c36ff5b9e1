// A feed's part in the bound on all the histories of a process.
#include "stream/parts.h"

int64_t dt_feed_history_bytes(const dt_feed *feed) {
    return dt_history_bytes_after(&feed->history, feed->history.floor);
}

void dt_feed_cut_history(dt_feed *feed, int64_t bytes) {
    dt_history *history = &feed->history;
    dt_history_move_horizon(history,
                            &(dt_limits){.history_events = history->head, .history_bytes = bytes});
    DT_LIST_EACH_REMOVABLE (link, &feed->subscribers) {
        dt_subscriber *subscriber = DT_CONTAINER(link, dt_subscriber, feed_link);
        if (dt_history_bytes_after(history, dt_subscriber_seq(subscriber)) > bytes) {
            dt_subscriber_close(subscriber, DT_CLOSE_BEHIND);
        }
    }
    dt_feed_reclaim(feed);
}
