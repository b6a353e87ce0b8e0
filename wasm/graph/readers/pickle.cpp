#include "graph/readers/pickle.h"

#include <cstring>
#include <map>
#include <utility>

#include "graph/model_error.h"

namespace kakudai::checkpoint {
namespace {

// A training state of ESRGAN, with its optimiser, has about 60,000 objects.
constexpr std::size_t kMostObjects = 1'000'000;

BadModel damagedPickle() {
  return BadModel("it is damaged or cut short: its list of tensors cannot be read");
}

// Python's stack machine, for the instructions that protocols 2 to 5 write. The comments give their names
// in Python's `pickletools`.
class Unpickler {
 public:
  Unpickler(std::string_view& bytes, std::deque<Pickled>& objects) : bytes_(bytes), objects_(objects) {}

  const Pickled* run() {
    for (int code = number<std::uint8_t>(); code != '.'; code = number<std::uint8_t>()) {
      if (!makesValue(code) && !makesContainer(code) && !makesObject(code) && !keepsBooks(code))
        throw damagedPickle();
    }
    return pop();
  }

 private:
  using Kind = Pickled::Kind;
  using Items = std::vector<const Pickled*>;

  bool makesValue(int code) {
    switch (code) {
      case 'K':  // BININT1
        return push({Kind::Integer, number<std::uint8_t>()});
      case 'M':  // BININT2
        return push({Kind::Integer, number<std::uint16_t>()});
      case 'J':  // BININT
        return push({Kind::Integer, number<std::int32_t>()});
      case 0x8A:  // LONG1
        return push(longInteger(counted<std::uint8_t>()));
      case 0x8B:  // LONG4
        return push(longInteger(counted<std::uint32_t>()));
      case 'U':   // SHORT_BINSTRING
      case 'C':   // SHORT_BINBYTES
      case 0x8C:  // SHORT_BINUNICODE
        return push({.kind = Kind::Text, .text = counted<std::uint8_t>()});
      case 'T':  // BINSTRING
      case 'B':  // BINBYTES
      case 'X':  // BINUNICODE
        return push({.kind = Kind::Text, .text = counted<std::uint32_t>()});
      case 0x8D:  // BINUNICODE8
      case 0x8E:  // BINBYTES8
      case 0x96:  // BYTEARRAY8
        return push({.kind = Kind::Text, .text = counted<std::uint64_t>()});
      case 'G':  // BINFLOAT
        take(sizeof(double));
        return push({});
      case 'I':  // INT, which Python 2 writes for one beyond 32 bits
        line();
        return push({});
      case 'N':   // NONE
      case 0x88:  // NEWTRUE
      case 0x89:  // NEWFALSE
        return push({});
      default:
        return false;
    }
  }

  bool makesContainer(int code) {
    switch (code) {
      case ')':   // EMPTY_TUPLE
      case ']':   // EMPTY_LIST
      case 0x8F:  // EMPTY_SET
        return push({Kind::Sequence});
      case '}':  // EMPTY_DICT
        return push({Kind::Dictionary});
      case 0x85:  // TUPLE1
      case 0x86:  // TUPLE2
      case 0x87:  // TUPLE3
        return push({.kind = Kind::Sequence, .items = popLast(code - 0x84)});
      case 't':   // TUPLE
      case 0x91:  // FROZENSET
        return push({.kind = Kind::Sequence, .items = popToMark()});
      case 'a':  // APPEND
        return extend(Kind::Sequence, popLast(1));
      case 'e':   // APPENDS
      case 0x90:  // ADDITEMS
        return extend(Kind::Sequence, popToMark());
      case 's':  // SETITEM
        return extend(Kind::Dictionary, popLast(2));
      case 'u':  // SETITEMS
        return extend(Kind::Dictionary, popToMark());
      default:
        return false;
    }
  }

  bool makesObject(int code) {
    switch (code) {
      case 'c': {  // GLOBAL
        const std::string_view module = line();
        return push({.kind = Kind::Name, .text = line(), .module = module});
      }
      case 0x93: {  // STACK_GLOBAL
        const Items parts = popLast(2);
        return push({.kind = Kind::Name, .text = parts[1]->text, .module = parts[0]->text});
      }
      case 'R':  // REDUCE
        return push(call(popLast(2)));
      case 0x81:  // NEWOBJ
        popLast(2);
        return push({});
      case 0x92:  // NEWOBJ_EX
        popLast(3);
        return push({});
      case 'o':  // OBJ
        popToMark();
        return push({});
      case 'Q':  // BINPERSID
        return push({.kind = Kind::Persistent, .items = popLast(1)});
      default:
        return false;
    }
  }

  bool keepsBooks(int code) {
    switch (code) {
      case 0x80:  // PROTO
        take(1);
        return true;
      case 0x95:  // FRAME
        take(sizeof(std::uint64_t));
        return true;
      case '(':  // MARK
        marks_.push_back(stack_.size());
        return true;
      case 'b':  // BUILD, whose state no tensor or dictionary needs
      case '0':  // POP
        pop();
        return true;
      case '1':  // POP_MARK
        popToMark();
        return true;
      case 'q':  // BINPUT
        return remember(number<std::uint8_t>());
      case 'r':  // LONG_BINPUT
        return remember(number<std::uint32_t>());
      case 0x94:  // MEMOIZE
        return remember(memo_.size());
      case 'h':  // BINGET
        return recall(number<std::uint8_t>());
      case 'j':  // LONG_BINGET
        return recall(number<std::uint32_t>());
      default:
        return false;
    }
  }

  static Pickled longInteger(std::string_view digits) {
    if (digits.size() > sizeof(std::int64_t)) return {};
    std::int64_t value = !digits.empty() && static_cast<std::int8_t>(digits.back()) < 0 ? -1 : 0;
    std::memcpy(&value, digits.data(), digits.size());
    return {Kind::Integer, value};
  }

  // An OrderedDict starts empty, except from Python 2, which gives it a list of pairs.
  Pickled call(Items parts) {
    if (parts[0]->module != "collections" || parts[0]->text != "OrderedDict")
      return {.kind = Kind::Call, .items = std::move(parts)};
    Pickled dictionary{Kind::Dictionary};
    if (parts[1]->items.empty()) return dictionary;
    for (const Pickled* pair : parts[1]->at(0).items) {
      count();
      dictionary.items.insert(dictionary.items.end(), {&pair->at(0), &pair->at(1)});
    }
    return dictionary;
  }

  std::string_view take(std::uint64_t length) {
    if (length > bytes_.size()) throw damagedPickle();
    const std::string_view taken = bytes_.substr(0, length);
    bytes_.remove_prefix(length);
    return taken;
  }

  template <class Number>
  Number number() {
    Number value;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  template <class Length>
  std::string_view counted() {
    return take(number<Length>());
  }

  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }

  void count() {
    if (++count_ > kMostObjects) throw UnsupportedModel("it holds too many objects");
  }

  bool push(Pickled object) {
    count();
    stack_.push_back(&objects_.emplace_back(std::move(object)));
    return true;
  }

  Pickled* top() {
    if (stack_.empty()) throw damagedPickle();
    return stack_.back();
  }

  const Pickled* pop() { return popLast(1).front(); }

  Items popLast(std::size_t length) {
    if (length > stack_.size()) throw damagedPickle();
    Items items(stack_.end() - static_cast<std::ptrdiff_t>(length), stack_.end());
    stack_.resize(stack_.size() - length);
    return items;
  }

  Items popToMark() {
    if (marks_.empty() || marks_.back() > stack_.size()) throw damagedPickle();
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return popLast(stack_.size() - mark);
  }

  // What goes into any other kind of object is dropped.
  bool extend(Kind kind, const Items& items) {
    Pickled* const target = top();
    if (kind == Kind::Dictionary && items.size() % 2 != 0) throw damagedPickle();
    if (target->kind == kind) target->items.insert(target->items.end(), items.begin(), items.end());
    return true;
  }

  bool remember(std::size_t key) {
    count();
    memo_[key] = top();
    return true;
  }

  bool recall(std::size_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) throw damagedPickle();
    count();
    stack_.push_back(found->second);
    return true;
  }

  std::string_view& bytes_;
  std::deque<Pickled>& objects_;
  std::vector<Pickled*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::size_t, Pickled*> memo_;
  std::size_t count_ = 0;
};

}  // namespace

const Pickled& Pickled::as(Kind wanted) const {
  if (kind != wanted) throw damagedPickle();
  return *this;
}

const Pickled& Pickled::at(std::size_t index) const {
  if (index >= items.size()) throw damagedPickle();
  return *items[index];
}

Pickle::Pickle(std::string_view& bytes) : root_(Unpickler(bytes, objects_).run()) {}

}  // namespace kakudai::checkpoint
