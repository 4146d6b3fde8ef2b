# This folder also builds alone, against an installed vgeo: cmake -S samples/embed -B embed -DCMAKE_PREFIX_PATH=...
cmake_minimum_required(VERSION 3.28)
project(vgeo_embed LANGUAGES CXX)

if(NOT TARGET vgeo::runtime)
  find_package(vgeo 1.0 REQUIRED COMPONENTS runtime)
endif()
find_package(Vulkan 1.3 REQUIRED COMPONENTS glslc)

add_executable(vgeo_embed host.cpp main.cpp)
target_link_libraries(vgeo_embed PRIVATE vgeo::runtime)
target_include_directories(vgeo_embed PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Each shader becomes a braced list of SPIR-V words. VGEO_SHADER_INCLUDE_DIRS finds <vgeo/vertex.glsl>.
list(TRANSFORM VGEO_SHADER_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE include_flags)
foreach(shader clusters.vert floor.vert shadow.frag surface.frag)
  set(words ${CMAKE_CURRENT_BINARY_DIR}/${shader}.inc)
  add_custom_command(
    OUTPUT ${words}
    COMMAND Vulkan::glslc --target-env=vulkan1.3 -O -mfmt=c ${include_flags} -MD -MF ${words}.d -o ${words}
            ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
    DEPENDS shaders/${shader}
    DEPFILE ${words}.d
    VERBATIM)
  target_sources(vgeo_embed PRIVATE ${words})
endforeach()
