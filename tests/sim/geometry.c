// The referee's own line test, by separating axes.
#include "level.h"

#include <math.h>

enum { EYE_HEIGHT = 160 };

dt_vector eye_over(dt_vector position) {
    return (dt_vector){position.x, position.y, EYE_HEIGHT};
}

double distance_between(dt_vector a, dt_vector b) {
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

static void to_frame_of(const solid *box, dt_vector point, double out[3]) {
    double x = point.x - box->center.x;
    double y = point.y - box->center.y;
    out[0] = x * cos(box->yaw) + y * sin(box->yaw);
    out[1] = y * cos(box->yaw) - x * sin(box->yaw);
    out[2] = point.z - box->center.z;
}

// They are apart if their shadows are, on an edge of the box or across both an edge and the line.
bool line_meets(dt_vector from, dt_vector to, const solid *box, double margin) {
    const double extent[] = {box->size.x / 2 + margin, box->size.y / 2 + margin,
                             box->size.z / 2 + margin};
    double start[3], end[3], middle[3], half[3];
    to_frame_of(box, from, start);
    to_frame_of(box, to, end);
    for (int i = 0; i < 3; i++) {
        middle[i] = (start[i] + end[i]) / 2;
        half[i] = (end[i] - start[i]) / 2;
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        if (fabs(middle[i]) > extent[i] + fabs(half[i]) ||
            fabs(middle[i] * half[j] - middle[j] * half[i]) >
                extent[i] * fabs(half[j]) + extent[j] * fabs(half[i])) {
            return false;
        }
    }
    return true;
}
