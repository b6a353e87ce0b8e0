# The C++ core. `npm run build` and `npm test` configure it; wasm/toolchain/cmake.mjs has the commands.
cmake_minimum_required(VERSION 3.20)
project(kakudai C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(KAKUDAI_SOURCES "" CACHE PATH "The folder of third-party sources that wasm/toolchain/sources.mjs fills")
include_directories(wasm)
include_directories(SYSTEM ${KAKUDAI_SOURCES}/stb ${KAKUDAI_SOURCES}/zlib ${KAKUDAI_SOURCES}/protozero/include
                    ${KAKUDAI_SOURCES}/libjpeg-turbo ${KAKUDAI_SOURCES}/doctest
                    ${KAKUDAI_SOURCES}/minizip/contrib ${KAKUDAI_SOURCES}/nlohmann-json/single_include)

# Multiply-adds are fused only where a kernel asks for it, so that results do not depend on the optimiser.
add_compile_options(-ffp-contract=off "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

# stb_image keeps palettes on the stack, and a file may index past the entries that it gave.
set_source_files_properties(wasm/codecs/stb.cpp PROPERTIES COMPILE_OPTIONS -ftrivial-auto-var-init=zero)

# A variant is an interface library that holds flags. It takes the layers that it does not compile from its BASE.
set(LAYERS zlib minizip jpeg image codecs graph schedule kernels engine gpu upscale)
set(codecs_USES image zlib jpeg)
set(minizip_USES zlib)
set(graph_USES minizip)
set(schedule_USES graph)
set(engine_USES schedule kernels)
set(gpu_USES schedule)
set(upscale_USES image)

# Standard headers take most of a file's time, so a layer is compiled as one file. The private names in it must
# differ. The kernels stay apart, as their speed depends on what the compiler sees together.
function(add_layer layer variant type)
  if(layer STREQUAL zlib)
    file(GLOB sources ${KAKUDAI_SOURCES}/zlib/*.c)
  elseif(layer STREQUAL minizip)
    file(GLOB sources ${KAKUDAI_SOURCES}/minizip/contrib/minizip/*.c)
  elseif(layer STREQUAL jpeg)
    file(GLOB sources ${KAKUDAI_SOURCES}/libjpeg-turbo/*.c)
    # Programs, parts that other files include, and what is not configured.
    list(FILTER sources EXCLUDE REGEX "/(jpegtran|jcstest|jstdhuff|j(c|d)colext|jd(col|mrg)565|jdmrgext|jcarith|jdata...-tj)\\.c$")
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS wasm/${layer}/*.cpp)
    list(FILTER sources EXCLUDE REGEX /wasm/${layer}/.*on_demand/)
  endif()
  add_library(${layer}-${variant} ${type} EXCLUDE_FROM_ALL ${sources})
  # Not linked to its variant, whose link flags would then reach the variants that share this layer.
  target_compile_options(${layer}-${variant} PRIVATE ${${layer}_OPTIMISATION}
                         $<TARGET_PROPERTY:${variant},INTERFACE_COMPILE_OPTIONS>)
  if(NOT layer MATCHES "zlib|minizip|jpeg|kernels")
    set_target_properties(${layer}-${variant} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# Links `layers`, and the layers that they use, into `target`.
function(link_layers target variant)
  foreach(layer IN LISTS ARGN)
    if(TARGET ${layer}-${variant})
      target_link_libraries(${target} PRIVATE ${layer}-${variant})
    else()
      target_link_libraries(${target} PRIVATE ${layer}-${${variant}_BASE})
    endif()
    link_layers(${target} ${variant} ${${layer}_USES})
  endforeach()
endfunction()

if(EMSCRIPTEN)
  include(wasm/toolchain/emscripten.cmake)
else()
  include(wasm/toolchain/native.cmake)
endif()
include(tests/cpp/tests.cmake)
