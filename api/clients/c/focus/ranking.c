// The service's own ranking, compiled from here so that a game's build adds only this folder.
#include "portable.h"

#include "scene/ranking.c" // NOLINT(bugprone-suspicious-include)
