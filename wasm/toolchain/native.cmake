# Native builds, which exist for the sanitizers.
add_compile_options(-O1 -g1 -fno-omit-frame-pointer -pthread)
add_compile_options(-Wno-cpp) # doctest includes <ciso646>, which new standard libraries warn about.
add_compile_options(-fexceptions) # They pass through libjpeg.
add_link_options(-pthread)

function(add_sanitized_variant variant sanitizers)
  add_library(${variant} INTERFACE)
  target_compile_options(${variant} INTERFACE -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${variant} INTERFACE -fsanitize=${sanitizers})
  foreach(layer IN LISTS LAYERS)
    add_layer(${layer} ${variant} STATIC)
  endforeach()
endfunction()

add_sanitized_variant(asan address,undefined)
add_sanitized_variant(tsan thread)
add_sanitized_variant(fuzz fuzzer-no-link,address,undefined)
