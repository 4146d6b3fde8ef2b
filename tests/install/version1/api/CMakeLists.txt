# A user's project. test_archive.py builds it outside the tree, against the installed package alone.
cmake_minimum_required(VERSION 3.28)
project(vgeo_api LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(vgeo 1.0 REQUIRED COMPONENTS cut runtime cooker)
  vgeo_cook(cooked ALL BASE_DIR ${MODELS} MODELS ${MODELS}/palm.glb)
endif()

set(embed ${CMAKE_CURRENT_SOURCE_DIR}/../embed)
add_executable(vgeo_api main.cpp ${embed}/host.cpp)
target_include_directories(vgeo_api PRIVATE ${embed})
target_link_libraries(vgeo_api PRIVATE vgeo::cooker vgeo::cut vgeo::runtime)
