#include "core/limits.h"

#define DEFAULT_OF(member, flag, usual, ...) .member = (usual),

dt_limits dt_limits_default(void) {
    return (dt_limits){DT_LIMITS(DEFAULT_OF)};
}
