#pragma once

#include "graph/readers/checkpoint_file.h"

namespace kakudai::checkpoint {

// The file is the length of a JSON header, that header, and the data.
bool isSafetensors(std::string_view head);
TensorTable readSafetensors(const File& file);

}  // namespace kakudai::checkpoint
