#include "graph/readers/zip_directory.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <memory>

#include "graph/model_error.h"

namespace kakudai::checkpoint {
namespace {

constexpr int kMostZipEntries = 100'000;

// minizip asks for a byte at a time, and each read of a File may be a call to JavaScript.
class ZipStream {
 public:
  explicit ZipStream(const File& file) : file_(file) {}

  zlib_filefunc64_def callbacks() {
    return {
        .zopen64_file = [](void* self, const void*, int) { return self; },
        .zread_file = [](void* self, void*, void* to, uLong count) { return of(self).read(to, count); },
        .ztell64_file = [](void* self, void*) { return of(self).position_; },
        .zseek64_file = [](void* self, void*, ZPOS64_T offset,
                           int origin) { return of(self).seek(offset, origin); },
        .zclose_file = [](void*, void*) { return 0; },
        .zerror_file = [](void*, void*) { return 0; },
        .opaque = this,
    };
  }

 private:
  static constexpr ZPOS64_T kBlockBytes = 1024;

  static ZipStream& of(void* self) { return *static_cast<ZipStream*>(self); }
  [[nodiscard]] ZPOS64_T size() const { return file_.size(); }

  uLong read(void* to, uLong wanted) {
    const ZPOS64_T count = std::min<ZPOS64_T>(wanted, size() - position_);
    if (position_ < blockStart_ || position_ + count > blockStart_ + block_.size()) {
      blockStart_ = position_;
      block_ = file_.read(position_, std::min(std::max(count, kBlockBytes), size() - position_));
    }
    block_.copy(static_cast<char*>(to), count, position_ - blockStart_);
    position_ += count;
    return count;
  }

  long seek(ZPOS64_T offset, int origin) {
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += position_;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += size();
    if (offset > size()) return -1;
    position_ = offset;
    return 0;
  }

  const File& file_;
  ZPOS64_T position_ = 0;
  ZPOS64_T blockStart_ = 0;
  std::string block_;
};

void requireZip(bool isSound) {
  if (!isSound) throw BadModel("it is damaged or cut short: its ZIP directory cannot be read");
}

}  // namespace

std::map<std::string, ZipEntry> readZipDirectory(const File& file) {
  ZipStream stream(file);
  zlib_filefunc64_def callbacks = stream.callbacks();
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen2_64("", &callbacks), unzClose);
  requireZip(zip != nullptr);
  std::map<std::string, ZipEntry> entries;
  int count = 0;
  for (int status = unzGoToFirstFile(zip.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(zip.get())) {
    unz_file_info64 info{};
    std::array<char, 1024> path{};
    requireZip(status == UNZ_OK && ++count <= kMostZipEntries);
    requireZip(unzGetCurrentFileInfo64(zip.get(), &info, path.data(), path.size() - 1, nullptr, 0, nullptr,
                                       0) == UNZ_OK);
    // Opening it raw finds where its data starts, and inflates nothing.
    requireZip(unzOpenCurrentFile2(zip.get(), nullptr, nullptr, 1) == UNZ_OK);
    const ZipEntry entry{static_cast<std::int64_t>(unzGetCurrentFileZStreamPos64(zip.get())),
                         static_cast<std::int64_t>(info.compressed_size), info.compression_method != 0};
    unzCloseCurrentFile(zip.get());
    file.require(entry.start, entry.bytes);
    entries[path.data()] = entry;
  }
  return entries;
}

}  // namespace kakudai::checkpoint
