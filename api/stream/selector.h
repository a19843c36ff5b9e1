// A filter made ready for use: which events and objects a reader gets, and as what.
#ifndef DT_API_STREAM_SELECTOR_H
#define DT_API_STREAM_SELECTOR_H

#include "api/feed.h"

enum {
    DT_EVENTS_OF_WORLD = 1 << DT_EVENT_BLOCKER | 1 << DT_EVENT_WORLD,
    // A choice of objects does not hide these.
    DT_EVENTS_OF_NO_OBJECT = DT_EVENTS_OF_WORLD | 1 << DT_EVENT_TAGS,
    // The other types are for servers and for the actors who took part.
    DT_EVENTS_SEEN_BY_ALL = 1 << DT_EVENT_STATE | 1 << DT_EVENT_SPAWNED | 1 << DT_EVENT_REMOVED |
                            1 << DT_EVENT_MOVED | DT_EVENTS_OF_WORLD,
    // These may conceal or reveal.
    DT_EVENTS_OF_SECRETS = 1 << DT_EVENT_STATE | 1 << DT_EVENT_SPAWNED | 1 << DT_EVENT_MOVED,
    DT_EVENTS_STORED = ((1 << DT_EVENT_TYPES_COUNT) - 1) & ~(1 << DT_EVENT_REFUSED),
};

static inline bool dt_event_is_for_all(const dt_event *event) {
    return (DT_EVENTS_SEEN_BY_ALL >> event->type & 1) ||
           (event->is_public && event->type != DT_EVENT_TAGS);
}

// It knows no actor, so that players can share one.
typedef struct dt_selector {
    bool is_server;
    bool is_player; // It gets no secrets.
    bool is_alone;  // Its readers have views, or are changing their filters, and share no ring.
    uint32_t types;
    bool binary;
    size_t object_count;
    size_t tag_count;
    dt_bytes ids[]; // The objects and then the tags, each sorted and without repeats.
} dt_selector;

// Copies the filter. NULL if memory ran out; otherwise it is for free().
dt_selector *dt_selector_create(const dt_filter *filter, bool binary);
dt_selector *dt_selector_copy(const dt_selector *selector);
// Equal selectors give the same bytes for the same events.
bool dt_selector_equal(const dt_selector *a, const dt_selector *b);
uint64_t dt_selector_hash(const dt_selector *selector, uint64_t seed);

static inline bool dt_selector_has_type(const dt_selector *selector, dt_event_type type) {
    return (selector->types >> type & 1) != 0;
}

static inline bool dt_selector_has_every_object(const dt_selector *selector) {
    return !selector->object_count && !selector->tag_count;
}

// Whether an actor may get more by it than a viewer does.
static inline bool dt_selector_has_own_events(const dt_selector *selector) {
    return !selector->is_server && (selector->types & ~(uint32_t)DT_EVENTS_SEEN_BY_ALL);
}

// The objects that it chooses. The caller adds which runs.
dt_subset dt_selector_subset(const dt_selector *selector);
bool dt_selector_has_object(const dt_selector *selector, dt_bytes id, dt_bytes tags);
// Whether it has one of an object's descendants, and so that object too.
bool dt_selector_has_kin(const dt_selector *selector, dt_kin kin);
// Adds a chosen event to a JSON list, between the ancestors that it gives the reader and those that
// it takes away.
void dt_selector_present(const dt_selector *selector, const dt_event *event,
                         const dt_audience *audience, dt_buffer *out);

typedef enum dt_choice { DT_CHOICE_SKIP, DT_CHOICE_SHOW, DT_CHOICE_DAMAGED } dt_choice;

// Makes a secret's event what a player gets: one that conceals it is `removed`, and one that
// reveals it is `spawned`. False if that is nothing.
bool dt_selector_conceal(const dt_selector *selector, dt_bytes actor, dt_event *event);
// By its type and its parties, whatever its object.
bool dt_selector_admits(const dt_selector *selector, dt_bytes actor, const dt_event *event);

// Chooses in place of a selector, and as it does, as far as `last_seq`.
typedef struct dt_sieve {
    dt_choice (*choose)(struct dt_sieve *sieve, dt_bytes record, dt_event *event);
    int64_t last_seq;
} dt_sieve;

// Sets `event->opens` in any case, and the whole event if it is to be shown. A redefinition that
// takes an object out of the selection becomes `removed`.
dt_choice dt_selector_choose(const dt_selector *selector, dt_bytes actor, dt_bytes record,
                             dt_event *event);

#endif
