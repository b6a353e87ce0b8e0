#pragma once

#include "engine/pool.h"

namespace kakudai::bindings {

// The core's workers.
Pool& pool();

}  // namespace kakudai::bindings
