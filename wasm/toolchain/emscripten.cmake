# The three WebAssembly builds. One binary cannot fall back from threads to none, nor from relaxed to plain SIMD.
option(KAKUDAI_QUICK "Link without wasm-opt, which takes most of an incremental build's time" OFF)

add_compile_options(-msimd128 -fwasm-exceptions)
add_link_options(
  -fwasm-exceptions
  -sALLOW_MEMORY_GROWTH
  -sMAXIMUM_MEMORY=4GB
  -sSTACK_SIZE=1MB # The default of 64 KB overflows silently. Threads get the same size.
  -Wno-pthreads-mem-growth # It slows only JavaScript's reads of the heap, which are few.
  -Wno-version-check # conda-forge has no binaryen of the very version that Emscripten expects.
)

add_library(single INTERFACE)
add_library(simd INTERFACE)
target_compile_options(simd INTERFACE -pthread)
target_link_options(simd INTERFACE -pthread)
add_library(relaxed INTERFACE)
target_link_libraries(relaxed INTERFACE simd)
target_compile_options(relaxed INTERFACE -mrelaxed-simd)

set(zlib_OPTIMISATION -O3)
set(minizip_OPTIMISATION -Os)
set(jpeg_OPTIMISATION -Os)
set(image_OPTIMISATION -O3)
set(codecs_OPTIMISATION -Oz)
set(graph_OPTIMISATION -Oz)
set(schedule_OPTIMISATION -Oz)
set(kernels_OPTIMISATION -O3)
set(engine_OPTIMISATION -O2)
set(gpu_OPTIMISATION -Oz)
set(upscale_OPTIMISATION -Os)
set(bindings_OPTIMISATION -Oz)

# Most of the code in these two layers reads headers or plans tiles. These files loop over every pixel.
file(GLOB pixel_loops CONFIGURE_DEPENDS wasm/codecs/writers/*.cpp wasm/codecs/stb.cpp wasm/upscale/band.cpp
     wasm/upscale/changes.cpp wasm/upscale/compose.cpp wasm/upscale/finite.cpp wasm/upscale/held_frame.cpp
     wasm/upscale/planes.cpp)
set_property(SOURCE ${pixel_loops} APPEND PROPERTY COMPILE_OPTIONS -O3)
# In the other layers it is the other way round, and these files run too seldom to repay their size.
set_property(SOURCE wasm/engine/plan.cpp wasm/engine/profiler.cpp wasm/engine/packed_network.cpp wasm/image/orientation.cpp
             wasm/image/conversions.cpp wasm/image/colour/colour_step.cpp APPEND PROPERTY COMPILE_OPTIONS -Os)

foreach(layer IN LISTS LAYERS)
  add_layer(${layer} simd STATIC)
endforeach()
add_layer(bindings simd OBJECT)

# Only the kernels and the engine's layers use relaxed SIMD, and only the engine and the bindings have atomic
# instructions. A test checks that no others get into the build for one thread.
set(relaxed_BASE simd)
add_layer(kernels relaxed STATIC)
add_layer(engine relaxed STATIC)
set(single_BASE simd)
add_layer(engine single STATIC)
add_layer(bindings single OBJECT)

foreach(variant relaxed simd single)
  add_executable(core-${variant})
  target_link_libraries(core-${variant} PRIVATE ${variant} embind)
  link_layers(core-${variant} ${variant} bindings codecs engine gpu upscale)
  # The first link builds the system libraries, and Ninja would keep that to itself until the end.
  set_target_properties(core-${variant} PROPERTIES JOB_POOL_LINK console)
  target_link_options(
    core-${variant} PRIVATE
    $<IF:$<BOOL:${KAKUDAI_QUICK}>,-O1,-O3>
    --no-entry
    -sEXPORT_ES6
    -sEXPORT_NAME=createCore
    -sENVIRONMENT=web,worker,node
    -sFILESYSTEM=0
    -sDYNAMIC_EXECUTION=0 # Runs under a content security policy without 'unsafe-eval'.
    -sIMPORTED_MEMORY # The loader supplies it, and retries with a smaller maximum where 4 GB is refused (iOS).
    -sINITIAL_MEMORY=16MB
    -sMEMORY_GROWTH_LINEAR_STEP=8MB # By default the heap grows by a fifth more than it needs.
    -sEXPORT_EXCEPTION_HANDLING_HELPERS # Turns a C++ exception into its message.
    # An exception that leaves WebAssembly does not unwind the stack pointer, so the caller restores it.
    -sEXPORTED_RUNTIME_METHODS=stackSave,stackRestore,HEAPU8
    -sINCOMING_MODULE_JS_API=wasmMemory,instantiateWasm,wasmBinary,locateFile,mainScriptUrlOrBlob,onAbort,print,printErr
  )
  if(NOT variant STREQUAL single)
    target_link_options(
      core-${variant} PRIVATE
      -sPTHREAD_POOL_SIZE=Module.poolSize # Workers start asynchronously, so all must exist before C++ blocks on one.
      -sPTHREAD_POOL_SIZE_STRICT=2 # A thread beyond the pool is an error instead of a hang.
    )
  endif()
endforeach()

# Linked only for core.d.ts, the bindings' types. The cores export parts of the runtime, which would take
# Emscripten's own TypeScript compiler.
add_executable(core-types)
target_link_libraries(core-types PRIVATE simd embind)
link_layers(core-types simd bindings codecs engine gpu upscale)
target_link_options(core-types PRIVATE -O1 --no-entry -sASSERTIONS=0 -sMODULARIZE --emit-tsd=core.d.ts)

if(CODEC_LIBRARIES)
  include(${CMAKE_CURRENT_LIST_DIR}/codecs.cmake)
endif()
