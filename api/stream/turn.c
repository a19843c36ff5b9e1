// A subscriber's turn: all that it has missed, up to a bound, in one write.
#include "api/json.h"
#include "stream/frame.h"
#include "stream/parts.h"

// Rough costs, which size the slices without reading a clock.
enum {
    WRITE_US = 10,
    WRITTEN_BYTES_PER_US = 2048,
    SCANNED_PER_US = 16,
    ENCODED_BYTES_PER_US = 512
};

void dt_view_encode(const dt_view *view, dt_position *position) {
    dt_fanout *fanout = view->feed->fanout;
    dt_source source = dt_feed_source(view->feed);
    int64_t seq = position->seq;
    dt_messages_add_events(&fanout->scratch, &source, view->selector, position);
    fanout->work_us += 1 + (position->seq - seq) / SCANNED_PER_US +
                       (int64_t)fanout->scratch.size / ENCODED_BYTES_PER_US;
}

static void add_base(dt_buffer *out, dt_position *position, const dt_source *source) {
    // The base has the time of the join, but a replay starts earlier.
    size_t hint = 0;
    dt_event next;
    if (position->seq < source->history->head &&
        dt_event_peek(dt_history_record(source->history, position->seq + 1, &hint), &next)) {
        position->base.at = next.at;
    }
    char cursor[DT_STAMP_BYTES_MAX];
    dt_stamp_write(cursor, (dt_stamp){source->term, 0}, DT_CURSOR_MARK);
    dt_json_text(DT_KEY(out, "cursorPrefix"), (dt_bytes){cursor, DT_TERM_CHARS + 1});
    dt_json_integer(DT_KEY(out, "seq"), position->base.seq);
    dt_json_integer(DT_KEY(out, "at"), position->base.at);
}

static void add_hello(dt_buffer *out, dt_subscriber *subscriber, const dt_source *source) {
    size_t mark = dt_frame_open(out);
    DT_JSON_RAW(out, "{\"type\":\"hello\"");
    dt_json_bool(DT_KEY(out, "resumed"), subscriber->is_resumed);
    dt_json_integer(DT_KEY(out, "now"), source->now);
    dt_json_name(DT_KEY(out, "clock"), &dt_clock_names, subscriber->clock);
    if (subscriber->is_binary) {
        add_base(out, &subscriber->position, source);
    }
    DT_JSON_RAW(out, "}");
    dt_frame_close(out, mark, DT_OPCODE_TEXT);
    subscriber->is_greeted = true;
}

static void follow_if_level(dt_subscriber *subscriber) {
    dt_view *view = subscriber->view;
    const dt_position *own = &subscriber->position;
    dt_position *shared = &view->ring.end.position;
    if (subscriber->pager.snapshot || own->seq != view->feed->history.head) {
        return;
    }
    if (!view->follower_count) {
        *shared = *own;
    }
    if (shared->seq == own->seq) {
        view->follower_count++;
        subscriber->follows = true;
        subscriber->shares_base = !view->selector->binary || (shared->base.seq == own->base.seq &&
                                                              shared->base.at == own->base.at);
        subscriber->ring_offset = view->ring.end.offset;
        shared->told_seq = own->told_seq < shared->told_seq ? own->told_seq : shared->told_seq;
    }
}

static void encode_alone(dt_subscriber *subscriber, dt_buffer *out) {
    dt_view *view = subscriber->view;
    dt_subscriber_unfollow(subscriber);
    if (!subscriber->is_greeted || subscriber->pager.snapshot) {
        dt_source source = dt_feed_source(view->feed);
        if (!subscriber->is_greeted) {
            add_hello(out, subscriber, &source);
        }
        if (subscriber->pager.snapshot) {
            dt_pager_add_pages(&subscriber->pager, out, &source, view->selector);
        }
    }
    if (subscriber->pager.snapshot) {
        view->feed->fanout->work_us += DT_TURN_BYTES / ENCODED_BYTES_PER_US;
        return;
    }
    dt_view_encode(view, &subscriber->position);
    follow_if_level(subscriber);
}

static bool is_level(const dt_subscriber *subscriber) {
    return subscriber->follows && subscriber->ring_offset == subscriber->view->ring.end.offset;
}

static dt_bytes take_frames(dt_subscriber *subscriber, dt_buffer *scratch) {
    const dt_ring *ring = &subscriber->view->ring;
    dt_bytes shared = {0};
    if (subscriber->follows && subscriber->shares_base && subscriber->ring_offset >= ring->start) {
        shared = dt_ring_read(ring, &subscriber->ring_offset, &subscriber->position);
    } else {
        encode_alone(subscriber, scratch);
    }
    if (subscriber->refusals.size && is_level(subscriber) &&
        !subscriber->position.is_mid_transaction) {
        dt_source source = dt_feed_source(subscriber->view->feed);
        dt_buffer_add_bytes(scratch, shared);
        dt_messages_add_listed(scratch, &source, &subscriber->position,
                               dt_buffer_bytes(&subscriber->refusals));
        dt_buffer_free(&subscriber->refusals);
    }
    return scratch->size ? dt_buffer_bytes(scratch) : shared;
}

void dt_subscriber_serve(dt_subscriber *subscriber) {
    dt_fanout *fanout = subscriber->view->feed->fanout;
    dt_buffer_clear(&fanout->scratch);
    dt_bytes frames = take_frames(subscriber, &fanout->scratch);
    if (fanout->scratch.failed) {
        dt_subscriber_close(subscriber, DT_CLOSE_RESTART);
        return;
    }
    fanout->work_us += frames.size ? WRITE_US + (int64_t)frames.size / WRITTEN_BYTES_PER_US : 1;
    fanout->stats.bytes_sent += (int64_t)frames.size;
    if (frames.size && !subscriber->sink->write(subscriber->sink, frames)) {
        dt_subscriber_stand(subscriber, DT_STANDING_BLOCKED);
    } else {
        dt_subscriber_stand(subscriber,
                            is_level(subscriber) ? DT_STANDING_WAITING : DT_STANDING_READY);
    }
}
