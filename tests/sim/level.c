// Draws a level, and writes it as a document. The tag g0 is what lies in the box, and g1 what the
// lever restocks.
#include "level.h"

#include <math.h>

enum { WALL_HEIGHT = 300, DOORWAY = 120, WALL_LENGTH = 400 };

level_plan level;

static int between(int low, int high) {
    return low + below(high - low + 1);
}

static dt_vector behind_the_wall(double height) {
    double x = between(25, 160);
    return (dt_vector){x, between(-110, 110), height};
}

static void draw_loot(prop *loot) {
    loot->kind = (loot_kind)PICK(CHEST, RESPAWNING, SINGLE_USE, DESTROYED, DESTROYED);
    loot->has_position = !one_in(3);
    loot->position = behind_the_wall(100);
    loot->needs_sight = !one_in(10);
    loot->has_approach = loot->has_position && one_in(4);
    loot->only_turns = one_in(4);
    loot->spot = (dt_vector){loot->position.x - 20, loot->position.y, 0};
    loot->carries_actor = one_in(5);
    loot->grace_ms = (int)PICK(0, 250, 250, 1000);
    loot->respawn_ms = (int)PICK(400, 3000, 60000);
    loot->cooldown_ms = loot->kind == CHEST || (loot->kind == RESPAWNING && one_in(3))
                            ? (int)PICK(1500, 6000, 86400000)
                            : 0;
    loot->cooldown_is_per_actor = !one_in(3);
    loot->is_in_box = one_in(2);
    loot->is_restocked = loot->kind != CHEST && one_in(3);
}

static void draw_solids(void) {
    double thickness = (double)PICK(2, 10, 30);
    const dt_vector wall = {thickness, WALL_LENGTH, WALL_HEIGHT};
    const double aside = (DOORWAY + WALL_LENGTH) / 2.0;
    const double middle = WALL_HEIGHT / 2.0;
    solid *next = level.solids;
    bool is_mesh = thickness > 2 * MESH_MARGIN && one_in(2);
    *next++ = (solid){{0, aside, middle}, wall, .owner = -1, .is_mesh = is_mesh};
    *next++ = (solid){{0, -aside, middle}, wall, .owner = -1, .is_mesh = is_mesh};
    *next++ = (solid){{0, 0, middle}, {thickness, DOORWAY, WALL_HEIGHT}, .owner = GATE};
    // A case round one piece of loot, and a screen that stands askew.
    *next++ = (solid){level.props[FIRST_LOOT].position, {40, 60, WALL_HEIGHT}, .owner = FIRST_LOOT};
    *next = (solid){behind_the_wall(middle), {6, 90, WALL_HEIGHT}, .owner = -1};
    next->yaw = below(314) / 100.0;
    next->is_on_other_channel = one_in(3);
}

void draw_level(void) {
    level = (level_plan){.props[GATE] = {.position = {0, 0, 150}, .has_position = true}};
    level.props[GATE].needs_sight = true;
    level.is_manual = one_in(2);
    level.trusts_players = one_in(8);
    level.pose_ttl_ms = (int)PICK(700, 30000, 30000, 30000);
    for (int number = 0; number < PROP_COUNT; number++) {
        level.props[number].seed = draw();
        if (number >= FIRST_LOOT) {
            draw_loot(&level.props[number]);
        }
    }
    draw_solids();
}

void write_vector(dt_buffer *out, const char *key, dt_vector vector) {
    sayf(out, ",'%s':[%g,%g,%g]", key, vector.x, vector.y, vector.z);
}

static void write_loot(dt_buffer *out, const prop *loot) {
    static const char *const modes[] = {
        [RESPAWNING] = "respawn", [SINGLE_USE] = "disable", [DESTROYED] = "destroy"};
    sayf(out, ",'item':'gold','tags':[%s%s]", loot->is_in_box ? ",'g0'" : "",
         loot->is_restocked ? ",'g1'" : "");
    if (loot->kind == CHEST) {
        say(out, ",'preset':'instant'");
    } else {
        sayf(out, ",'preset':'pickup','mode':'%s','graceMs':%d,'respawnMs':%d", modes[loot->kind],
             loot->grace_ms, loot->respawn_ms);
    }
    sayf(out, ",'cooldownMs':%d,'cooldownPerActor':%s?30(,'cooldownScope':'command')",
         loot->cooldown_ms, loot->cooldown_is_per_actor ? "true" : "false");
    say(out,
        "?50(,'claim':('shared'|'shared'|'queue'))"
        "?50(,'holdMs':(100|400|1000)?25(,'coop':{'min':(1|2),'max':3})|,'holdMs':400|,'taps':2)");
    say(out, loot->carries_actor
                 ? ",'payload':({'kind':'manual'}|{'kind':'montage','durationMs':600})"
                 : "?20(,'payload':{'kind':'delay'})");
    if (loot->has_approach) {
        sayf(out, ",'approach':{'mode':'%s','facing':[1,0,0]",
             loot->only_turns ? "face_only" : "move_only");
        write_vector(out, "spot", loot->spot);
        say(out, "}");
    }
}

void write_prop(dt_buffer *out, int number, bool is_enabled) {
    static const char *const machines[FIRST_LOOT] = {
        [GATE] =
            ",'preset':'door'?25(,'locked':true)?60(,'autoCloseMs':(300|800))?20(,'holdMs':100)",
        [BOX] = ",'preset':'door'?30(,'autoCloseMs':(100|2000)),'effects':["
                "{'on':'changed','when':{'mask':1},'do':'enable','targetTag':'g0'},"
                "{'on':'changed','when':{'mask':1,'equals':0},'do':'disable','targetTag':'g0'}"
                "?20(,{'on':'changed','do':'set','value':0,'targetTag':'g0'})]",
        [LEVER] = (",'preset':'instant','cooldownMs':(0|2000),"
                   "'effects':[{'do':'restock','targetTag':'g1'}]")};
    const prop *own = &level.props[number];
    uint64_t next = draw();
    seed_chance(own->seed);
    if (own->kind) {
        write_loot(out, own);
    } else {
        say(out, machines[number]);
    }
    seed_chance(next);
    if (own->has_position) {
        write_vector(out, "position", own->position);
        say(out, own->needs_sight ? "" : ",'lineOfSight':false");
    }
    say(out, is_enabled ? "" : ",'enabled':false");
}

static void write_solid(dt_buffer *out, int number) {
    const solid *box = &level.solids[number];
    sayf(out, ",{'id':'b%d','rotation':[0,0,%.9f,%.9f]", number, sin(box->yaw / 2),
         cos(box->yaw / 2));
    write_vector(out, "center", box->center);
    write_vector(out, box->is_mesh ? "scale" : "size", box->size);
    say(out, box->is_mesh ? ",'mesh':'cube'" : "");
    if (box->owner >= 0) {
        sayf(out, ",'object':'o%d'", box->owner);
    }
    say(out, box->is_on_other_channel ? ",'channel':'glass'}" : "}");
}

void write_level(dt_buffer *out) {
    sayf(out,
         "{'settings':{'clock':'%s','trustPlayerPose':%s,'poseTtlMs':%d,"
         "'detection':{'channel':'walls'}},'blockers':[",
         level.is_manual ? "manual" : "real", level.trusts_players ? "true" : "false",
         level.pose_ttl_ms);
    for (int number = 0; number < SOLIDS_MAX; number++) {
        write_solid(out, number);
    }
    say(out, "],'meshes':[{'id':'cube','vertices':[-0.5,-0.5,-0.5,0.5,-0.5,-0.5,-0.5,0.5,-0.5,"
             "0.5,0.5,-0.5,-0.5,-0.5,0.5,0.5,-0.5,0.5,-0.5,0.5,0.5,0.5,0.5,0.5],'triangles':["
             "0,1,2,1,2,3,4,5,6,5,6,7,0,1,4,1,4,5,2,3,6,3,6,7,0,2,4,2,4,6,1,3,5,3,5,7]}");
    say(out, "],'objects':[");
    for (int number = 0; number < PROP_COUNT; number++) {
        sayf(out, ",{'id':'o%d'", number);
        write_prop(out, number, !level.props[number].is_in_box);
        say(out, "}");
    }
    say(out, "]}");
}
