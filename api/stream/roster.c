#include "stream/roster.h"

#include <stdlib.h>

static uint64_t hash_of(const dt_roster *roster, dt_bytes id) {
    return dt_hash(id, (uintptr_t)roster);
}

dt_seen *dt_roster_find(const dt_roster *roster, dt_bytes id) {
    for (dt_node *node = dt_table_first(&roster->table, hash_of(roster, id)); node;
         node = dt_table_next(node)) {
        dt_seen *seen = DT_CONTAINER(node, dt_seen, node);
        if (dt_bytes_equal(dt_interest_name(&seen->interest), id)) {
            return seen;
        }
    }
    return NULL;
}

bool dt_roster_add(dt_roster *roster, dt_bytes id, uint32_t handle, bool has_parent) {
    dt_seen *seen = malloc(sizeof *seen);
    if (!seen) {
        return false;
    }
    *seen = (dt_seen){.handle = handle, .has_parent = has_parent};
    if (!dt_listener_add_object(roster->listener, &seen->interest, id) ||
        !dt_table_insert(&roster->table, &seen->node, hash_of(roster, id))) {
        dt_interest_end(&seen->interest);
        free(seen);
        return false;
    }
    dt_list_append(&roster->list, &seen->link);
    roster->shares += dt_name_share(id);
    return true;
}

static void stop_aiming(dt_roster *roster) {
    for (size_t i = 0; i < DT_CELLS_MAX; i++) {
        dt_interest_end(&roster->cells[i]);
    }
    dt_interest_end(&roster->actor);
}

bool dt_roster_aim(dt_roster *roster, const dt_lens *lens) {
    dt_listener *listener = roster->listener;
    stop_aiming(roster);
    return (!lens->own_actor.size ||
            dt_listener_add_actor(listener, &roster->actor, lens->own_actor)) &&
           (!lens->has_anchor || dt_listener_add_cells(listener, roster->cells, lens->anchor,
                                                       dt_lens_near_radius(lens)));
}

void dt_roster_remove(dt_roster *roster, dt_seen *seen) {
    roster->shares -= dt_name_share(dt_interest_name(&seen->interest));
    dt_interest_end(&seen->interest);
    dt_table_remove(&roster->table, &seen->node);
    dt_list_remove(&roster->list, &seen->link);
    free(seen);
}

void dt_roster_free(dt_roster *roster) {
    DT_LIST_EACH_REMOVABLE (link, &roster->list) {
        dt_seen *seen = DT_CONTAINER(link, dt_seen, link);
        dt_interest_end(&seen->interest);
        free(seen);
    }
    stop_aiming(roster);
    dt_table_free(&roster->table, NULL);
    dt_listener_destroy(roster->listener, NULL);
    *roster = (dt_roster){0};
}

bool dt_roster_covers(const dt_roster *roster, const dt_event *event) {
    dt_bytes parent = dt_bag_bytes(event->blocker, DT_BLOCKER_PARENT);
    return (!event->object.size || dt_roster_find(roster, event->object)) &&
           (!parent.size || dt_roster_find(roster, parent));
}
