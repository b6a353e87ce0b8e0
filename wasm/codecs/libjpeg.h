#pragma once

#include <cstdio>  // jpeglib.h needs it first.

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on
