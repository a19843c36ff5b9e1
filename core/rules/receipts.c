#include "rules/receipts.h"

#include "query/vicinity.h"
#include "rules/handlers.h"
#include "rules/transaction.h"

enum { DESTROYED_KNOWN_MS = 60000 };

// The first byte of a entry's key. These are stored.
typedef enum entry_kind {
    PLAYER_RECEIPT = 'p',
    SERVER_RECEIPT = 's',
    ENDED_RUN = 'r',
    LATEST_RUN = 'l',
    DESTROYED_OBJECT = 'd',
} entry_kind;

typedef struct key {
    char data[2 + 2 * DT_ID_BYTES_MAX];
} key;

static dt_bytes make_key(key *out, entry_kind kind, dt_bytes first, dt_bytes second) {
    out->data[0] = (char)kind;
    out->data[1] = (char)first.size;
    char *space = out->data + 2;
    dt_bytes_place(&space, first);
    dt_bytes_place(&space, second);
    return (dt_bytes){out->data, (size_t)(space - out->data)};
}

static dt_bytes run_key(key *out, dt_stamp id) {
    char text[DT_STAMP_BYTES_MAX];
    size_t size = dt_stamp_write(text, id, DT_RUN_MARK);
    return make_key(out, ENDED_RUN, (dt_bytes){0}, (dt_bytes){text, size});
}

static dt_bytes receipt_key(key *out, bool trusted, dt_bytes actor, dt_bytes request_id) {
    return make_key(out, trusted ? SERVER_RECEIPT : PLAYER_RECEIPT, actor, request_id);
}

// A run that ended during downtime is kept from the restart, when its callers can first ask.
static void remember(dt_world *world, dt_bytes name, dt_bytes value, int64_t for_ms) {
    dt_put(world, DT_RECORD_EXPIRING,
           &(dt_expiring_record){name, value, dt_present(world) + for_ms});
}

static void remember_scratch(dt_world *world, dt_bytes name, int64_t extra_ms) {
    if (dt_expect(world, !world->scratch.failed)) {
        remember(world, name, dt_buffer_bytes(&world->scratch),
                 world->limits->retry_window_ms + extra_ms);
    }
}

static bool is_over_budget(const dt_world *world) {
    return dt_is_past_share(world->expiring_bytes, world->commons->receipt_bytes,
                            world->limits->receipt_bytes);
}

static bool has_room(const dt_world *world, dt_problem *problem) {
    return !is_over_budget(world) ||
           dt_fail_for_now(
               problem, DT_ERROR_LIMIT_REACHED,
               "This world's receipts take up its share of %lld bytes (--max-receipt-bytes), so "
               "no new request id can be remembered until older ones expire.",
               (long long)world->limits->receipt_bytes);
}

// The actor and the id are in the key, and a retry may come from a new place.
static uint64_t fingerprint(const dt_request *request) {
    uint64_t hash = request->op;
    dt_bytes bag = request->bag;
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        if (field.tag != DT_REQUEST_ACTOR && field.tag != DT_REQUEST_ID &&
            field.tag != DT_REQUEST_POSE && field.tag != DT_REQUEST_BLOCKED) {
            hash = dt_hash(field.encoded, hash);
        }
    }
    return hash;
}

static bool find_receipt(const dt_world *world, bool trusted, dt_bytes actor, dt_bytes request_id,
                         dt_receipt *receipt) {
    key name;
    dt_bytes value;
    return dt_expiring_find(world, receipt_key(&name, trusted, actor, request_id), &value) &&
           dt_layout_read(&dt_receipt_layout, value, receipt);
}

static void put_receipt(dt_world *world, const dt_request *request, bool trusted,
                        dt_bytes request_id, const dt_receipt *receipt) {
    key name;
    dt_buffer_clear(&world->scratch);
    dt_layout_write(&world->scratch, &dt_receipt_layout, receipt);
    // An advance's window opens where it ends, or a long one would outrun its own receipt.
    remember_scratch(world, receipt_key(&name, trusted, request->fields.actor, request_id),
                     request->fields.advance_ms);
}

void dt_run_from_receipt(const dt_world *world, const dt_request *request,
                         const dt_receipt *receipt, dt_run_view *view) {
    if (dt_recall_run(world, receipt->run, view)) {
        return;
    }
    bool is_result = receipt->outcome == DT_OUTCOME_COMMITTED ||
                     receipt->outcome == DT_OUTCOME_CANCELLED ||
                     receipt->outcome == DT_OUTCOME_HANDED_OFF;
    *view = (dt_run_view){.id = receipt->run,
                          .actor = request->fields.actor,
                          .object = request->fields.object,
                          .command = receipt->command,
                          .stage = DT_STAGE_ENDED,
                          .stage_start = receipt->at,
                          .result = is_result ? receipt->outcome : DT_OUTCOME_NONE};
}

DT_APART dt_recall dt_recall_request(dt_world *world, const dt_request *request, dt_result *result,
                                     dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_receipt receipt;
    bool found = find_receipt(world, request->trusted, fields->actor, fields->request_id, &receipt);
    if (!found || (!receipt.outcome && request->op != DT_OP_PRESS)) {
        return has_room(world, problem) ? DT_RECALL_NEW : DT_RECALL_FAILED;
    }
    const dt_object *object = dt_object_find(world, fields->object);
    result->object = dt_is_hidden(world, request, object) ? NULL : object;
    if (!receipt.outcome) {
        dt_refuse(result, DT_REASON_ALREADY_CANCELLED);
        return DT_RECALL_ANSWERED;
    }
    if (receipt.fingerprint != fingerprint(request)) {
        dt_fail(problem, DT_ERROR_REQUEST_ID_REUSED, "/requestId",
                "The request id '%.*s' was already used for a different request.",
                DT_PRINT(fields->request_id));
        return DT_RECALL_FAILED;
    }
    if (receipt.outcome == DT_OUTCOME_REFUSED) {
        dt_refuse(result, receipt.reason);
        result->text = receipt.text.size ? receipt.text : result->text;
    }
    result->outcome = receipt.outcome;
    result->reason = receipt.reason;
    result->cause = receipt.cause;
    result->repeat = true;
    result->trade = receipt.trade;
    result->place = receipt.place;
    result->created = receipt.created;
    if ((result->has_run = receipt.run.number != 0)) {
        dt_run_from_receipt(world, request, &receipt, &result->run);
    }
    world->stats.repeats++;
    return DT_RECALL_ANSWERED;
}

DT_APART void dt_keep_receipt(dt_world *world, const dt_request *request, const dt_result *result) {
    dt_receipt receipt = {.fingerprint = fingerprint(request),
                          .outcome = result->outcome,
                          .reason = result->reason,
                          .cause = result->cause,
                          .trade = result->trade,
                          .text = result->is_wrong_code ? result->text : (dt_bytes){0},
                          .place = result->place,
                          .created = result->created};
    if (result->has_run) {
        receipt.run = result->run.id;
        receipt.command = result->run.command;
        receipt.at = dt_now(world);
    }
    put_receipt(world, request, request->trusted, request->fields.request_id, &receipt);
}

// A server may also cancel what a player pressed.
bool dt_recall_press(const dt_world *world, const dt_request *cancel, dt_receipt *receipt) {
    const dt_request_fields *fields = &cancel->fields;
    return (find_receipt(world, cancel->trusted, fields->actor, fields->press, receipt) &&
            receipt->outcome) ||
           (cancel->trusted && find_receipt(world, false, fields->actor, fields->press, receipt) &&
            receipt->outcome);
}

bool dt_forestall_press(dt_world *world, const dt_request *cancel, dt_problem *problem) {
    if (!has_room(world, problem)) {
        return false;
    }
    // A server cannot know whether the press will come from the player or from a server.
    put_receipt(world, cancel, false, cancel->fields.press, &(dt_receipt){0});
    if (cancel->trusted) {
        put_receipt(world, cancel, true, cancel->fields.press, &(dt_receipt){0});
    }
    return true;
}

// Past the budget an ended run is forgotten at once: only receipts are promised.
void dt_remember_run(dt_world *world, const dt_run *run) {
    dt_run_view view;
    dt_run_show(run, &view);
    if (is_over_budget(world)) {
        dt_note_instant_run(world, view.actor, view.object);
        return;
    }
    key name;
    key latest;
    dt_bytes own_key = run_key(&name, view.id);
    dt_buffer_clear(&world->scratch);
    dt_run_view_write(&world->scratch, &view, (dt_bytes){0});
    remember_scratch(world, own_key, 0);
    remember(world, make_key(&latest, LATEST_RUN, view.actor, view.object), own_key,
             world->limits->retry_window_ms);
    world->has_past_runs = true;
}

void dt_note_instant_run(dt_world *world, dt_bytes actor, dt_bytes object) {
    key name;
    dt_bytes value;
    if (!world->has_past_runs) {
        return;
    }
    dt_bytes latest = make_key(&name, LATEST_RUN, actor, object);
    if (dt_expiring_find(world, latest, &value) && value.size) {
        remember(world, latest, (dt_bytes){0}, 0);
    }
}

static bool read_ended(const dt_world *world, dt_bytes name, dt_run_view *view) {
    dt_bytes value;
    dt_event event;
    if (!dt_expiring_find(world, name, &value) || !dt_event_decode(value, &event)) {
        return false;
    }
    *view = event.run;
    return true;
}

bool dt_recall_run(const dt_world *world, dt_stamp id, dt_run_view *view) {
    const dt_run *run = dt_run_find(world, id.number);
    if (run && run->stored.view.id.term == id.term) {
        dt_run_show(run, view);
        return true;
    }
    key name;
    return read_ended(world, run_key(&name, id), view);
}

bool dt_recall_latest_run(const dt_world *world, dt_bytes actor_id, dt_bytes object,
                          dt_run_view *view) {
    const dt_actor *actor = dt_actor_find(world, actor_id);
    if (actor && actor->run && dt_bytes_equal(actor->run->stored.view.object, object)) {
        dt_run_show(actor->run, view);
        return true;
    }
    key name;
    dt_bytes ended_key;
    return dt_expiring_find(world, make_key(&name, LATEST_RUN, actor_id, object), &ended_key) &&
           read_ended(world, ended_key, view);
}

void dt_remember_destroyed(dt_world *world, dt_bytes object) {
    key name;
    if (!is_over_budget(world)) {
        remember(world, make_key(&name, DESTROYED_OBJECT, (dt_bytes){0}, object), (dt_bytes){0},
                 DESTROYED_KNOWN_MS - 1);
    }
}

DT_APART bool dt_was_destroyed(const dt_world *world, dt_bytes object) {
    key name;
    dt_bytes value;
    return dt_world_is_destroyed(world, object) ||
           dt_expiring_find(world, make_key(&name, DESTROYED_OBJECT, (dt_bytes){0}, object),
                            &value);
}
