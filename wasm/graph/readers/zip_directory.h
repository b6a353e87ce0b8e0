#pragma once

#include "graph/readers/checkpoint_file.h"

namespace kakudai::checkpoint {

struct ZipEntry {
  std::int64_t start = 0;
  std::int64_t bytes = 0;
  bool isCompressed = false;
};

// Where each entry's data lies in the file, by its path.
std::map<std::string, ZipEntry> readZipDirectory(const File& file);

}  // namespace kakudai::checkpoint
