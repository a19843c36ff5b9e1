// Shorthand for walking about in a level. An actor's eye is 160 above where it stands.
#ifndef DT_TESTS_STANDING_H
#define DT_TESTS_STANDING_H

#include "blackbox.h"

#define POSE_AT "'pose':{'position':[%g,%g,0],'eye':[%g,%g,160]}"

// Of two poses with no time between them, the way does not count.
static inline const answer *stand(const client *world, const char *actor, double x, double y) {
    return set_actor(world, actor, POSE_AT, x, y, x, y);
}

static inline const answer *walk(const client *world, const char *actor, double x, int64_t ms) {
    advance(world, ms);
    return stand(world, actor, x, 0);
}

#endif
