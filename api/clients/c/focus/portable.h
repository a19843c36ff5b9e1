// Core's ranking, for compilers that lack the hints which core's headers give to GCC and Clang.
#ifndef DETENT_FOCUS_PORTABLE_H
#define DETENT_FOCUS_PORTABLE_H

#if !defined(__GNUC__) && !defined(__clang__)
#define __attribute__(hints)
#endif

#include "core/ranking.h"

#endif
