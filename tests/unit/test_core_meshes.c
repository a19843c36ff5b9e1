// Meshes: sight against a scan of every triangle in exact arithmetic, and their way through the
// log.
#include "core_play.h"

#include "api/json.h"
#include "query/reach.h"
#include "state/walls.h"

#include <math.h>
#include <stdlib.h>

enum { SEEDS = 6, MESHES = 3, WALLS = 5, TRIANGLES_MAX = 300, STEPS = 10, LINES = 60 };

// Scenes are drawn on whole numbers, so the scan has no rounding, even along edges.
typedef struct point {
    int64_t at[3];
} point;

typedef struct mesh_model {
    int count;
    point corners[TRIANGLES_MAX][3];
} mesh_model;

// It is scaled by whole numbers, and turned by thirds of a turn about (1, 1, 1).
typedef struct wall_model {
    bool exists;
    int mesh, turns;
    point scale, center;
} wall_model;

static struct {
    sandbox *box;
    mesh_model meshes[MESHES];
    wall_model walls[WALLS];
} scene;

static int blocked_count, clear_count, grazing_count;

#define XYZ(p) (double)(p).at[0], (double)(p).at[1], (double)(p).at[2]

static point any_point(int spread) {
    point p;
    for (int i = 0; i < 3; i++) {
        p.at[i] = play_roll(2 * spread + 1) - spread;
    }
    return p;
}

static point sum(point a, int64_t times, point b) {
    return (point){
        {a.at[0] + times * b.at[0], a.at[1] + times * b.at[1], a.at[2] + times * b.at[2]}};
}

// Six times the signed volume of the tetrahedron.
static int64_t volume(point a, point b, point c, point d) {
    point u = sum(b, -1, a), v = sum(c, -1, a), w = sum(d, -1, a);
    int64_t total = 0;
    for (int i = 0; i < 3; i++) {
        total += u.at[i] *
                 (v.at[(i + 1) % 3] * w.at[(i + 2) % 3] - v.at[(i + 2) % 3] * w.at[(i + 1) % 3]);
    }
    return total;
}

static void apply_text(sandbox *box, dt_buffer *text, bool prune) {
    EXPECT(sandbox_apply(box, dt_buffer_bytes(text), prune) ? "" : box->problem.detail, "%s", "");
    dt_buffer_free(text);
}

// Every triangle has vertices of its own, so shared edges are shared only by their coordinates.
static void apply_mesh(sandbox *box, int id, const mesh_model *mesh) {
    dt_buffer text = {0};
    DT_JSON_RAW(&text, "{\"meshes\":[{\"id\":");
    dt_json_integer(&text, id);
    for (int list = 0; list < 2; list++) {
        dt_buffer_add_char(dt_json_key(&text, list ? "triangles" : "vertices"), '[');
        for (int i = 0; i < mesh->count * (list ? 3 : 9); i++) {
            dt_json_next(&text);
            dt_json_integer(&text, list ? i : mesh->corners[i / 9][i / 3 % 3].at[i % 3]);
        }
        DT_JSON_RAW(&text, "]");
    }
    DT_JSON_RAW(&text, "}]}");
    apply_text(box, &text, false);
}

// Strips, which fold back on themselves, with some triangles degenerate or repeated.
static void draw_mesh(mesh_model *mesh, int count) {
    mesh->count = count;
    for (int i = 0; i < count; i++) {
        point *it = mesh->corners[i];
        bool goes_on = i && play_roll(8);
        it[0] = goes_on ? mesh->corners[i - 1][1] : sum((point){{0}}, 2, any_point(100));
        it[1] = goes_on ? mesh->corners[i - 1][2] : sum(it[0], 2, any_point(12));
        it[2] = sum(it[1], 2,
                    play_roll(12) ? any_point(play_roll(20) ? 12 : 1) : sum(it[1], -1, it[0]));
        it[2] = llabs(it[2].at[0]) + llabs(it[2].at[1]) + llabs(it[2].at[2]) < 900 ? it[2] : it[0];
    }
}

static void place_wall(int id) {
    static const int64_t scales[] = {1, 1, -1, 2, -3};
    static const char *const rotations[] = {"0,0,0,3", "0.1,0.1,0.1,0.1", "0.7,0.7,0.7,-0.7"};
    wall_model *wall = &scene.walls[id];
    *wall = (wall_model){.exists = true};
    wall->mesh = play_roll(MESHES);
    wall->turns = play_roll(3);
    wall->center = any_point(300);
    for (int i = 0; i < 3; i++) {
        wall->scale.at[i] = PLAY_PICK(scales);
    }
    EXPECT(play(scene.box, "put_blocker",
                "'blocker':%d,'mesh':%d,'center':[%g,%g,%g],'scale':[%g,%g,%g],'rotation':[%s]", id,
                wall->mesh, XYZ(wall->center), XYZ(wall->scale), rotations[wall->turns]),
           "changed");
}

static point corner_of(const wall_model *wall, int triangle, int corner) {
    point placed = wall->center;
    for (int i = 0; i < 3; i++) {
        placed.at[(i + wall->turns) % 3] +=
            wall->scale.at[i] * scene.meshes[wall->mesh].corners[triangle][corner].at[i];
    }
    return placed;
}

typedef struct verdict {
    bool surely, perhaps, through_face;
} verdict;

static void scan_triangle(point from, point to, const point *t, verdict *found) {
    int64_t before = volume(t[0], t[1], t[2], from), after = volume(t[0], t[1], t[2], to);
    int above = 0, below = 0;
    for (int i = 0; i < 3; i++) {
        int64_t side = volume(from, to, t[i], t[(i + 1) % 3]);
        above += side > 0;
        below += side < 0;
    }
    if (before == after || (above && below)) {
        return;
    }
    point line = sum(to, -1, from);
    double length = hypot(hypot((double)line.at[0], (double)line.at[1]), (double)line.at[2]);
    double along = length * (double)before / (double)(before - after);
    double from_end = fmin(along, length - along);
    found->surely |= from_end > 1 + 1e-6;
    found->perhaps |= from_end > 1 - 1e-6;
    found->through_face |= from_end > 1 && above + below == 3;
}

// Two in three go through a vertex or the middle of an edge, and some of those end there.
static void check_line(void) {
    const wall_model *aimed = &scene.walls[play_roll(WALLS)];
    point through = any_point(400);
    if (aimed->exists && scene.meshes[aimed->mesh].count && play_roll(3)) {
        int triangle = play_roll(scene.meshes[aimed->mesh].count);
        through = sum(corner_of(aimed, triangle, play_roll(3)), 1, corner_of(aimed, triangle, 0));
        through = (point){{through.at[0] / 2, through.at[1] / 2, through.at[2] / 2}};
    }
    point step = any_point(play_roll(2) ? 1 : 20);
    point from = sum(through, -play_roll(12), step);
    point to = sum(through, play_roll(12), step);
    verdict found = {0};
    for (const wall_model *wall = scene.walls; wall < scene.walls + WALLS; wall++) {
        for (int i = 0; wall->exists && i < scene.meshes[wall->mesh].count; i++) {
            point corners[] = {corner_of(wall, i, 0), corner_of(wall, i, 1), corner_of(wall, i, 2)};
            scan_triangle(from, to, corners, &found);
        }
    }
    bool is_clear = dt_is_in_sight(scene.box->world, (dt_vector){XYZ(from)}, (dt_vector){XYZ(to)},
                                   NULL, (dt_bytes){0});
    EXPECT_THAT(is_clear ? !found.surely : found.perhaps);
    clear_count += is_clear;
    blocked_count += !is_clear;
    grazing_count += found.surely && !found.through_face;
}

static void replace_mesh(int id) {
    draw_mesh(&scene.meshes[id], play_roll(play_roll(4) ? TRIANGLES_MAX : 6));
    apply_mesh(scene.box, id, &scene.meshes[id]);
}

// Checkpoints go a few records at a time, so meshes change while they are half stated.
static void change_scene(void) {
    int id = play_roll(WALLS);
    int roll = play_roll(10);
    if (roll < 4) {
        replace_mesh(id % MESHES);
    } else if (roll < 6 && scene.walls[id].exists) {
        EXPECT(play(scene.box, "remove_blocker", "'blocker':%d", id), "changed");
        scene.walls[id].exists = false;
    } else if (roll < 9) {
        place_wall(id);
    } else {
        scene.box = play_restart(scene.box, 0);
    }
    sandbox_checkpoint(scene.box, (size_t)play_roll(16000));
}

static void sight_property(void) {
    memset(&scene, 0, sizeof scene);
    scene.box = sandbox_create();
    for (int id = 0; id < MESHES; id++) {
        replace_mesh(id);
    }
    for (int id = 0; id < WALLS; id++) {
        place_wall(id);
    }
    for (int step = 0; step < STEPS; step++) {
        change_scene();
        for (int i = 0; i < LINES; i++) {
            check_line();
        }
    }
    play_finish(scene.box);
}

static void sight_is_what_a_scan_of_every_triangle_gives(void **state) {
    (void)state;
    play_seeds(SEEDS, sight_property);
    assert_true(clear_count > LINES && blocked_count > LINES && grazing_count > LINES);
}

static dt_mesh *mesh_of(const float *vertices, size_t vertex_count, const uint32_t *triangles,
                        size_t triangle_count) {
    dt_mesh *mesh = dt_mesh_create(vertex_count, triangle_count);
    MUST(mesh && dt_mesh_add(mesh, (dt_bytes){(const char *)vertices, 12 * vertex_count}) &&
         dt_mesh_add(mesh, (dt_bytes){(const char *)triangles, 12 * triangle_count}));
    bool failed = false;
    while (dt_mesh_build(mesh, 7, &failed) == DT_MORE) {
    }
    MUST(!failed);
    return mesh;
}

static void place(dt_bounds_node **tree, dt_obstacle *obstacle, dt_mesh *mesh, dt_transform frame,
                  dt_vector scale) {
    obstacle->mesh = mesh;
    obstacle->fields = (dt_blocker){.mesh = DT_LITERAL("m"),
                                    .center = frame.position,
                                    .rotation = frame.rotation,
                                    .scale = scale};
    DT_GIVE(&obstacle->fields, DT_BLOCKER_SCALE);
    dt_bounds bounds;
    MUST(dt_obstacle_bounds(obstacle, &bounds));
    dt_bounds_tree_place(tree, &obstacle->leaf, bounds);
}

static dt_vector any_vector(double spread) {
    dt_vector v;
    v.x = play_between(-spread, spread);
    v.y = play_between(-spread, spread);
    v.z = play_between(-spread, spread);
    return v;
}

static const float tile_vertices[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
static const uint32_t tile_triangles[] = {0, 1, 2, 0, 3, 2};

// Nine blockers share one square, and lie side by side in a frame that is turned any way.
static void seam_property(void) {
    dt_mesh *tile = mesh_of(tile_vertices, 4, tile_triangles, 2);
    dt_transform frame = {any_vector(exp2(play_between(0, 29)))};
    dt_vector axis = any_vector(1);
    frame.rotation = (dt_quaternion){axis.x, axis.y, axis.z, play_between(-1, 1)};
    dt_vector scale = {play_between(20, 300), 0, 1};
    scale.y = -play_between(20, 300);
    dt_obstacle tiles[9] = {0};
    dt_bounds_node *tree = NULL;
    for (int i = 0; i < 9; i++) {
        int row = i / 3;
        dt_vector corner = dt_out_of_frame(&frame, dt_multiply((dt_vector){i % 3, row, 0}, scale));
        place(&tree, &tiles[i], tile, (dt_transform){corner, frame.rotation}, scale);
    }
    for (int i = 0; i < LINES; i++) {
        double share = play_roll(3) ? play_between(-0.9, 0.9) : 0;
        dt_vector on_seam = {1 + play_roll(2) + share * (i % 3 > 0), 1 + share * (i % 3 < 2), 0};
        dt_vector aside = any_vector(i % 2 ? 200 : 0);
        aside.z = play_between(5, 100);
        on_seam = dt_multiply(on_seam, scale);
        dt_trace trace = {dt_out_of_frame(&frame, dt_add(on_seam, aside)),
                          dt_out_of_frame(&frame, dt_subtract(on_seam, aside)), .margin = 1};
        EXPECT_THAT(!dt_sight_is_clear(tree, &trace));
        // The clearance is the world's, however the mesh is scaled: from a face, and from the rim.
        double gap = play_between(0.1, 4);
        dt_vector near = i % 2 ? (dt_vector){on_seam.x, on_seam.y, gap}
                               : (dt_vector){-0.6 * gap, on_seam.y, -0.8 * gap};
        trace = (dt_trace){.to = dt_out_of_frame(&frame, near), .clearance = 2};
        trace.from = trace.to;
        EXPECT_THAT(fabs(gap - 2) < 1e-4 || dt_sight_is_clear(tree, &trace) == (gap > 2));
    }
    dt_mesh_release(tile);
}

static void no_line_slips_between_blockers_that_meet(void **state) {
    (void)state;
    play_seeds(100, seam_property);
}

static dt_transform lift;

static bool rides_the_lift(const dt_trace *trace, const dt_obstacle *obstacle,
                           dt_transform *frame) {
    (void)trace, (void)obstacle;
    *frame = lift;
    return true;
}

static void a_blocker_with_swept_bounds_blocks_where_its_frame_is(void **state) {
    (void)state;
    dt_obstacle floor = {0};
    dt_bounds_node *tree = NULL;
    place(&tree, &floor, mesh_of(tile_vertices, 4, tile_triangles, 2), (dt_transform){{0}},
          (dt_vector){100, 100, 1});
    dt_bounds start = floor.leaf.node.bounds;
    dt_bounds end = dt_bounds_out_of_frame(&(dt_transform){{0, 0, 900}}, start);
    dt_bounds_tree_place(&tree, &floor.leaf, dt_bounds_join(&start, &end));
    dt_trace trace = {{50, 50, 400}, {50, 50, 500}, .frame_of = rides_the_lift};
    for (int height = 50; height < 900; height += 100) {
        lift.position.z = height;
        assert_int_equal(dt_sight_is_clear(tree, &trace), height != 450);
    }
    dt_mesh_release(floor.mesh);
}

// Returns the leaves under it.
static int check_node(const dt_bounds_node *node) {
    if (node->height == 1) {
        return 1;
    }
    dt_bounds_node *const *child = node->children;
    dt_bounds both = dt_bounds_join(&child[0]->bounds, &child[1]->bounds);
    EXPECT_THAT(child[0]->parent == node && child[1]->parent == node);
    EXPECT_THAT(abs(child[0]->height - child[1]->height) <= 1);
    EXPECT_THAT(node->height == 1 + (int)fmax(child[0]->height, child[1]->height));
    EXPECT_THAT(
        dt_distance(both.low, node->bounds.low) + dt_distance(both.high, node->bounds.high) == 0);
    return check_node(child[0]) + check_node(child[1]);
}

static void balance_property(void) {
    static dt_bounds_leaf leaves[200];
    memset(leaves, 0, sizeof leaves);
    dt_bounds_node *tree = NULL;
    int order = play_roll(4);
    int count = 0;
    for (int step = 0; step < 1000; step++) {
        dt_bounds_leaf *leaf = &leaves[step < 200 ? step : play_roll(200)];
        count -= leaf->node.height;
        // In a row, nested, all alike, or anywhere.
        dt_vector at = order == 3 ? any_vector(1000) : (dt_vector){order ? 0 : step, 0, 0};
        double size = order == 1 ? step : order == 3 ? play_between(0, 200) : 0;
        dt_vector half = {size, size, size};
        if (step < 200 || play_roll(2)) {
            dt_bounds_tree_place(&tree, leaf, (dt_bounds){dt_subtract(at, half), dt_add(at, half)});
            count++;
        } else {
            dt_bounds_tree_remove(&tree, leaf);
        }
        EXPECT_THAT(count == (tree ? check_node(tree) : 0));
    }
}

static void the_tree_of_blockers_stays_balanced_in_any_order(void **state) {
    (void)state;
    play_seeds(SEEDS, balance_property);
}

static dt_transform any_frame(double turn) {
    dt_vector axis = any_vector(turn);
    return (dt_transform){any_vector(100), {axis.x, axis.y, axis.z, play_between(-1, 1)}};
}

static void sweep_property(void) {
    for (int i = 0; i < 200; i++) {
        dt_transform from = any_frame(i % 2 ? 1 : 0.05);
        dt_transform to = any_frame(i % 2 ? 1 : 0.05);
        dt_vector at = any_vector(1000);
        dt_bounds swept = dt_bounds_between(&from, &to, (dt_bounds){at, at});
        dt_transform frame = dt_frame_between(&from, &to, play_between(0, 1));
        at = dt_out_of_frame(&frame, at);
        dt_bounds both = dt_bounds_join(&swept, &(dt_bounds){at, at});
        EXPECT_THAT(dt_distance(both.low, swept.low) + dt_distance(both.high, swept.high) == 0);
    }
}

static void the_bounds_of_a_move_hold_all_of_its_arc(void **state) {
    (void)state;
    play_seeds(SEEDS, sweep_property);
}

// Sizes that double defeat every choice of plane, and equal triangles leave none to choose.
static void a_mesh_that_cannot_be_split_well_is_still_built(void **state) {
    (void)state;
    enum { SIZES = 150, COUNT = 3000 };
    static float vertices[SIZES * 9];
    static uint32_t triangles[COUNT * 3];
    for (size_t i = 0; i < SIZES; i++) {
        float at = ldexpf(1, 29 - (int)i);
        memcpy(vertices + 9 * i, (float[]){at, -at, -at, at, at, -at, at, 0, at}, sizeof(float[9]));
    }
    for (uint32_t i = 0; i < COUNT * 3; i++) {
        triangles[i] = i % (SIZES * 3);
    }
    dt_mesh *mesh = mesh_of(vertices, (size_t)SIZES * 3, triangles, COUNT);
    for (int power = 0; power < 29; power++) {
        double at = exp2(power);
        assert_true(dt_mesh_crosses(mesh, &(dt_mesh_line){{at * 0.9}, {at * 1.1}}));
        assert_false(dt_mesh_crosses(mesh, &(dt_mesh_line){{at * 1.1}, {at * 1.9}}));
    }
    assert_true(dt_mesh_memory(mesh) < (size_t)100 * COUNT);
    dt_mesh_release(mesh);
}

static void a_checkpoint_survives_any_change_to_a_half_stated_mesh(void **state) {
    (void)state;
    static mesh_model first, second;
    draw_mesh(&first, TRIANGLES_MAX);
    draw_mesh(&second, TRIANGLES_MAX);
    for (int row = 0; row < 32; row++) {
        play_case("row %d", row);
        sandbox *box = sandbox_create();
        apply_mesh(box, 0, &first);
        apply_mesh(box, 1, &first);
        assert_int_equal(sandbox_checkpoint(box, 1 + (size_t)(row / 8) * 9000), DT_MORE);
        if (row & 1) {
            apply_mesh(box, 0, &second);
        }
        if (row & 2) {
            EXPECT(play_apply(box, true, "{}"), "%s", "");
        }
        if (row & 4) {
            apply_mesh(box, 0, &first);
        }
        while (sandbox_checkpoint(box, 1) == DT_MORE) {
        }
        play_finish(box);
    }
}

// No call does more than a piece, or a little of the tree.
static void a_mesh_is_replayed_in_many_small_steps(void **state) {
    (void)state;
    static mesh_model mesh;
    draw_mesh(&mesh, TRIANGLES_MAX);
    sandbox *box = sandbox_create();
    apply_mesh(box, 0, &mesh);
    dt_bytes records = sandbox_flush(box);
    dt_world *loaded = dt_world_create(&box->commons);
    int pauses = 0;
    for (size_t before; (before = records.size);) {
        assert_true(dt_world_replay(loaded, &records));
        assert_true(before - records.size < 4096);
        pauses += before == records.size;
    }
    dt_mesh_view view;
    assert_true(pauses > 5 && dt_world_mesh(loaded, DT_LITERAL("0"), &view) && view.mesh);
    dt_world_destroy(loaded);
    play_finish(box);
}

static void a_stored_mesh_with_a_wild_number_is_refused(void **state) {
    (void)state;
    dt_mesh *mesh = dt_mesh_create(1, 1);
    assert_false(dt_mesh_add(mesh, (dt_bytes){(const char *)(float[]){0, NAN, 0}, 12}));
    assert_true(dt_mesh_add(mesh, (dt_bytes){(const char *)(float[]){0, 1e9F, 0}, 12}));
    assert_false(dt_mesh_add(mesh, (dt_bytes){(const char *)(uint32_t[]){0, 1, 0}, 12}));
    assert_false(dt_mesh_add(mesh, (dt_bytes){(const char *)(uint32_t[6]){0}, 24}));
    dt_mesh_release(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sight_is_what_a_scan_of_every_triangle_gives),
        cmocka_unit_test(no_line_slips_between_blockers_that_meet),
        cmocka_unit_test(a_blocker_with_swept_bounds_blocks_where_its_frame_is),
        cmocka_unit_test(the_tree_of_blockers_stays_balanced_in_any_order),
        cmocka_unit_test(the_bounds_of_a_move_hold_all_of_its_arc),
        cmocka_unit_test(a_mesh_that_cannot_be_split_well_is_still_built),
        cmocka_unit_test(a_checkpoint_survives_any_change_to_a_half_stated_mesh),
        cmocka_unit_test(a_mesh_is_replayed_in_many_small_steps),
        cmocka_unit_test(a_stored_mesh_with_a_wild_number_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
