// What a call costs its caller: the rates of players and viewers, and room for its answer.
#include "api/culprits.h"
#include "ops/parts.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    ENTRIES_PER_OPERATION = 1000,
    CANDIDATES_PER_POSE = 256,
    ANSWER_BYTES_PER_OPERATION = 256 * 1024,
    // What is refused has still been read. So all that is sent has an allowance too, far above what
    // the rates let through. It counts requests, messages, operations of a batch, and kibibytes.
    TRAFFIC_PER_OPERATION = 10,
    TRAFFIC_BURST_LEAST = 4096,
    TRAFFIC_UNIT_BYTES = 1024,
    // A read that is too small to cost an operation is traffic, in these parts of one.
    TRAFFIC_PER_READ = 16,
};

typedef enum meter { METER_OPERATIONS, METER_POSES, METER_TRAFFIC, METER_GUESTS } meter;

typedef struct allowance {
    dt_bucket bucket;
    int64_t now_ms;
    char name[3 + 2 * DT_ID_BYTES_MAX];
} allowance;

static void find_allowance(const dt_call *call, meter kind, allowance *out) {
    const dt_limits *limits = call->api->limits;
    double rate = (double)limits->player_rate;
    double burst = (double)limits->player_burst;
    double poses = (double)limits->player_pose_rate;
    double guests = (double)limits->guest_rate;
    double traffic_rate = TRAFFIC_PER_OPERATION * (rate + poses);
    double traffic_burst = TRAFFIC_PER_OPERATION * (burst + poses) + TRAFFIC_BURST_LEAST;
    const double sizes[][2] = {
        [METER_OPERATIONS] = {rate, burst},
        [METER_POSES] = {poses, poses},
        [METER_TRAFFIC] = {traffic_rate, traffic_burst},
        [METER_GUESTS] = {guests / 60, guests},
    };
    const dt_caller *caller = call->caller;
    dt_bytes who = caller->role == DT_ROLE_PLAYER ? dt_id_bytes(&caller->actor) : call->client;
    char *end = out->name;
    *end++ = (char)kind;
    *end++ = (char)caller->role;
    *end++ = (char)caller->world.size;
    dt_bytes_place(&end, dt_id_bytes(&caller->world));
    dt_bytes_place(&end, (dt_bytes){who.data, MIN(who.size, DT_ID_BYTES_MAX)});
    out->bucket =
        (dt_bucket){{out->name, (size_t)(end - out->name)}, sizes[kind][0], sizes[kind][1]};
    out->now_ms = call->api->host->steady_ms(call->api->host);
}

static bool take(const dt_call *call, meter kind) {
    allowance own;
    find_allowance(call, kind, &own);
    return dt_throttle_take(call->api->throttle, &own.bucket, own.now_ms);
}

static int64_t owe(const dt_call *call, meter kind, size_t count) {
    if (call->caller->role == DT_ROLE_SERVER) {
        return 0;
    }
    allowance own;
    find_allowance(call, kind, &own);
    return dt_throttle_owe(call->api->throttle, &own.bucket, (double)count, own.now_ms);
}

static bool refuse_operation(const dt_call *call, dt_problem *problem) {
    return dt_fail_for_now(problem, DT_ERROR_RATE_LIMITED,
                           "More than %lld operations a second (--player-rate, --player-burst). A "
                           "large read counts as several.",
                           (long long)call->api->limits->player_rate);
}

bool dt_charge(const dt_call *call, dt_op op, dt_problem *problem) {
    // A new guest has a rate of its own.
    if (call->caller->role == DT_ROLE_SERVER || call->caller->role == DT_ROLE_NONE) {
        return true;
    }
    if (op != DT_OP_FOCUS && op != DT_OP_SURFACE && op != DT_OP_ACTOR) {
        return take(call, METER_OPERATIONS) || refuse_operation(call, problem);
    }
    return take(call, METER_POSES) ||
           dt_fail_for_now(problem, DT_ERROR_RATE_LIMITED,
                           "More than %lld poses and focus calls a second (--player-pose-rate).",
                           (long long)call->api->limits->player_pose_rate);
}

void dt_charge_candidates(const dt_call *call, dt_bytes candidates) {
    size_t poses = dt_items_count(candidates) / CANDIDATES_PER_POSE;
    if (poses) {
        owe(call, METER_POSES, poses);
    }
}

bool dt_check_debt(const dt_call *call, dt_problem *problem) {
    return !owe(call, METER_OPERATIONS, 0) || refuse_operation(call, problem);
}

bool dt_charge_guest(const dt_call *call, dt_problem *problem) {
    return take(call, METER_GUESTS) ||
           dt_fail_for_now(problem, DT_ERROR_RATE_LIMITED,
                           "More than %lld guest tokens a minute from one address (--guest-rate). "
                           "If that address is a proxy's, name it with --trusted-proxy.",
                           (long long)call->api->limits->guest_rate);
}

void dt_charge_traffic(const dt_call *call, size_t count) {
    owe(call, METER_TRAFFIC, count);
}

// A socket is slowed instead, since even a refusal would have to find the message's request id.
bool dt_admit_traffic(dt_call *call, dt_problem *problem) {
    size_t units = call->body.size / TRAFFIC_UNIT_BYTES;
    call->rest_ms = 0;
    if (call->caller->role == DT_ROLE_SERVER) {
        return true;
    }
    if (call->is_message) {
        call->rest_ms = owe(call, METER_TRAFFIC, units + 1);
        return true;
    }
    if (!take(call, METER_TRAFFIC)) {
        return dt_fail_for_now(problem, DT_ERROR_RATE_LIMITED,
                               "This caller sends many times what its rates allow (--player-rate), "
                               "so the request was not read.");
    }
    if (units) {
        owe(call, METER_TRAFFIC, units);
    }
    return true;
}

bool dt_call_open_holding(dt_call *call, dt_problem *problem) {
    return call->holding.account || dt_holding_open(&call->holding, call->api->shares, call->caller,
                                                    call->world_id, call->client, problem);
}

static size_t answer_bytes(const dt_call *call) {
    return call->answer.size + call->coming_bytes;
}

// With a byte to spare, so that one which has filled its share does not pass for having it already.
bool dt_hold_answer(dt_call *call, dt_problem *problem) {
    return answer_bytes(call) <= DT_SMALL_BYTES ||
           (dt_call_open_holding(call, problem) &&
            dt_hold(&call->holding, DT_POOL_UNREAD, answer_bytes(call) + 1, problem));
}

void dt_hold_answer_anyway(dt_call *call) {
    dt_problem ignored;
    if (answer_bytes(call) <= DT_SMALL_BYTES) {
        dt_holding_close(&call->holding);
    } else if (dt_call_open_holding(call, &ignored)) {
        dt_hold_anyway(&call->holding, DT_POOL_POLLS, 0);
        dt_hold_anyway(&call->holding, DT_POOL_UNREAD, answer_bytes(call));
    }
}

// The memory goes too, since nothing accounts for it any longer.
void dt_cut_answer(dt_call *call, size_t size) {
    dt_buffer *answer = &call->answer;
    answer->size = size;
    char *smaller =
        answer->capacity > size + DT_SMALL_BYTES ? realloc(answer->data, size + 1) : NULL;
    if (smaller) {
        answer->data = smaller;
        answer->capacity = size + 1;
    }
}

bool dt_finish_reading(dt_call *call, size_t start, dt_problem *problem) {
    size_t bytes = answer_bytes(call) - start;
    size_t parts = MAX(call->entries_read * TRAFFIC_PER_READ / ENTRIES_PER_OPERATION,
                       bytes * TRAFFIC_PER_READ / ANSWER_BYTES_PER_OPERATION);
    call->entries_read = 0;
    if (parts) {
        owe(call, METER_OPERATIONS, parts / TRAFFIC_PER_READ);
        owe(call, METER_TRAFFIC, parts % TRAFFIC_PER_READ);
    }
    if (bytes <= DT_SMALL_BYTES || dt_hold_answer(call, problem)) {
        return true;
    }
    dt_cut_answer(call, start);
    return false;
}

void dt_call_forget_answer(dt_call *call) {
    dt_holding_close(&call->holding);
    if (call->loan.end) {
        call->loan.end(&call->loan);
        call->loan.end = NULL;
    }
}

// A token answers for its own world whichever it asks for, and a stranger for none.
void dt_call_blame(const dt_call *call, const dt_problem *problem) {
    const dt_caller *caller = call->caller;
    bool has_key = caller->role == DT_ROLE_SERVER && !caller->world.size;
    dt_blame_for(has_key ? call->world_id : dt_id_bytes(&caller->world), problem);
}
