# An engine that fetches vgeo's source. test_fetch_content.py builds it.
cmake_minimum_required(VERSION 3.28)
project(engine LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(vgeo GIT_REPOSITORY ${VGEO_URL} GIT_TAG main)
FetchContent_MakeAvailable(vgeo)

# Many games build without exceptions or type information.
foreach(library formats cut streaming runtime)
  target_compile_options(vgeo_${library} PRIVATE -fno-exceptions -fno-rtti)
endforeach()

add_subdirectory(${vgeo_SOURCE_DIR}/samples/embed embed)
