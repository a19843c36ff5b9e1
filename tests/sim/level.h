// A level as its designer sees it, players who try to cheat in it, and a referee who knows only the
// level, the calls and the events. The rules are the manual's: none of this uses the product's.
#ifndef SIM_LEVEL_H
#define SIM_LEVEL_H

#include "callers.h"

// A gate in a wall, with loot behind it. The box switches some of the loot on and off, and the
// lever restocks some.
enum { GATE, BOX, LEVER, FIRST_LOOT, PROP_COUNT = 8, PLAYER_COUNT = 3, SOLIDS_MAX = 5 };

// The manual's defaults, in centimetres.
enum {
    RANGE = 250,
    REACH_TOLERANCE = 50,
    SPOT_RADIUS = 5,
    MESH_MARGIN = 1,
    OWN_POSE_DISTANCE = 150,
    OWN_POSE_CLEARANCE = 2
};

typedef enum loot_kind { NO_LOOT, CHEST, RESPAWNING, SINGLE_USE, DESTROYED } loot_kind;

typedef struct prop {
    uint64_t seed; // Of the parts of its definition that the referee need not know.
    loot_kind kind;
    dt_vector position, spot;
    int grace_ms, respawn_ms, cooldown_ms;
    bool has_position, needs_sight, has_approach;
    bool only_turns;    // Its approach is `face_only`.
    bool carries_actor; // Its payload is a montage, or manual.
    bool cooldown_is_per_actor, is_in_box, is_restocked;
} prop;

typedef struct solid {
    dt_vector center, size;
    double yaw;
    int owner; // The prop that it is tied to, or -1.
    bool is_on_other_channel;
    bool is_mesh; // Then only its faces block.
} solid;

typedef struct level_plan {
    prop props[PROP_COUNT];
    solid solids[SOLIDS_MAX];
    int pose_ttl_ms;
    bool is_manual, trusts_players;
} level_plan;

extern level_plan level;

// level.c

void draw_level(void);
void write_level(dt_buffer *out);
// The members of its definition, but for the id.
void write_prop(dt_buffer *out, int number, bool is_enabled);
void write_vector(dt_buffer *out, const char *key, dt_vector vector);

// geometry.c

dt_vector eye_over(dt_vector position);
double distance_between(dt_vector a, dt_vector b);
// Whether the line meets the solid once each of its faces is moved out by `margin`.
bool line_meets(dt_vector from, dt_vector to, const solid *box, double margin);

// referee.c. It is told of each call once that is answered, and then reviews the call's events.

void begin_refereeing(void);
void end_refereeing(void);
void note_pose(int actor, dt_vector feet, dt_vector eye, int64_t now);
void note_pose_forgotten(int actor);
// `own_eye` is NULL unless the press has a pose that the server did not give.
void note_press(int actor, const dt_vector *own_eye);
void note_arrive_call(int actor);
void note_enabled_by_server(int number);
void note_spawn(int number);
// The world was exported at `now`, and made again from that.
void note_restore(int64_t now);
void review_events(life *world);
bool is_open(life *world, int door);

// cheats.c

// Plays one level from its seed. Returns a digest of everything that the service said.
uint64_t play_level(uint64_t seed);

#endif
