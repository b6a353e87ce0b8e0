#include "image/metadata.h"

namespace kakudai {

ProfileSpace Metadata::profileSpace() const {
  const std::string_view text = asText(profile);
  if (text.size() < 128 || text.size() > kMaxProfileBytes || text.substr(36, 4) != "acsp")
    return ProfileSpace::None;
  if (text.substr(16, 4) == "GRAY") return ProfileSpace::Grey;
  return text.substr(16, 4) == "RGB " ? ProfileSpace::Rgb : ProfileSpace::None;
}

ByteView Metadata::colourChunk(const std::string& name) const {
  const auto found = colourChunks.find(name);
  return found == colourChunks.end() ? ByteView() : found->second;
}

}  // namespace kakudai
