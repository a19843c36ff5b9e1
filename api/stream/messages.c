#include "stream/messages.h"

#include "api/json.h"
#include "stream/frame.h"

#include <sys/param.h>

// A moment in an open message, to go back to.
typedef struct moment {
    size_t size;
    size_t last_change;
    dt_position position;
} moment;

typedef struct packer {
    dt_buffer *out;
    const dt_stream_context *context;
    dt_position *position;
    dt_opcode opcode; // Of the open message.
    size_t mark;
    size_t content_start;
    size_t last_change;
    bool in_transaction; // Some of the present transaction has been shown,
    bool can_rewind;     // all of it in the open message, after `transaction_start`.
    moment transaction_start;
} packer;

void dt_messages_add_ending(dt_buffer *out, const dt_stream_context *context, int64_t seq) {
    dt_cursor_write(DT_KEY(out, "cursor"), (dt_stamp){context->term, seq},
                    context->view_name ? *context->view_name : (dt_view_name){0});
    dt_json_integer(DT_KEY(out, "now"), context->now);
    DT_JSON_RAW(out, "}");
}

static void open_message(packer *p, dt_opcode opcode) {
    p->opcode = opcode;
    p->mark = dt_frame_open(p->out);
    if (opcode == DT_OPCODE_TEXT) {
        DT_JSON_RAW(p->out, "{\"type\":\"events\",\"events\":[");
    }
    p->content_start = p->out->size;
}

static void close_message(packer *p) {
    if (p->opcode == DT_OPCODE_NONE || p->out->failed) {
        return;
    }
    if (p->opcode == DT_OPCODE_TEXT) {
        dt_buffer_add_bytes(p->out,
                            p->in_transaction ? DT_LITERAL("],\"more\":true") : DT_LITERAL("]"));
        dt_messages_add_ending(p->out, p->context, p->position->seq);
        p->position->told_seq = p->position->seq;
    } else {
        unsigned char *flags = (unsigned char *)p->out->data + p->last_change;
        *flags |= p->in_transaction ? DT_CHANGE_MORE : 0;
        p->position->told_seq = p->position->base.seq;
    }
    dt_frame_close(p->out, p->mark, p->opcode);
    p->position->is_mid_transaction = p->in_transaction;
    p->opcode = DT_OPCODE_NONE;
    p->can_rewind = false;
}

static void go_back(packer *p, const moment *to) {
    p->out->size = to->size;
    p->last_change = to->last_change;
    *p->position = to->position;
}

// Adds the event to a message and moves past it, or else closes the open message, perhaps earlier
// than here, so that the caller tries again.
static void pack(packer *p, const dt_stretch *stretch, const dt_event *event) {
    const dt_selector *selector = stretch->selector;
    bool as_change = selector->binary && dt_change_can_express(&p->position->base, event);
    dt_opcode opcode = as_change ? DT_OPCODE_BINARY : DT_OPCODE_TEXT;
    if (p->opcode == DT_OPCODE_NONE) {
        open_message(p, opcode);
    } else if (p->opcode != opcode) {
        close_message(p);
        return;
    }
    moment before = {p->out->size, p->last_change, *p->position};
    bool is_first = before.size == p->content_start;
    if (!p->in_transaction) {
        p->transaction_start = before;
        p->can_rewind = !is_first;
    }
    if (as_change) {
        p->last_change = before.size;
        dt_change_add(p->out, &p->position->base, event);
    } else {
        dt_selector_present(selector, event, &(dt_audience){selector->is_server, stretch->actor},
                            p->out);
    }
    if (is_first || dt_frame_payload_size(p->out, p->mark) <= DT_CONTENT_BYTES_MAX) {
        p->in_transaction = true;
        p->position->shown_seq = ++p->position->seq;
        return;
    }
    go_back(p, p->can_rewind ? &p->transaction_start : &before);
    p->in_transaction = !p->can_rewind;
    close_message(p);
}

// A reader whose filter has matched nothing for half of history is given its position, or a resume
// would soon cost it a snapshot.
bool dt_position_is_aging(const dt_position *position, const dt_history *history,
                          const dt_limits *limits) {
    return position->seq == history->head && position->told_seq < position->seq &&
           !position->is_mid_transaction &&
           (position->seq - position->told_seq > limits->history_events / 2 ||
            position->told_seq < history->horizon ||
            dt_history_bytes_after(history, position->told_seq) > limits->history_bytes / 2);
}

// Passes over what is known not to be shown.
static int64_t skip(const dt_stretch *stretch, int64_t seq, int64_t last_seq) {
    if (stretch->goal && seq < stretch->goal->shown_seq) {
        return seq;
    }
    return stretch->marks ? dt_marks_skip(stretch->marks, seq, last_seq) : MAX(seq, last_seq);
}

// An open message cannot say whether there is `more` until its transaction has been seen. And where
// a ring stops, it must be known of the players' own events too.
static bool can_stop(const packer *p, const dt_stretch *stretch, const dt_event *next) {
    return p->in_transaction ? p->opcode == DT_OPCODE_NONE : next->opens || stretch->goal;
}

int64_t dt_messages_add_events(dt_buffer *out, const dt_stream_context *context,
                               const dt_stretch *stretch, dt_position *position) {
    packer p = {.out = out, .context = context, .position = position};
    const dt_position *goal = stretch->goal;
    dt_sieve *sieve = stretch->sieve;
    int64_t last_seq = sieve ? sieve->last_seq : goal ? goal->seq : context->history->head;
    int64_t seq_max = stretch->span ? position->seq + stretch->span : INT64_MAX;
    int64_t looks = 0;
    size_t hint = 0;
    dt_event event;
    for (; (position->seq = skip(stretch, position->seq, last_seq)) < last_seq && !out->failed;
         looks++) {
        dt_bytes record = dt_history_record(context->history, position->seq + 1, &hint);
        dt_choice choice =
            sieve ? sieve->choose(sieve, record, &event)
                  : dt_selector_choose(stretch->selector, stretch->actor, record, &event);
        if (choice == DT_CHOICE_DAMAGED) {
            out->failed = true;
            return looks;
        }
        p.in_transaction = p.in_transaction && !event.opens;
        if (can_stop(&p, stretch, &event) &&
            (out->size >= DT_TURN_BYTES || looks >= DT_TURN_ITEMS ||
             (position->seq >= seq_max && event.opens))) {
            break;
        }
        if (choice == DT_CHOICE_SHOW) {
            pack(&p, stretch, &event);
        } else {
            position->seq++;
        }
    }
    p.in_transaction = p.in_transaction && goal && goal->is_mid_transaction;
    close_message(&p);
    if (dt_position_is_aging(position, context->history, context->limits)) {
        open_message(&p, DT_OPCODE_TEXT);
        close_message(&p);
    }
    return looks;
}

void dt_messages_add_listed(dt_buffer *out, const dt_stream_context *context, dt_position *position,
                            dt_bytes list, const dt_view_name *last_name) {
    packer p = {.out = out, .context = context, .position = position};
    DT_EACH_ITEM (json, list) {
        if (p.opcode && dt_frame_payload_size(out, p.mark) + json.size >= DT_CONTENT_BYTES_MAX) {
            close_message(&p);
        }
        if (!p.opcode) {
            open_message(&p, DT_OPCODE_TEXT);
        }
        dt_json_next(out);
        dt_buffer_add_bytes(out, json);
    }
    dt_stream_context last = *context;
    last.view_name = last_name;
    p.context = &last;
    close_message(&p);
}
