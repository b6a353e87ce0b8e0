#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "image/bytes.h"

namespace kakudai {

// A property of a packet as an element, whether the packet has it as one or as an attribute. Or nothing.
std::string findXmpProperty(ByteView packet, const std::string& name);

// How a property holds its texts: the first alone, the first as the default language's, or all.
enum class XmpForm : std::uint8_t { Simple, Languages, Ordered, Unordered };

// A property as an element, from plain texts.
std::string makeXmpProperty(const std::string& name, XmpForm form, const std::vector<std::string>& texts);

// An rdf:Description with those of a packet's properties that are named. Attributes stay attributes, as some
// readers of gain maps know nothing else.
std::string copyXmpProperties(ByteView packet, const std::string& prefix, std::string_view address,
                              std::initializer_list<const char*> names);

// Adds rdf:Descriptions to a packet that this function has made, or to an empty one.
ByteBuffer withXmpDescriptions(ByteView packet, std::string_view descriptions);

}  // namespace kakudai
