// The transports: a request goes as a route's call, as a socket's message or inside a batch.
#include "api/json.h"
#include "endings.h"

#include <inttypes.h>
#include <stdio.h>

enum { CALLS_MAX = 24, UNSURE_MAX = 32 };

static call calls[CALLS_MAX];
// Those whose outcome is unknown. One may since have given its place to another, which does no
// harm.
static request *unsure[UNSURE_MAX];
static int unsure_count;

static void count_deletion(const request *sent, int step) {
    if (sent->op == DT_OP_DELETE_WORLD) {
        sim.places[sent->world].deletions += step;
        sim.places[sent->world].forced += sent->is_forced ? step : 0;
    }
}

static void hear(dt_call *answered) {
    dt_call_forget_answer(answered);
    bool was_in_product = enter_product(false);
    call *done = DT_CONTAINER(answered, call, call);
    CHECK(done->is_out, "a call is answered once", "a second answer came");
    TRACE("answer %d: %d %.*s", (int)(done - calls), answered->status,
          DT_PRINT(dt_buffer_bytes(&answered->answer)));
    if (done->follower) {
        follower_answered(done->follower, answered->status == 101 ? answered->subscriber : NULL,
                          answered->binary);
    }
    if (!sim.is_dying) {
        tally->operations += (int64_t)done->count;
        sim.digest = dt_hash(dt_buffer_bytes(&answered->answer), sim.digest);
        check_answer(done);
    }
    for (size_t i = 0; i < done->count; i++) {
        request *sent = done->requests[i];
        sent->calls--;
        count_deletion(sent, -1);
        if ((sim.is_dying || answered->status == 503) && unsure_count < UNSURE_MAX) {
            unsure[unsure_count++] = sent;
        }
    }
    done->is_out = false;
    enter_product(was_in_product);
}

static void write_message(dt_buffer *out, const request *from) {
    dt_json_next(out);
    DT_JSON_RAW(out, "{\"op\":");
    dt_json_name(out, &dt_op_names, from->op);
    for (size_t i = 0; i < from->parameter_count; i++) {
        dt_json_text(dt_json_key(out, from->parameters[i].name),
                     dt_string(from->parameters[i].value));
    }
    dt_buffer_add_char(out, from->body.size > 2 ? ',' : '}');
    if (from->body.size > 2) {
        dt_buffer_add(out, from->body.data + 1, from->body.size - 1);
    }
}

static void write_batch(call *new) {
    DT_JSON_RAW(&new->body, "{\"ops\":[");
    for (size_t i = 0; i < new->count; i++) {
        write_message(&new->body, new->requests[i]);
    }
    DT_JSON_RAW(&new->body, "]");
    new->who = (reader){new->requests[0]->who.role, new->requests[0]->who.actor};
    new->after = (dt_stamp){0};
    if (new->life && one_in(4)) {
        new->after = (dt_stamp){latest_term(new->life), larger(new->head - below(4), 0)};
        dt_json_cursor(DT_KEY(&new->body, "after"), new->after);
    }
    DT_JSON_RAW(&new->body, "}");
    new->call.op = DT_OP_BATCH;
}

static void write_route(call *new, const request *from) {
    for (size_t i = 0; i < from->parameter_count; i++) {
        dt_bytes value = dt_string(from->parameters[i].value);
        new->parameters[i] = (dt_parameter){dt_string(from->parameters[i].name), value, value};
    }
    new->call.parameter_count = from->parameter_count;
    if (from->body.size > 2) {
        dt_buffer_add_bytes(&new->body, dt_buffer_bytes(&from->body));
    }
}

void identify(dt_caller *caller, const reader *who, int world) {
    caller->role = who->role;
    caller->issued_ms = INT64_MAX;
    caller->expires_ms = caller->world.size = caller->actor.size = 0;
    if (caller->role != DT_ROLE_SERVER) {
        caller->expires_ms = INT64_C(1) << 50;
        dt_id_set(&caller->world, world_id(world));
    }
    if (caller->role == DT_ROLE_PLAYER) {
        caller->actor.size =
            (uint8_t)snprintf(caller->actor.data, sizeof caller->actor.data, "a%d", who->actor);
    }
}

static void note_how_things_stand(call *new) {
    life *world = new->life = sim.places[new->requests[0]->world].life;
    new->head = world ? world->head : 0;
    new->not_before = world ? fact_at(world, world->head)->at : 0;
    new->had_consumer = world && world->has_consumer;
    new->was_revoked = new->requests[0]->who.role ==
                       DT_ROLE_PLAYER &&is_revoked(world, new->requests[0]->who.actor);
    new->acknowledged = world ? world->acknowledged : 0;
    for (size_t i = 0; i < new->count; i++) {
        request *sent = new->requests[i];
        sent->calls++;
        count_deletion(sent, 1);
        life *acked =
            sent->op == DT_OP_ACK && !sent->consumer ? life_of_term(sent->after.term) : NULL;
        if (acked) {
            acked->acknowledged_at_most = larger(acked->acknowledged_at_most, sent->after.number);
        }
    }
}

call *send_requests(request **requests, size_t count, transport by, follower *joining) {
    call *new = calls;
    while (new->is_out) {
        if (++new == calls + CALLS_MAX) {
            return NULL;
        }
    }
    const request *first = requests[0];
    memcpy(new->requests, requests, count * sizeof *requests);
    new->count = count;
    new->by = dt_op_is(first->op, DT_OP_ROUTE_ONLY)              ? BY_ROUTE
              : by == BY_ROUTE && !dt_operations[first->op].path ? BY_SOCKET
                                                                 : by;
    new->follower = joining;
    new->is_out = true;
    note_how_things_stand(new);
    identify(&new->caller, &first->who, first->world);
    // Most tokens are newer than any revocation. A follower expects its stream to be given.
    if (first->op != DT_OP_STREAM && one_in(20)) {
        new->caller.issued_ms = 0;
    }
    dt_buffer_clear(&new->body);
    dt_call *out = &new->call;
    out->op = first->op;
    out->is_message = new->by == BY_SOCKET;
    out->binary = joining && one_in(2);
    out->caller = &new->caller;
    out->client = DT_LITERAL("client");
    out->world_id = !dt_op_is(first->op, DT_OP_NO_WORLD) ? world_id(first->world) : (dt_bytes){0};
    out->parameters = new->parameters;
    out->parameter_count = 0;
    out->done = hear;
    if (new->by == BY_BATCH) {
        write_batch(new);
    } else if (new->by == BY_SOCKET) {
        write_message(&new->body, first);
    } else {
        write_route(new, first);
    }
    out->body = dt_buffer_bytes(&new->body);
    TRACE("call %d at %" PRId64 ": %s w%d as %s a%d: %.*s", (int)(new - calls), sim.now_us / 1000,
          dt_name(&dt_op_names, out->op), first->world, dt_name(&dt_role_names, first->who.role),
          first->who.actor, DT_PRINT(out->body));
    for (size_t i = 0; i < out->parameter_count; i++) {
        TRACE("  %s=%s", first->parameters[i].name, first->parameters[i].value);
    }
    enter_product(true);
    dt_api_call(sim.api, out);
    enter_product(false);
    wake_loop();
    return new;
}

void retry_one(void) {
    request *again = unsure_count ? unsure[--unsure_count] : NULL;
    if (again && again->op != DT_OP_STREAM) {
        tally->duplicates += send_requests(&again, 1, (transport)below(3), NULL) != NULL;
    }
}

void abandon_a_poll(void) {
    call *some = &calls[below(CALLS_MAX)];
    if (some->is_out && dt_call_may_wait(&some->call)) {
        enter_product(true);
        dt_call_abandon(&some->call);
        enter_product(false);
        wake_loop();
    }
}

int calls_under_way(void) {
    int count = 0;
    for (size_t i = 0; i < CALLS_MAX; i++) {
        count += calls[i].is_out;
    }
    return count;
}

void check_nothing_is_left_open(void) {
    CHECK(!calls_under_way() && !followers_connected(), "a call is answered once",
          "a call or a subscriber outlives the host");
}

void free_calls(void) {
    for (size_t i = 0; i < CALLS_MAX; i++) {
        dt_call_release(&calls[i].call);
        dt_buffer_free(&calls[i].call.answer);
        dt_buffer_free(&calls[i].body);
    }
    memset(calls, 0, sizeof calls);
    unsure_count = 0;
    free_requests();
}
