#include "graph/readers/protobuf.h"

#include <protozero/pbf_reader.hpp>

#include "graph/bounds.h"
#include "graph/model_error.h"
#include "graph/readers/packed.h"

namespace kakudai {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// The largest transformers for pictures have tens of thousands of nodes.
constexpr size_t mostMessages = 500'000;

// Calls `single` for each value stored as `type`, and `block` for each string or packed run of the field.
template <class Single, class Block>
void scan(std::string_view bytes, std::uint32_t field, pbf_wire_type type, Single single, Block block) {
  try {
    pbf_reader reader(bytes.data(), bytes.size());
    while (reader.next(field)) {
      if (reader.wire_type() == pbf_wire_type::length_delimited) {
        const protozero::data_view view = reader.get_view();
        block(std::string_view(view.data(), view.size()));
      } else if (reader.wire_type() == type) {
        single(reader);
      } else {
        throw protozero::unknown_pbf_wire_type_exception();
      }
    }
  } catch (const protozero::exception&) {
    throw BadModel("it is not an ONNX file, or it is cut short or damaged");
  }
}

}  // namespace

std::vector<Message> Message::messages(std::uint32_t field) const {
  std::vector<Message> found;
  scan(
      bytes_, field, pbf_wire_type::length_delimited, [](pbf_reader&) {},
      [&](std::string_view block) {
        if (found.size() == mostMessages) throw UnsupportedModel("it has too many parts");
        found.emplace_back(block);
      });
  return found;
}

std::vector<std::int64_t> Message::integers(std::uint32_t field) const {
  std::vector<std::int64_t> found;
  const auto keep = [&](std::int64_t value) {
    if (std::ssize(found) == bounds::weights / 4) throw UnsupportedModel("it has too many weights");
    found.push_back(value);
  };
  scan(
      bytes_, field, pbf_wire_type::varint, [&](pbf_reader& reader) { keep(reader.get_int64()); },
      [&](std::string_view block) {
        const char* end = block.data() + block.size();
        for (const char* next = end - block.size(); next != end;) {
          keep(static_cast<std::int64_t>(protozero::decode_varint(&next, end)));
        }
      });
  return found;
}

std::vector<float> Message::floats(std::uint32_t field) const {
  std::vector<float> found;
  scan(
      bytes_, field, pbf_wire_type::fixed32, [&](pbf_reader& reader) { found.push_back(reader.get_float()); },
      [&](std::string_view block) {
        const std::vector<float> values = unpack<float>(block);
        found.insert(found.end(), values.begin(), values.end());
      });
  return found;
}

Message Message::message(std::uint32_t field) const {
  const std::vector<Message> found = messages(field);
  return found.empty() ? Message() : found.back();
}

std::int64_t Message::integer(std::uint32_t field) const {
  const std::vector<std::int64_t> found = integers(field);
  return found.empty() ? 0 : found.back();
}

}  // namespace kakudai
