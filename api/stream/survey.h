// Who is in view at one moment.
#ifndef DT_API_STREAM_SURVEY_H
#define DT_API_STREAM_SURVEY_H

#include "stream/roster.h"

// Zero is nobody.
typedef struct dt_survey {
    dt_buffer near; // const dt_object *: those that must be, until the world changes.
    dt_buffer kept; // uint32_t, rising: the handles of those, and of the others that may stay.
    size_t looks;
    bool is_cut; // It lacks some that are near.
} dt_survey;

// Beyond the near, it keeps only those that the reader has. The selector and `held` may be NULL.
// False if memory ran out.
bool dt_survey_take(dt_survey *survey, const dt_lens *lens, const dt_selector *selector,
                    const dt_world *world, int64_t now, const dt_roster *held);
bool dt_survey_keeps(const dt_survey *survey, uint32_t handle);
void dt_survey_free(dt_survey *survey);

#endif
