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

// Leaves room in the one byte of a change's seq step.
enum { SHORT_SEQ_STEP = 32 };

void dt_channel_encode(const dt_channel *channel, dt_position *position, const dt_position *goal) {
    dt_fanout *fanout = channel->feed->fanout;
    dt_stream_context context = dt_feed_context(channel->feed);
    int64_t seq = position->seq;
    dt_messages_add_events(&fanout->scratch, &context, channel->selector, position, goal);
    fanout->work_us += 1 + (position->seq - seq) / SCANNED_PER_US +
                       (int64_t)fanout->scratch.size / ENCODED_BYTES_PER_US;
}

// Any base that is not after the next event will do. The ring's lets it get on at once.
static void choose_base(dt_position *position, const dt_channel *channel) {
    const dt_history *history = &channel->feed->history;
    const dt_position *shared = &channel->ring.end.position;
    size_t hint = 0;
    dt_event next;
    if (channel->follower_count && shared->seq == position->seq &&
        position->seq - shared->base.seq < SHORT_SEQ_STEP) {
        position->base = shared->base;
    } else if (position->seq < history->head &&
               dt_event_peek(dt_history_record(history, position->seq + 1, &hint), &next)) {
        position->base.at = next.at;
    }
}

static void add_base(dt_buffer *out, const dt_position *position,
                     const dt_stream_context *context) {
    char cursor[DT_STAMP_BYTES_MAX];
    dt_stamp_write(cursor, (dt_stamp){context->term, 0}, DT_CURSOR_MARK);
    dt_json_text(DT_KEY(out, "cursorPrefix"), (dt_bytes){cursor, DT_TERM_CHARS + 1});
    dt_json_integer(DT_KEY(out, "seq"), position->base.seq);
    dt_json_integer(DT_KEY(out, "at"), position->base.at);
}

static void add_hello(dt_buffer *out, dt_subscriber *subscriber, const dt_stream_context *context) {
    size_t mark = dt_frame_open(out);
    DT_JSON_RAW(out, "{\"type\":\"hello\"");
    dt_json_bool(DT_KEY(out, "resumed"), subscriber->is_resumed);
    dt_json_integer(DT_KEY(out, "now"), context->now);
    dt_json_name(DT_KEY(out, "clock"), &dt_clock_names, subscriber->clock);
    if (subscriber->is_binary) {
        choose_base(&subscriber->position, subscriber->channel);
        add_base(out, &subscriber->position, context);
    }
    DT_JSON_RAW(out, "}");
    dt_frame_close(out, mark, DT_OPCODE_TEXT);
    subscriber->has_hello = true;
}

static void add_opening(dt_buffer *out, dt_subscriber *subscriber) {
    dt_channel *channel = subscriber->channel;
    dt_stream_context context = dt_feed_context(channel->feed);
    if (!subscriber->has_hello) {
        add_hello(out, subscriber, &context);
    }
    if (subscriber->pager.snapshot) {
        dt_pager_add_pages(&subscriber->pager, out, &context, channel->selector);
        channel->feed->fanout->work_us +=
            (int64_t)(subscriber->pager.snapshot ? DT_TURN_BYTES : out->size) /
            ENCODED_BYTES_PER_US;
    }
    if (!subscriber->pager.snapshot) {
        dt_channel_add_follower(channel, &subscriber->position);
        subscriber->follows = true;
        subscriber->ring_offset = -1;
    }
}

static bool get_on_ring(dt_subscriber *subscriber) {
    dt_ring *ring = &subscriber->channel->ring;
    const dt_position *own = &subscriber->position;
    const dt_ring_stop *stop = dt_ring_stop_from(ring, own->seq);
    if (!stop || stop->position.seq != own->seq ||
        (subscriber->channel->selector->binary &&
         (stop->position.base.seq != own->base.seq || stop->position.base.at != own->base.at))) {
        return false;
    }
    subscriber->ring_offset = stop->offset;
    if (own->told_seq < ring->end.position.told_seq && stop->offset == ring->end.offset) {
        ring->end.position.told_seq = own->told_seq;
    }
    return true;
}

static void approach_ring(dt_subscriber *subscriber) {
    const dt_ring_stop *stop =
        dt_ring_stop_from(&subscriber->channel->ring, subscriber->position.seq + 1);
    if (!get_on_ring(subscriber) && stop) {
        dt_channel_encode(subscriber->channel, &subscriber->position, &stop->position);
        get_on_ring(subscriber);
    }
}

// Whether it has had all that the ring has.
static bool is_level(const dt_subscriber *subscriber) {
    const dt_ring_stop *end = &subscriber->channel->ring.end;
    return dt_subscriber_is_on_ring(subscriber)
               ? subscriber->ring_offset == end->offset
               : subscriber->follows && subscriber->position.seq >= end->position.seq;
}

static dt_bytes take_frames(dt_subscriber *subscriber, dt_buffer *scratch) {
    if (!subscriber->follows) {
        add_opening(scratch, subscriber);
    }
    if (subscriber->follows && !dt_subscriber_is_on_ring(subscriber)) {
        approach_ring(subscriber);
    }
    dt_bytes shared = {0};
    if (!scratch->size && dt_subscriber_is_on_ring(subscriber)) {
        shared = dt_ring_read(&subscriber->channel->ring, &subscriber->ring_offset,
                              &subscriber->position);
    }
    if (subscriber->refusals.size && is_level(subscriber) &&
        !subscriber->position.is_mid_transaction) {
        dt_stream_context context = dt_feed_context(subscriber->channel->feed);
        dt_buffer_add_bytes(scratch, shared);
        dt_messages_add_listed(scratch, &context, &subscriber->position,
                               dt_buffer_bytes(&subscriber->refusals));
        dt_buffer_free(&subscriber->refusals);
    }
    return scratch->size ? dt_buffer_bytes(scratch) : shared;
}

void dt_subscriber_serve(dt_subscriber *subscriber) {
    dt_fanout *fanout = subscriber->channel->feed->fanout;
    dt_buffer_clear(&fanout->scratch);
    dt_bytes frames = take_frames(subscriber, &fanout->scratch);
    if (fanout->scratch.failed) {
        dt_subscriber_close(subscriber, DT_CLOSE_RESTART);
        return;
    }
    fanout->work_us += frames.size ? WRITE_US + (int64_t)frames.size / WRITTEN_BYTES_PER_US : 1;
    fanout->stats.bytes_sent += (int64_t)frames.size;
    if (frames.size && !subscriber->sink->write(subscriber->sink, frames)) {
        dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_BLOCKED);
    } else {
        dt_subscriber_set_state(subscriber,
                                is_level(subscriber) ? DT_SUBSCRIBER_WAITING : DT_SUBSCRIBER_READY);
    }
}
