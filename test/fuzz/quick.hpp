// Comes before most translated programs. Their tasks compile far sooner unoptimised, and small loops get many of them.
#pragma once

#include <pcc/generated.h>

#undef PCC_OPTIMISE
#undef PCC_TARGET
#undef PCC_WORK_SCALE
#define PCC_OPTIMISE(level, fusing)
#define PCC_TARGET(features)
#define PCC_WORK_SCALE 200
