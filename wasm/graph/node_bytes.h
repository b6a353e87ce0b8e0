#pragma once

#include <string>
#include <string_view>

#include "graph/graph.h"

// A node as bytes, for handing a graph from one WebAssembly module to another of the same build, a node at a
// time. It is no format for files.
namespace kakudai {

std::string toBytes(Node node);
Node nodeFromBytes(std::string_view bytes);

}  // namespace kakudai
