#pragma once

#include <string_view>

#include "graph/graph.h"

namespace kakudai {

// Takes the contents of a .param and a .bin file. Throws BadModel or UnsupportedModel.
Graph readNcnn(std::string_view param, std::string_view bin);

}  // namespace kakudai
