// Getting a mesh. It never changes, so it is written out after the turn, while its world goes on.
#include "codec/mesh_json.h"
#include "ops/parts.h"

enum { STATUS_NOT_MODIFIED = 304 };

typedef struct mesh_state {
    dt_call_state base;
    dt_mesh_writer writer;
    dt_alarm alarm;
} mesh_state;

static void destroy(dt_call *call) {
    dt_mesh_writer_end(&((mesh_state *)call->state)->writer);
}

// False while there is more to come.
static bool write_some(mesh_state *work) {
    dt_call *call = work->base.call;
    dt_host_interface *host = call->api->host;
    if (dt_mesh_writer_step(&work->writer, &call->answer) == DT_DONE) {
        return true;
    }
    bool is_set = host->set_alarm(host, &work->alarm, host->steady_ms(host));
    call->answer.failed |= !is_set;
    return !is_set;
}

static void go_on(dt_alarm *alarm) {
    mesh_state *work = DT_CONTAINER(alarm, mesh_state, alarm);
    if (write_some(work)) {
        dt_call_finish(work->base.call);
    }
}

static bool conclude(dt_call *call, dt_feed *feed) {
    (void)feed;
    return write_some((mesh_state *)call->state);
}

dt_progress dt_run_get_mesh(dt_call *call, dt_turn *turn) {
    dt_request request;
    dt_mesh_view mesh;
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    if (!dt_world_mesh(turn->world, request.fields.mesh, &mesh)) {
        dt_problem problem;
        dt_fail(&problem, DT_ERROR_UNKNOWN_MESH, NULL, "The world has no mesh '%.*s'.",
                DT_PRINT(request.fields.mesh));
        return dt_call_fail(call, &problem, NULL);
    }
    call->etag = mesh.fingerprint;
    if (dt_etag_is_among(mesh.fingerprint, request.fields.if_none_match, true)) {
        call->status = STATUS_NOT_MODIFIED;
        return DT_DONE;
    }
    mesh_state *work = dt_call_create_state(call, sizeof *work, (dt_call_state){conclude, destroy});
    if (work) {
        work->alarm.ring = go_on;
        dt_mesh_writer_start(&work->writer, &call->answer, &mesh);
        call->coming_bytes = (size_t)mesh.json_bytes;
    }
    return DT_DONE;
}
