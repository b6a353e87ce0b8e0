#include "bindings/pool.h"

#include "bindings/glue.h"

namespace kakudai::bindings {

namespace {

Pool* onlyPool = nullptr;

EMSCRIPTEN_DECLARE_VAL_TYPE(Trace);

Trace takeTrace() {
  const Trace batches(val::array());
  for (const TracedBatch& batch : pool().takeTrace()) batches.call<void>("push", copyOut(batch));
  return batches;
}

}  // namespace

Pool& pool() { return *onlyPool; }
Workers& workers() { return pool(); }

EMSCRIPTEN_BINDINGS(pool) {
  emscripten::register_type<Trace>("Float32Array[]");
  emscripten::function("startPool(threads)", +[](int threads) { onlyPool = new Pool(threads); });
  emscripten::function("startTrace", +[] { pool().startTrace(); });
  emscripten::function("takeTrace", &takeTrace);
}

}  // namespace kakudai::bindings
