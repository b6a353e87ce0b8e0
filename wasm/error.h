#pragma once

#include <stdexcept>
#include <string>

namespace kakudai {

// A failure that a user can act on, with one of the codes and perhaps one of the reasons of
// web/lib/api/errors.ts. Only the text of `what()` crosses into JavaScript, so that is "code: message", or
// "code/reason: message".
class Error : public std::runtime_error {
 public:
  Error(const std::string& code, const std::string& message) : std::runtime_error(code + ": " + message) {}
  Error(const std::string& code, const std::string& reason, const std::string& message)
      : Error(code + "/" + reason, message) {}
};

}  // namespace kakudai
