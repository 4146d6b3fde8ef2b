find_program(VGEO_GLSLC glslc REQUIRED)

# vgeo_embed_shaders(TARGET SHADERS file... [SUFFIX text] [DEFINES name...]) compiles GLSL at build time.
# The target can then include "shaders/FILE[SUFFIX].inc", a braced list of the SPIR-V words.
function(vgeo_embed_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUFFIX" "SHADERS;DEFINES")
  list(TRANSFORM arg_DEFINES PREPEND -D)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated}/shaders)
  foreach(shader IN LISTS arg_SHADERS)
    cmake_path(ABSOLUTE_PATH shader)
    cmake_path(GET shader FILENAME name)
    set(output ${generated}/shaders/${name}${arg_SUFFIX}.inc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${VGEO_GLSLC} --target-env=vulkan1.3 -O -Werror -mfmt=c ${arg_DEFINES} -I ${here}/include
              -I ${here}/../formats/include -MD -MF ${output}.d -o ${output} ${shader}
      DEPENDS ${shader}
      DEPFILE ${output}.d
      COMMENT "Compiling shader ${name}${arg_SUFFIX}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} PRIVATE ${generated})
endfunction()
