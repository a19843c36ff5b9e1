// What a caller asks to see and what it may, and the operation that changes that on a socket.
#include "api/text.h"
#include "ops/parts.h"

#include <math.h>
#include <stdlib.h>

// A view of no width would have no cells.
#define WITHIN_LEAST 1e-6

static bool read_viewpoint(const dt_call *call, const dt_request_fields *fields, dt_filter *filter,
                           dt_problem *problem) {
    double rule = filter->is_player ? filter->view_distance : 0;
    bool has_within = DT_GIVEN(fields, DT_REQUEST_WITHIN);
    bool has_around = DT_GIVEN(fields, DT_REQUEST_AROUND);
    bool names_actor = DT_GIVEN(fields, DT_REQUEST_ACTOR);
    dt_bytes actor = filter->is_player ? filter->audience.actor : fields->actor;
    if (has_around && rule > 0) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, "/around",
                       "In a world with viewDistance, a player sees from where its actor is. Leave "
                       "out 'around'.");
    }
    if (has_around && names_actor) {
        return dt_fail(problem, DT_ERROR_DUPLICATE_FIELD, "/around",
                       "'around' and 'actor' both give the view's centre. Keep one.");
    }
    if (!has_within && rule <= 0) {
        return !(has_around || (names_actor && !filter->is_player)) ||
               dt_fail(problem, DT_ERROR_MISSING_FIELD, "/within",
                       "'%s' gives a view's centre, and 'within' is missing. Add the distance.",
                       has_around ? "around" : "actor");
    }
    if (!has_around && !actor.size) {
        return dt_fail(problem, DT_ERROR_MISSING_FIELD, "/around",
                       "'within' needs a centre. Add 'around' or 'actor'.");
    }
    double within = !has_within ? rule : rule > 0 ? fmin(rule, fields->within) : fields->within;
    filter->viewpoint = (dt_viewpoint){fmax(within, WITHIN_LEAST),
                                       has_around ? (dt_bytes){0} : actor, fields->around};
    return dt_may_use(call->api, "within", problem);
}

bool dt_read_filter(const dt_call *call, const dt_world *world, const dt_request_fields *fields,
                    dt_filter *filter, dt_problem *problem) {
    *filter = (dt_filter){.audience = dt_audience_of(call->caller),
                          .holder = dt_holder_of(call->caller),
                          .objects = fields->objects,
                          .tags = fields->object_tags,
                          .is_player = call->caller->role == DT_ROLE_PLAYER,
                          .view_distance = dt_world_settings(world)->view_distance};
    filter->payer = call->caller->role == DT_ROLE_VIEWER ? call->client : filter->audience.actor;
    DT_EACH_ITEM (name, fields->types) {
        int type = dt_name_find(&dt_event_type_names, name);
        filter->types |= type < 0 ? 0 : 1U << type;
    }
    return read_viewpoint(call, fields, filter, problem);
}

// The `filter` operation

typedef struct refitting {
    dt_call_state base;
    dt_refit refit;
    dt_event_query *query; // It keeps the filter.
    const dt_world *world;
} refitting;

static void destroy(dt_call *call) {
    dt_event_query_destroy(((refitting *)call->state)->query);
}

static void fail_as_closed(dt_call *call) {
    dt_problem problem;
    dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL,
            "The stream ended before its filter had changed. Connect again with no cursor.");
    dt_call_fail(call, &problem, NULL);
}

static void end(dt_refit *refit, bool is_done) {
    dt_call *call = DT_CONTAINER(refit, refitting, refit)->base.call;
    if (!is_done) {
        fail_as_closed(call);
    }
    dt_call_finish(call);
}

static bool conclude(dt_call *call, dt_feed *feed) {
    refitting *work = (refitting *)call->state;
    const dt_filter *filter = dt_event_query_filter(work->query);
    if (!*call->stream || dt_feed_has_new_rule(feed, filter)) {
        fail_as_closed(call);
    } else if (dt_subscriber_refit(*call->stream, work->world, filter, &work->refit)) {
        return false;
    } else {
        dt_call_fail_for_memory(call);
    }
    return true;
}

bool dt_begin_refit(dt_call *call, const dt_turn *turn, const dt_request *request,
                    dt_problem *problem) {
    if (!call->stream) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_OP, "/op",
                       "'filter' changes a stream, so send it on that stream's socket.");
    }
    dt_event_query *query = dt_may_use(call->api, "filter", problem)
                                ? dt_event_query_create(call, turn, request, problem)
                                : NULL;
    refitting *work = query ? malloc(sizeof *work) : NULL;
    if (!work) {
        dt_event_query_destroy(query);
        return query ? dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.") : false;
    }
    *work = (refitting){{conclude, destroy, call}, {end}, query, turn->world};
    call->state = &work->base;
    return true;
}

static bool has_word_from(dt_bytes text, char initial) {
    const dt_bytes rest = DT_LITERAL("ilter");
    for (dt_text_take(&text, initial); text.size >= rest.size; dt_text_take(&text, initial)) {
        if (dt_text_equal_folded((dt_bytes){text.data, rest.size}, rest)) {
            return true;
        }
    }
    return false;
}

// Few messages have the word at all, and only those are decoded for it.
bool dt_message_is_filter(dt_api *api, dt_bytes message) {
    if (!has_word_from(message, 'f') && !has_word_from(message, 'F')) {
        return false;
    }
    dt_request request;
    dt_problem ignored;
    dt_decode_message(api->decoder, NULL, message, &request, &ignored);
    return request.op == DT_OP_FILTER;
}
