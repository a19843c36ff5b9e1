// A subscriber's turn: all that it has missed, up to a bound, in one write.
#include "api/json.h"
#include "stream/frame.h"
#include "stream/view.h"

#include <sys/param.h>

// Rough costs, which size the slices without reading a clock.
enum {
    WRITE_US = 10,
    WRITTEN_BYTES_PER_US = 2048,
    SCANNED_PER_US = 16,
    ENCODED_BYTES_PER_US = 512,
    // A turn encodes for one subscriber alone for no more than about this long.
    ALONE_US = 200,
};

// Leaves room in the one byte of a change's seq step.
enum { SHORT_SEQ_STEP = 32 };

void dt_feed_encode(const dt_feed *feed, const dt_stretch *stretch, dt_position *position,
                    const dt_view_name *name) {
    dt_fanout *fanout = feed->fanout;
    dt_stream_context context = dt_feed_context(feed);
    context.view_name = name;
    size_t size = fanout->scratch.size;
    int64_t looks = dt_messages_add_events(&fanout->scratch, &context, stretch, position);
    fanout->stats.looks += looks;
    fanout->work_us +=
        1 + looks / SCANNED_PER_US + (int64_t)(fanout->scratch.size - size) / ENCODED_BYTES_PER_US;
}

// Any base that is not after the next event will do. The ring's lets it get on at once.
static void choose_base(dt_position *position, dt_channel *channel) {
    const dt_history *history = &channel->feed->history;
    const dt_position *shared = &channel->ring.end.position;
    size_t hint = 0;
    dt_event next;
    if (channel->follower_count && dt_channel_catch_up(channel) == position->seq &&
        position->seq - shared->base.seq < SHORT_SEQ_STEP) {
        position->base = shared->base;
    } else if (position->seq < history->head &&
               dt_event_peek(dt_history_record(history, position->seq + 1, &hint), &next)) {
        position->base.at = next.at;
    }
}

// The prefix cannot change with the view, so it names one that no poll has.
static void add_base(dt_buffer *out, const dt_subscriber *subscriber, uint64_t term) {
    dt_cursor_write_prefix(DT_KEY(out, "cursorPrefix"), term,
                           (dt_view_name){subscriber->view != NULL});
    dt_json_integer(DT_KEY(out, "seq"), subscriber->position.base.seq);
    dt_json_integer(DT_KEY(out, "at"), subscriber->position.base.at);
}

void dt_subscriber_add_hello(dt_subscriber *subscriber, dt_buffer *out) {
    const dt_feed *feed = subscriber->channel->feed;
    size_t mark = dt_frame_open(out);
    DT_JSON_RAW(out, "{\"type\":\"hello\"");
    dt_json_bool(DT_KEY(out, "resumed"), subscriber->is_resumed);
    dt_json_integer(DT_KEY(out, "now"), dt_feed_now(feed));
    dt_json_name(DT_KEY(out, "clock"), &dt_clock_names, subscriber->clock);
    if (subscriber->is_binary) {
        choose_base(&subscriber->position, subscriber->channel);
        add_base(out, subscriber, feed->term);
    }
    DT_JSON_RAW(out, "}");
    dt_frame_close(out, mark, DT_OPCODE_TEXT);
    subscriber->has_hello = true;
}

// Pacing may not make one fall so far behind that it is closed, or it could never join.
bool dt_subscriber_is_overdrawn(const dt_subscriber *subscriber) {
    const dt_feed *feed = subscriber->channel->feed;
    dt_account account = dt_subscriber_account(subscriber);
    return dt_account_is_overdrawn(&account) &&
           dt_feed_bytes_beyond_history(feed, subscriber->position.seq) <=
               feed->fanout->limits->lag_bytes / 2;
}

static bool must_wait(const dt_subscriber *subscriber) {
    return (subscriber->pager.snapshot ||
            subscriber->position.seq < subscriber->channel->feed->history.head) &&
           dt_subscriber_is_overdrawn(subscriber);
}

void dt_subscriber_add_pages(dt_subscriber *subscriber, dt_buffer *out,
                             const dt_stream_context *context) {
    dt_fanout *fanout = subscriber->channel->feed->fanout;
    dt_account account = dt_subscriber_account(subscriber);
    size_t looks = dt_pager_add_pages(&subscriber->pager, out, context);
    dt_account_charge(&account, looks, out->size);
    fanout->stats.looks += (int64_t)looks;
    fanout->work_us +=
        (int64_t)(subscriber->pager.snapshot ? DT_TURN_BYTES : out->size) / ENCODED_BYTES_PER_US;
}

static void add_opening(dt_buffer *out, dt_subscriber *subscriber) {
    dt_channel *channel = subscriber->channel;
    dt_stream_context context = dt_feed_context(channel->feed);
    if (must_wait(subscriber)) {
        return;
    }
    dt_account account = dt_subscriber_account(subscriber);
    if (subscriber->pager.snapshot) {
        dt_subscriber_add_pages(subscriber, out, &context);
    }
    if (!subscriber->pager.snapshot) {
        // A replay is paid for at its start, since the ring may do the work.
        int64_t seq = subscriber->position.seq;
        dt_account_charge(&account, (size_t)MAX(0, context.history->head - seq),
                          (size_t)dt_history_bytes_after(context.history, seq));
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

// What a subscriber on the ring can take as it is, after the `taken` bytes of this turn. It gets
// off if an event of its own comes before the next stop.
static dt_bytes ride_ring(dt_subscriber *subscriber, size_t taken) {
    const dt_ring *ring = &subscriber->channel->ring;
    int64_t offset = subscriber->ring_offset;
    int64_t offset_max = offset + DT_TURN_BYTES - (int64_t)MIN(taken, DT_TURN_BYTES);
    if (!taken) {
        offset_max = MAX(offset_max, dt_ring_stop_after(ring, offset)->offset);
    }
    int64_t seq_max = dt_subscriber_shares_until(subscriber, ring->end.position.seq);
    const dt_ring_stop *stop = dt_ring_stop_within(ring, offset_max, seq_max);
    dt_bytes frames = {0};
    if (stop && stop->offset >= offset) {
        frames = dt_ring_frames(ring, offset, stop);
        subscriber->ring_offset = stop->offset;
        subscriber->position = stop->position;
    }
    const dt_ring_stop *next = dt_ring_stop_from(ring, subscriber->position.seq + 1);
    if (next && next->position.seq > seq_max) {
        subscriber->ring_offset = -1;
    }
    return frames;
}

// Encodes for it alone, toward the next stop. False if there is none.
static bool walk(dt_subscriber *subscriber) {
    const dt_channel *channel = subscriber->channel;
    const dt_ring_stop *stop = dt_ring_stop_from(&channel->ring, subscriber->position.seq + 1);
    if (stop) {
        const dt_listener *own = subscriber->own_events;
        dt_stretch stretch = {channel->selector, subscriber->pager.actor, &stop->position,
                              own ? dt_listener_marks(own) : NULL};
        dt_feed_encode(channel->feed, &stretch, &subscriber->position, NULL);
    }
    return stop != NULL;
}

// Returns frames that follow those in `scratch`, and that have not been copied.
static dt_bytes follow(dt_subscriber *subscriber, dt_buffer *scratch) {
    const dt_fanout *fanout = subscriber->channel->feed->fanout;
    int64_t work_us_max = fanout->work_us + ALONE_US;
    do {
        if (dt_subscriber_is_on_ring(subscriber) || get_on_ring(subscriber)) {
            dt_bytes shared = ride_ring(subscriber, scratch->size);
            if (dt_subscriber_is_on_ring(subscriber)) {
                return shared;
            }
            dt_buffer_add_bytes(scratch, shared);
        }
    } while (scratch->size < DT_TURN_BYTES && !scratch->failed && fanout->work_us < work_us_max &&
             walk(subscriber));
    return (dt_bytes){0};
}

// Whether it has had all that the ring has, and waits for no event of its own.
static bool is_level(const dt_subscriber *subscriber) {
    const dt_ring_stop *end = &subscriber->channel->ring.end;
    int64_t head = subscriber->channel->feed->history.head;
    bool has_ring = dt_subscriber_is_on_ring(subscriber)
                        ? subscriber->ring_offset == end->offset
                        : subscriber->follows && subscriber->position.seq >= end->position.seq;
    return has_ring && dt_subscriber_shares_until(subscriber, head) >= head;
}

static dt_bytes take_frames(dt_subscriber *subscriber, dt_buffer *scratch) {
    if (!subscriber->follows) {
        add_opening(scratch, subscriber);
    }
    dt_bytes shared = subscriber->follows ? follow(subscriber, scratch) : (dt_bytes){0};
    if (subscriber->own_events) {
        dt_listener_pass(subscriber->own_events, subscriber->position.seq);
    }
    if (scratch->size) {
        dt_buffer_add_bytes(scratch, shared);
        shared = (dt_bytes){0};
    }
    if (subscriber->refusals.size && is_level(subscriber) &&
        !subscriber->position.is_mid_transaction) {
        dt_stream_context context = dt_feed_context(subscriber->channel->feed);
        dt_buffer_add_bytes(scratch, shared);
        dt_messages_add_listed(scratch, &context, &subscriber->position,
                               dt_buffer_bytes(&subscriber->refusals), NULL);
        dt_buffer_free(&subscriber->refusals);
    }
    return scratch->size ? dt_buffer_bytes(scratch) : shared;
}

static dt_subscriber_state next_state(const dt_subscriber *subscriber) {
    if (!subscriber->follows && must_wait(subscriber)) {
        return DT_SUBSCRIBER_PACED;
    }
    return is_level(subscriber) ? DT_SUBSCRIBER_WAITING : DT_SUBSCRIBER_READY;
}

void dt_subscriber_serve(dt_subscriber *subscriber) {
    dt_fanout *fanout = subscriber->channel->feed->fanout;
    dt_buffer *scratch = &fanout->scratch;
    dt_buffer_clear(scratch);
    if (!subscriber->has_hello) {
        dt_subscriber_add_hello(subscriber, scratch);
    }
    dt_view_turn turn = {0};
    dt_bytes frames;
    if (subscriber->view) {
        turn = dt_view_serve(subscriber->view, scratch);
        frames = dt_buffer_bytes(scratch);
    } else {
        frames = take_frames(subscriber, scratch);
        turn.next_state = next_state(subscriber);
    }
    bool ok = !scratch->failed;
    if (ok) {
        fanout->work_us += frames.size ? WRITE_US + (int64_t)frames.size / WRITTEN_BYTES_PER_US : 1;
        fanout->stats.bytes_sent += (int64_t)frames.size;
        bool is_taken = !frames.size || subscriber->sink->write(subscriber->sink, frames);
        dt_subscriber_set_state(subscriber, is_taken ? turn.next_state : DT_SUBSCRIBER_BLOCKED);
    } else {
        dt_subscriber_close(subscriber, DT_CLOSE_RESTART);
    }
    if (turn.ended_refit) {
        turn.ended_refit->end(turn.ended_refit, ok);
    }
}
