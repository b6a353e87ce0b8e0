#pragma once

namespace kakudai {

// For values that are not negative.
constexpr int divideUp(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int roundUp(int value, int multiple) { return divideUp(value, multiple) * multiple; }

// For any value.
constexpr int modulo(int value, int divisor) { return (value % divisor + divisor) % divisor; }
constexpr int floorTo(int value, int multiple) { return value - modulo(value, multiple); }
constexpr int ceilTo(int value, int multiple) { return floorTo(value + multiple - 1, multiple); }

}  // namespace kakudai
