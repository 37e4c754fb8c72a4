// Comes before most translated programs. Their tasks compile far sooner unoptimised, and small loops get many of them.
#pragma once

#include <pcc/generated.hpp>

#undef PCC_OPTIMISE
#undef PCC_TARGET
#define PCC_OPTIMISE(level, fusing)
#define PCC_TARGET(features)
#define task_count(worthwhile, ...) task_count((worthwhile) * 200, __VA_ARGS__)
