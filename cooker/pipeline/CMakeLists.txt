find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(zstd REQUIRED)

vgeo_add_library(pipeline
  cook_file.cpp
  cook_scene.cpp)
target_link_libraries(vgeo_pipeline PUBLIC vgeo_cooker_base PRIVATE vgeo::import vgeo::pack)
set_property(SOURCE cook_file.cpp PROPERTY COMPILE_DEFINITIONS
  "VGEO_LIBRARY_VERSIONS=\"assimp ${assimp_VERSION}, draco ${draco_VERSION}, meshoptimizer ${meshoptimizer_VERSION}, zstd ${zstd_VERSION}\"")
