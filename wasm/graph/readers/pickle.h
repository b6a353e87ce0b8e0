#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

// Python's pickles, read as data. Where Python would import a name or call it, this only records that.
namespace kakudai::checkpoint {

struct Pickled {
  enum class Kind : std::uint8_t {
    Opaque,
    Integer,
    Text,
    Name,        // of a class or function: `text`, in `module`
    Sequence,    // a tuple or a list
    Dictionary,  // its items are keys and values in turn
    Call,        // its items are what is called, and the sequence of arguments
    Persistent,  // its item names something that lies outside the pickle
  };

  Kind kind = Kind::Opaque;
  std::int64_t integer = 0;
  std::string_view text;
  std::string_view module;
  std::vector<const Pickled*> items;

  // These throw BadModel for another kind of object, or an item that is not there.
  [[nodiscard]] const Pickled& as(Kind wanted) const;
  [[nodiscard]] const Pickled& at(std::size_t index) const;
};

// Its objects point into the bytes, and may refer to each other in circles.
class Pickle {
 public:
  // Takes one pickle off the front of the bytes.
  explicit Pickle(std::string_view& bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  [[nodiscard]] const Pickled& root() const { return *root_; }
  [[nodiscard]] const std::deque<Pickled>& objects() const { return objects_; }

 private:
  std::deque<Pickled> objects_;
  const Pickled* root_;
};

}  // namespace kakudai::checkpoint
