#include <cmath>
#include <vector>

#include "codecs/formats.h"
#include "codecs/writers/rgba_writer.h"

namespace kakudai {
namespace {

// The version and flags that start some boxes.
constexpr int kVersionBytes = 4;

struct Box {
  std::string_view name;
  ByteView content;
};

std::vector<Box> readBoxes(ByteReader reader) {
  std::vector<Box> boxes;
  while (reader.rest().size() >= 8) {
    const std::uint64_t length = reader.u32();
    const std::string_view name = reader.tag();
    const std::uint64_t contentLength = length == 1 ? reader.number(8) - 16 : length - 8;
    boxes.push_back({name, reader.take(length == 0 ? reader.rest().size() : contentLength)});
  }
  return boxes;
}

ByteView findBox(const std::vector<Box>& boxes, std::string_view name) {
  const auto box = std::ranges::find(boxes, name, &Box::name);
  if (box == boxes.end()) throw damagedPicture("its AVIF header has no " + std::string(name) + " box");
  return box->content;
}

// The boxes that describe the main picture.
struct Description {
  explicit Description(ByteView file)
      : meta(findBox(readBoxes(ByteReader(file)), "meta")),
        inMeta(readBoxes(ByteReader(meta).skip(kVersionBytes))),
        itemProperties(findBox(inMeta, "iprp")),
        propertyList(findBox(readBoxes(ByteReader(itemProperties)), "ipco")),
        allProperties(readBoxes(ByteReader(propertyList))) {
    ByteReader primary(findBox(inMeta, "pitm"));
    const std::uint32_t item = primary.number(primary.u32() >> 24 == 0 ? 2 : 4);
    for (const Box& box : readBoxes(ByteReader(itemProperties))) {
      if (box.name == "ipma") findLinks(box.content, item);
    }
  }

  // In the order in which they apply.
  [[nodiscard]] std::vector<Box> properties() const {
    std::vector<Box> boxes;
    for (ByteReader reader(links); !reader.done();) {
      const std::size_t number = reader.number(linkBytes) & (linkBytes == 1 ? 0x7f : 0x7fff);
      if (number >= 1 && number <= allProperties.size()) boxes.push_back(allProperties[number - 1]);
    }
    return boxes;
  }

  void findLinks(ByteView table, std::uint32_t item) {
    ByteReader reader(table);
    const std::uint32_t versionAndFlags = reader.u32();
    const int bytes = (versionAndFlags & 1) == 0 ? 1 : 2;
    for (std::uint32_t left = reader.u32(); left > 0; --left) {
      const std::uint32_t owner = reader.number(versionAndFlags >> 24 == 0 ? 2 : 4);
      const ByteView numbers = reader.take(reader.u8() * bytes);
      if (owner != item) continue;
      linkTable = table;
      links = numbers;
      linkBytes = bytes;
    }
  }

  ByteView meta;
  std::vector<Box> inMeta;
  ByteView itemProperties;
  ByteView propertyList;
  std::vector<Box> allProperties;
  ByteView linkTable;
  // The numbers of the main picture's properties.
  ByteView links;
  int linkBytes = 1;
};

void checkBrands(ByteView file) {
  ByteReader reader(file);
  const std::string_view brands = asText(reader.take(reader.u32() - 4));
  const auto has = [&](std::string_view brand) { return brands.find(brand) != std::string_view::npos; };
  if (has("avif") || has("avis")) return;
  if (has("crx ")) throw unsupportedPicture("Camera raw");
  throw unsupportedPicture(has("hei") || has("hev") || has("mif1") ? "HEIC" : "MP4 or QuickTime video");
}

void readColour(ByteReader reader, Header& header) {
  if (reader.accept("prof") || reader.accept("rICC")) append(header.metadata.profile, reader.rest());
  if (!reader.accept("nclx")) return;
  constexpr std::uint8_t kUnspecified = 2;
  constexpr std::uint8_t kSrgbPrimaries = 1;
  constexpr std::uint8_t kSrgbCurve = 13;
  std::uint8_t primaries = reader.u16();
  std::uint8_t curve = reader.u16();
  // Lossless files store RGB itself, through the identity matrix.
  header.lossy = reader.u16() != 0;
  if (primaries == kUnspecified) primaries = kSrgbPrimaries;
  if (curve == kUnspecified) curve = kSrgbCurve;
  if (primaries != kSrgbPrimaries || curve != kSrgbCurve)
    header.metadata.colourChunks["cICP"] = {primaries, curve, 0, 1};
}

// The crop is given by its size, and its centre's offset from the picture's.
void readCrop(ByteReader reader, Header& header) {
  const auto fraction = [&] {
    const double numerator = static_cast<std::int32_t>(reader.u32());
    return numerator / std::max(reader.u32(), 1U);
  };
  const Size whole = header.size;
  const double width = std::round(fraction());
  const double height = std::round(fraction());
  const double left = std::floor((whole.width - width) / 2 + fraction());
  const double top = std::floor((whole.height - height) / 2 + fraction());
  if (width < 1 || height < 1 || left < 0 || top < 0 || left + width > whole.width ||
      top + height > whole.height)
    return;
  header.frame = Rect{-static_cast<int>(left), -static_cast<int>(top), whole.width, whole.height};
  header.setSize(width, height);
}

void readProperty(const Box& box, Header& header) {
  constexpr int kHighDepth = 0x40;
  ByteReader reader(box.content);
  if (box.name == "colr") readColour(reader, header);
  if (box.name == "clap" && !header.frame) readCrop(reader, header);
  if (box.name == "av1C" && (reader.skip(2).u8() & kHighDepth) != 0) header.depth = 16;
  if (box.name == "pixi" && reader.skip(kVersionBytes + 1).u8() > 8) header.depth = 16;
  if (box.name == "irot") {
    for (int turns = reader.u8() & 3; turns > 0; --turns) header.orientation.turnLeft();
  }
  if (box.name == "imir") {
    bool& mirrors = (reader.u8() & 1) == 0 ? header.orientation.mirrorsY : header.orientation.mirrorsX;
    mirrors = !mirrors;
  }
}

// Changes a copy of a file, at places that are given as views of the original.
class Editor {
 public:
  explicit Editor(ByteView file) : start_(file.data()), copy_(file.begin(), file.end()) {}

  void set(ByteView field, std::uint64_t value) {
    setNumber(copy_, field.data() - start_, value, field.size());
  }
  void add(ByteView field, std::size_t amount) {
    set(field, ByteReader(field).number(field.size()) + amount);
  }
  void growBox(ByteView content, std::size_t amount) { add({content.data() - 8, 4}, amount); }
  void overwriteAfter(ByteView place, ByteView bytes) { std::ranges::copy(bytes, after(place)); }
  // Everything after the place moves, so these come last, from back to front.
  void insertAfter(ByteView place, ByteView bytes) { copy_.insert(after(place), bytes.begin(), bytes.end()); }
  ByteBuffer take() { return std::move(copy_); }

 private:
  ByteBuffer::iterator after(ByteView place) {
    return copy_.begin() + (place.data() + place.size() - start_);
  }

  const std::uint8_t* start_;
  ByteBuffer copy_;
};

void moveItems(ByteView locations, std::size_t amount, Editor& editor) {
  ByteReader reader(locations);
  const int widths = reader.skip(kVersionBytes).u16();
  for (int items = reader.u16(); items > 0; --items) {
    reader.skip(4 + (widths >> 4 & 15));  // its number, its file and its base offset
    for (int extents = reader.u16(); extents > 0; --extents) {
      editor.add(reader.take(widths >> 12), amount);
      reader.skip(widths >> 8 & 15);
    }
  }
}

void addProfile(const Description& description, ByteView profile, Editor& editor) {
  ByteBuffer property;
  appendNumber(property, 12 + profile.size(), 4);
  append(property, "colrprof");
  append(property, profile);
  ByteBuffer link;
  appendNumber(link, description.allProperties.size() + 1, description.linkBytes);

  const std::size_t growth = property.size() + link.size();
  moveItems(findBox(description.inMeta, "iloc"), growth, editor);
  editor.growBox(description.meta, growth);
  editor.growBox(description.itemProperties, growth);
  editor.growBox(description.propertyList, property.size());
  editor.growBox(description.linkTable, link.size());
  editor.add({description.links.data() - 1, 1}, 1);
  editor.insertAfter(description.links, link);
  editor.insertAfter(description.propertyList, property);
}

// Also names the other formats that share AVIF's container, such as HEIC.
Header readAvif(ByteView file) {
  checkBrands(file);
  const std::vector<Box> properties = Description(file).properties();
  Header header{.lossy = true};
  ByteReader extent(findBox(properties, "ispe"));
  const std::uint32_t width = extent.skip(kVersionBytes).u32();
  header.setSize(width, extent.u32());
  for (const Box& property : properties) readProperty(property, header);
  // In AVIF a profile overrides the codes, but in PNG they would override it.
  if (!header.metadata.profile.empty()) header.metadata.colourChunks.clear();
  header.animated = std::ranges::count(readBoxes(ByteReader(file)), "moov", &Box::name) > 0;
  return header;
}

// A copy with its first two tables of properties joined. Early encoders wrote one each for colour and alpha,
// and libavif refuses that.
ByteBuffer plainAvif(ByteView file) {
  // A table's length, name, version and count.
  constexpr std::size_t kTableHeaderBytes = 16;
  const std::vector<Box> boxes = readBoxes(ByteReader(Description(file).itemProperties));
  Editor editor(file);
  if (boxes.size() < 3 || boxes[1].name != "ipma" || boxes[2].name != "ipma") return editor.take();
  ByteReader first(boxes[1].content);
  ByteReader second(boxes[2].content);
  if (first.u32() != second.u32()) return editor.take();
  editor.add(first.take(4), second.u32());
  editor.growBox(boxes[1].content, kTableHeaderBytes + second.rest().size());
  // The entries move up over their own header, which leaves harmless bytes at the table's end.
  editor.overwriteAfter(boxes[1].content, second.rest());
  return editor.take();
}

// For a file as libavif lays it out.
ByteBuffer attachToAvif(ByteView file, const Metadata& metadata) {
  const Description description(file);
  Editor editor(file);
  if (const auto chunk = metadata.colourChunks.find("cICP"); chunk != metadata.colourChunks.end()) {
    ByteReader codes(chunk->second);
    ByteReader fields(findBox(description.properties(), "colr"));
    editor.set(fields.skip(4).take(2), codes.u8());
    editor.set(fields.take(2), codes.u8());
  }
  if (!metadata.profile.empty()) addProfile(description, metadata.profile, editor);
  return editor.take();
}

bool isAvif(ByteView file) { return hasAt(file, 4, "ftyp"); }

std::unique_ptr<FrameSource> decodeAvif(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  return oneFrame(CodedFrame{plainAvif(file)});
}

bool hasColourCodes(const Metadata& metadata) { return metadata.colourChunks.contains("cICP"); }

}  // namespace

const Format kAvif{
    "avif", isAvif, readAvif, decodeAvif,
    Writing{.holdsColourChunks = hasColourCodes, .open = openRgbaWriter, .attach = attachToAvif}};

}  // namespace kakudai
