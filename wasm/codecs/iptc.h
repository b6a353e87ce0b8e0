#pragma once

#include <map>
#include <string>
#include <vector>

#include "image/bytes.h"

namespace kakudai {

// The texts of IPTC's application record by their numbers. The data may be bare, or among Photoshop's
// resources. What cannot be read is left out.
std::map<int, std::vector<std::string>> readIptc(ByteView data);

}  // namespace kakudai
