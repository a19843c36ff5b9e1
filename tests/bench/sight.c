// A level of triangles, in core alone. It applies a document with one mesh, loads the world again
// from its log, and traces lines in it, against Embree too. It prints figures as JSON.
#include "cli/files.h"
#include "unit/sandbox.h"

#include "api/document.h"
#include "core/walls.h"
#include "query/reach.h"

#include <embree3/rtcore.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FILE_BYTES_MAX = 1 << 28, LINES = 200000, ROUNDS = 3, RECORDS_PER_STEP = 256 };

static struct {
    dt_vector from, to;
    float length;
    bool is_clear;
} lines[LINES];

static double processor_ms(void) {
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

static double step_began_ms, longest_step_ms;

// Ends one of the steps between which the service would turn to other worlds.
static bool goes_on(dt_progress progress) {
    double now_ms = processor_ms();
    longest_step_ms = fmax(longest_step_ms, now_ms - step_began_ms);
    step_began_ms = now_ms;
    return progress == DT_MORE;
}

static void apply(sandbox *box, dt_bytes document) {
    dt_reader *reader = dt_reader_create(document, NULL, false, &box->limits);
    MUST(reader);
    while (goes_on(dt_reader_step(reader))) {
    }
    MUST(dt_reader_result(reader, &document, &box->problem));
    dt_applier *applier = dt_applier_create(box->world, document, DT_APPLY_MERGE);
    MUST(applier);
    while (goes_on(dt_applier_step(applier, &box->problem))) {
    }
    dt_applier_destroy(applier);
    dt_reader_destroy(reader);
    MUST(!goes_on(DT_DONE) && !box->problem.error);
}

static dt_progress replay_some(dt_world *world, dt_bytes *records) {
    for (int i = 0; i < RECORDS_PER_STEP && records->size; i++) {
        MUST(world && dt_world_replay(world, records));
    }
    return records->size ? DT_MORE : DT_DONE;
}

static double heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

// From an eye anywhere in the level to a point up to 5 m away, in no order.
static void draw_lines(dt_mesh_content mesh) {
    unsigned short seed[] = {1, 2, 3};
    for (size_t i = 0; i < LINES; i++) {
        const float *near =
            mesh.coordinates + 3 * (size_t)(erand48(seed) * (double)mesh.vertex_count);
        double angle = erand48(seed) * 2 * M_PI;
        double reach = 50 + erand48(seed) * 450;
        dt_vector eye = {near[0] + erand48(seed) * 1000 - 500, 0, 160};
        eye.y = near[1] + erand48(seed) * 1000 - 500;
        lines[i].from = eye;
        lines[i].to = (dt_vector){eye.x + reach * cos(angle), eye.y + reach * sin(angle),
                                  erand48(seed) * 200};
        lines[i].length = (float)hypot(reach, lines[i].to.z - eye.z);
    }
}

static RTCScene embree_scene(RTCDevice device, dt_mesh_content mesh) {
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                             DT_MESH_TRIPLE_BYTES, mesh.vertex_count);
    void *triangles = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                              DT_MESH_TRIPLE_BYTES, mesh.triangle_count);
    MUST(vertices && triangles);
    memcpy(vertices, mesh.coordinates, mesh.vertex_count * DT_MESH_TRIPLE_BYTES);
    memcpy(triangles, mesh.indices, mesh.triangle_count * DT_MESH_TRIPLE_BYTES);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    MUST(rtcGetDeviceError(device) == RTC_ERROR_NONE);
    return scene;
}

static bool is_clear_for_embree(RTCScene scene, size_t i) {
    dt_vector from = lines[i].from, to = lines[i].to;
    float trim = 1 / lines[i].length;
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRay ray = {
        (float)from.x,          (float)from.y,          (float)from.z,          trim,
        (float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z), .tfar = 1 - trim,
        .mask = UINT32_MAX};
    rtcOccluded1(scene, &context, &ray);
    return ray.tfar >= 0;
}

static void race(const dt_world *world, dt_mesh_content mesh) {
    draw_lines(mesh);
    RTCDevice device = rtcNewDevice("threads=1");
    MUST(device);
    RTCScene scene = embree_scene(device, mesh);
    double own_ms = 0, embree_ms = 0;
    size_t blocked = 0, disputed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = processor_ms();
        for (size_t i = 0; i < LINES; i++) {
            lines[i].is_clear =
                dt_is_in_sight(world, lines[i].from, lines[i].to, NULL, (dt_bytes){0});
            blocked += !lines[i].is_clear;
        }
        double middle = processor_ms();
        for (size_t i = 0; i < LINES; i++) {
            disputed += is_clear_for_embree(scene, i) != lines[i].is_clear;
        }
        own_ms += middle - start;
        embree_ms += processor_ms() - middle;
    }
    // Embree works in floats, so it may differ where a line grazes something.
    const size_t traced = (size_t)LINES * ROUNDS;
    MUST(disputed < traced / 10000 && blocked > traced / 10);
    printf("\"ns\":%g,\"embreeNs\":%g,\"blockedShare\":%g", own_ms * 1e6 / (double)traced,
           embree_ms * 1e6 / (double)traced, (double)blocked / (double)traced);
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
}

int main(int argc, char **argv) {
    static dt_buffer document;
    if (argc != 2) {
        fputs("Usage: bench_sight DOCUMENT\n", stderr);
        return 2;
    }
    MUST(!dt_read_file(argv[1], FILE_BYTES_MAX, &document));
    sandbox *box = sandbox_create();
    double start = step_began_ms = processor_ms();
    apply(box, dt_buffer_bytes(&document));
    double apply_ms = processor_ms() - start;

    dt_bytes records = sandbox_flush(box);
    double bytes = -heap_bytes();
    start = step_began_ms = processor_ms();
    dt_world *world = dt_world_create(&box->commons);
    while (goes_on(replay_some(world, &records))) {
    }
    double load_ms = processor_ms() - start;
    bytes += heap_bytes();

    dt_mesh_view view;
    MUST(dt_world_next_mesh(world, &(const void *){NULL}, &view));
    dt_mesh_content mesh = dt_mesh_content_of(view.mesh);
    printf("{\"applyMs\":%g,\"loadMs\":%g,\"stepMs\":%g,\"bytes\":%g,", apply_ms, load_ms,
           longest_step_ms, bytes / (double)mesh.triangle_count);
    race(world, mesh);
    puts("}");
    dt_world_destroy(world);
    sandbox_destroy(box);
    return 0;
}
