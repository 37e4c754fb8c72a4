/// \file
/// Everything that a program can ask of pcc besides `[[parallel]]`, which needs no header.
#pragma once

#include <pcc/buffer.hpp>
#include <pcc/devices.hpp>
#include <pcc/error.hpp>
#include <pcc/graph.hpp>
#include <pcc/launch.hpp>
#include <pcc/specialize.hpp>
#include <pcc/tasks.hpp>
