# A build that cooks its art. See docs/pipelines.md.
cmake_minimum_required(VERSION 3.28)
project(vgeo_pipeline_sample LANGUAGES CXX)

# vgeo_cook() comes with the installed package. A checkout has it too, with -DVGEO_VGCOOK=path/to/vgcook.
if(VGEO_VGCOOK)
  include(${CMAKE_CURRENT_SOURCE_DIR}/../../tools/cmake/VgeoCook.cmake)
else()
  find_package(vgeo REQUIRED)
endif()

file(GLOB_RECURSE models CONFIGURE_DEPENDS art/*.glb art/*.gltf art/*.fbx art/*.obj)
vgeo_cook(art ALL
  MODELS ${models}
  BASE_DIR art
  OUTPUT_DIR cooked
  OPTIONS --verify)

install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cooked DESTINATION share/game PATTERN .vgcook EXCLUDE)
