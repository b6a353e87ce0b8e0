#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kakudai {

// A view of a protobuf message. Each question scans it anew, so nothing is held for fields that nobody asks
// for. All throw BadModel on a damaged message.
class Message {
 public:
  Message() = default;
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  // These give every value of a repeated field, packed or not.
  [[nodiscard]] std::vector<Message> messages(std::uint32_t field) const;
  [[nodiscard]] std::vector<std::int64_t> integers(std::uint32_t field) const;
  [[nodiscard]] std::vector<float> floats(std::uint32_t field) const;

  // These give the last value, as protobuf asks, or an empty one.
  [[nodiscard]] Message message(std::uint32_t field) const;
  [[nodiscard]] std::string_view text(std::uint32_t field) const { return message(field).bytes(); }
  [[nodiscard]] std::int64_t integer(std::uint32_t field) const;

 private:
  std::string_view bytes_;
};

}  // namespace kakudai
