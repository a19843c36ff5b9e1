// What the calls about a level share: their state, their asking the host, and its refusals.
#include "ops/level_call.h"

#include "codec/read.h"

#include <inttypes.h>

void dt_level_call_destroy(dt_call *call) {
    dt_level_call *own = (dt_level_call *)call->state;
    dt_level_release(own->request.level);
    dt_buffer_free(&own->request.items);
    dt_buffer_free(&own->bag);
}

static bool admits_with(const dt_level_call *own, dt_problem *problem) {
    return dt_check_preconditions(&own->fields, "level", own->fields.level,
                                  (uint64_t)own->request.latest, problem);
}

static bool admits(const dt_level_request *request) {
    dt_problem ignored;
    return admits_with(DT_CONTAINER(request, const dt_level_call, request), &ignored);
}

static void explain(const dt_level_call *own, dt_problem *problem) {
    const dt_level_request *request = &own->request;
    const dt_limits *limits = own->base.call->api->limits;
    switch (request->outcome) {
    case DT_LEVEL_UNKNOWN:
        dt_fail(problem, DT_ERROR_UNKNOWN_LEVEL, NULL,
                "There is no level '%.*s'. Create it with PUT /v1/levels/{level}.",
                DT_PRINT(request->id));
        break;
    case DT_LEVEL_UNKNOWN_REVISION:
        dt_fail(problem, DT_ERROR_UNKNOWN_REVISION, "/revision",
                "The level '%.*s' has no revision %" PRId64 ". Its latest is %" PRId64
                ", and an earlier one is kept only while a world has it.",
                DT_PRINT(request->id), request->revision, request->latest);
        break;
    case DT_LEVEL_NOT_ADMITTED:
        admits_with(own, problem);
        break;
    case DT_LEVEL_TOO_MANY:
        dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                "There are already %" PRId64 " levels (--max-levels). Delete one.", limits->levels);
        break;
    case DT_LEVEL_TOO_MANY_BYTES:
        dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                "Levels would take more than %" PRId64 " bytes (--max-level-bytes). Delete some, "
                "or roll out so that no world keeps an earlier revision.",
                limits->level_bytes);
        break;
    default:
        dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL,
                "Levels are unavailable: the store failed, or the service is stopping. A write "
                "may or may not have happened, and is safe to repeat.");
    }
}

void dt_level_call_fail(dt_level_call *own) {
    dt_problem problem;
    explain(own, &problem);
    dt_call_fail(own->base.call, &problem, NULL);
    dt_call_finish(own->base.call);
}

static void answered(dt_level_request *request) {
    dt_level_call *own = DT_CONTAINER(request, dt_level_call, request);
    if (request->outcome) {
        dt_level_call_fail(own);
    } else {
        own->go_on(own);
    }
}

void dt_level_call_ask(dt_level_call *own, dt_level_verb verb, void (*go_on)(dt_level_call *own)) {
    dt_host_interface *host = own->base.call->api->host;
    own->request.verb = verb;
    own->go_on = go_on;
    host->ask_levels(host, &own->request);
}

static void ring(dt_alarm *alarm) {
    dt_level_call *own = DT_CONTAINER(alarm, dt_level_call, alarm);
    own->go_on(own);
}

void dt_level_call_defer(dt_level_call *own, void (*go_on)(dt_level_call *own)) {
    dt_call *call = own->base.call;
    dt_host_interface *host = call->api->host;
    own->go_on = go_on;
    if (!host->set_alarm(host, &own->alarm, host->steady_ms(host))) {
        dt_call_fail_for_memory(call);
        dt_call_finish(call);
    }
}

// The decoder's bag is good only until its next call, so the fields get one of their own.
static dt_level_call *create(dt_call *call, const dt_request *request, size_t size,
                             void (*destroy)(dt_call *call)) {
    dt_level_call *own = dt_call_create_state(call, size, (dt_call_state){.destroy = destroy});
    if (!own) {
        return NULL;
    }
    dt_buffer_add_bytes(&own->bag, request->bag);
    dt_unpack_over(dt_request_shape(call->op), dt_buffer_bytes(&own->bag), &own->fields);
    own->request = (dt_level_request){.id = own->fields.level,
                                      .revision = own->fields.revision,
                                      .admits = admits,
                                      .done = answered};
    own->alarm.ring = ring;
    if (own->bag.failed) {
        dt_call_fail_for_memory(call);
        return NULL;
    }
    return own;
}

dt_level_call *dt_level_call_begin(dt_call *call, size_t size, void (*destroy)(dt_call *call)) {
    dt_request request;
    return dt_call_read(call, NULL, &request) ? create(call, &request, size, destroy) : NULL;
}

// For an apply

static void submit(dt_level_call *own) {
    dt_call *call = own->base.call;
    call->level = dt_level_hold(own->request.level);
    dt_call_destroy_state(call);
    call->api->host->submit(call->api->host, &call->job);
}

static bool may_use_level(const dt_call *call, const dt_request_fields *fields,
                          dt_problem *problem) {
    if (!fields->level.size) {
        return dt_fail(problem, DT_ERROR_MISSING_FIELD, "/level",
                       "level is empty or missing. Give the id of a level.");
    }
    return !call->caller->world.size ||
           dt_fail(problem, DT_ERROR_FORBIDDEN, "/level",
                   "Levels serve every world, so they need a key and not a token.");
}

// An empty one counts, or an unset variable would make an empty world.
static bool names_level(const dt_call *call) {
    bool is_named = false;
    for (size_t i = 0; i < call->parameter_count; i++) {
        const dt_parameter *given = &call->parameters[i];
        const dt_field *field = dt_field_named(dt_request_shape(call->op), given->name);
        is_named |= field && (field->tag == DT_REQUEST_LEVEL ||
                              (field->tag == DT_REQUEST_REVISION && given->value.size));
    }
    return is_named;
}

void dt_submit_with_level(dt_call *call) {
    if (!names_level(call)) {
        call->api->host->submit(call->api->host, &call->job);
        return;
    }
    dt_request request;
    dt_problem problem;
    dt_level_call *own = NULL;
    if (dt_decode_request(call->api->decoder, NULL, call->op, (dt_bytes){0}, call->parameters,
                          call->parameter_count, &request, &problem) &&
        may_use_level(call, &request.fields, &problem)) {
        own = create(call, &request, sizeof *own, dt_level_call_destroy);
    } else {
        dt_call_fail(call, &problem, NULL);
    }
    if (own) {
        dt_level_call_ask(own, call->op == DT_OP_APPLY ? DT_LEVEL_FIND : DT_LEVEL_RECALL, submit);
    } else {
        dt_call_finish(call);
    }
}
