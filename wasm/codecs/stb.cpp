#include "codecs/stb.h"

#include <cstdlib>
#include <memory>
#include <new>
#include <string>

#include "codecs/byte_io.h"

namespace {

// Records a failed allocation, because stb_image does not always report one as such.
thread_local bool ranOutOfMemory = false;

void* noteFailure(void* memory) {
  ranOutOfMemory |= memory == nullptr;
  return memory;
}

}  // namespace

// It may leave parts of a buffer unwritten, where an earlier picture must not show. For the same reason,
// CMakeLists.txt has its local variables cleared.
#define STBI_MALLOC(size) noteFailure(std::calloc(1, size))
#define STBI_REALLOC(memory, size) noteFailure(std::realloc(memory, size))
#define STBI_FREE(memory) std::free(memory)
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
// Its assertions can fail on a damaged file, and would take the whole core down.
#define STBI_ASSERT(holds) \
  ((holds) ? void() : throw kakudai::damagedPicture("its pixel data is inconsistent"))
#include <stb_image.h>

namespace kakudai {

Samples decodeWithStb(ByteView file, int depth) {
  ranOutOfMemory = false;
  stbi_convert_iphone_png_to_rgb(1);
  stbi_set_unpremultiply_on_load(1);
  SampleLayout layout{.depth = depth};
  stbi__context source;
  stbi__start_mem(&source, file.data(), static_cast<int>(file.size()));
  const auto load = [&](auto loader) -> void* {
    return loader(&source, &layout.size.width, &layout.size.height, &layout.channels, 0);
  };
  const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
      depth == 16 ? load(stbi__load_and_postprocess_16bit) : load(stbi__load_and_postprocess_8bit),
      stbi_image_free);
  if (!pixels) {
    const std::string reason = stbi_failure_reason() == nullptr ? "unknown" : stbi_failure_reason();
    if (ranOutOfMemory) throw std::bad_alloc();
    throw lostPixels(reason);
  }
  const auto* bytes = static_cast<const std::uint8_t*>(pixels.get());
  return {layout, ByteBuffer(bytes, bytes + layout.bytes())};
}

}  // namespace kakudai
