// Finds, for each new event, the readers that it may concern, without looking at the others.
//
// A listener is filed under topics: an object, a tag, an actor, all objects, or a cell of space. An
// event looks up its own few topics, and marks those who are there.
#ifndef DT_API_STREAM_ROUTER_H
#define DT_API_STREAM_ROUTER_H

#include "stream/selector.h"

typedef enum dt_topic_kind {
    DT_TOPIC_NO_OBJECT,
    DT_TOPIC_ANY_OBJECT,
    DT_TOPIC_OBJECT,
    DT_TOPIC_TAG,
    DT_TOPIC_ACTOR,
    DT_TOPIC_CELL, // For the events that bring an object to a place. With no name, to none.
    DT_TOPIC_KINDS_COUNT,
} dt_topic_kind;

// Zero is empty, at position 0.
typedef struct dt_router {
    dt_table topics;
    // What has been asked for since it was last empty, to spare lookups.
    uint32_t types;
    uint32_t topic_types[DT_TOPIC_KINDS_COUNT][2]; // By whether a server asked.
    uint64_t cell_levels;
    dt_list woken;
    int64_t head;
    int64_t opening_seq; // Of the latest transaction.
} dt_router;

typedef struct dt_listener dt_listener;

typedef struct dt_listening {
    const dt_selector *selector;
    bool has_shared; // The events that all readers of the selector get,
    dt_bytes actor;  // and those in which this actor takes part.
    void (*wake)(void *owner);
    void *owner;
    bool has_view; // Then the shared events are those of no object, and of its own interests.
} dt_listening;

// A listener's place under one topic.
typedef struct dt_interest {
    dt_link link;
    struct dt_topic *topic;
    dt_listener *listener;
} dt_interest;

enum { DT_CELLS_MAX = 8 };

// Its marks begin at the head. NULL if memory ran out.
dt_listener *dt_listener_create(dt_router *router, const dt_listening *listening);
// Hands its marks to `kept`, unless that is NULL.
void dt_listener_destroy(dt_listener *listener, dt_marks *kept);
const dt_marks *dt_listener_marks(const dt_listener *listener);
// Forgets the marks up to the position. One that had too many to keep then takes new ones again.
void dt_listener_pass(dt_listener *listener, int64_t seq);
// Forgets its marks. They begin at the head again.
void dt_listener_restart(dt_listener *listener);

// For a view. Its marks restart, since they lack the new interest. False if memory ran out.
bool dt_listener_add_object(dt_listener *listener, dt_interest *interest, dt_bytes id);
bool dt_listener_add_actor(dt_listener *listener, dt_interest *interest, dt_bytes actor);
// Fills in as many of the interests as it takes to cover the sphere. The others stay zero.
bool dt_listener_add_cells(dt_listener *listener, dt_interest interests[DT_CELLS_MAX],
                           dt_vector center, double radius);
// Before its listener is destroyed. Zero is none.
void dt_interest_end(dt_interest *interest);
dt_bytes dt_interest_name(const dt_interest *interest);

// For a gap in history: forgets its marks, and has it woken.
void dt_listener_lose_track(dt_listener *listener);

// Takes the event after the head, of which `peeked` is the start. Returns how many looks it cost,
// or -1 if it is damaged.
int64_t dt_router_add(dt_router *router, dt_bytes record, const dt_event *peeked);
// After a row: wakes each listener that it marked.
void dt_router_wake(dt_router *router);

#endif
