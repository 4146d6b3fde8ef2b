find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(PNG REQUIRED)
find_package(WebP REQUIRED)
find_package(zstd REQUIRED)

vgeo_add_library(pipeline
  cook.cpp
  cook_scene.cpp)
target_link_libraries(vgeo_pipeline PUBLIC vgeo_cooker_base PRIVATE vgeo::assemble vgeo::foliage vgeo::import vgeo::pack)

# Every library that has a say in the cooked bytes.
string(JOIN ", " versions "assimp ${assimp_VERSION}" "draco ${draco_VERSION}" "glm ${glm_VERSION}"
       "libjpeg-turbo ${libjpeg-turbo_VERSION}" "libpng ${PNG_VERSION_STRING}" "libwebp ${WebP_VERSION}"
       "meshoptimizer ${meshoptimizer_VERSION}" "OpenVDB ${VGEO_OPENVDB_VERSION}" "zstd ${zstd_VERSION}")
set_property(SOURCE cook.cpp PROPERTY COMPILE_DEFINITIONS "VGEO_LIBRARY_VERSIONS=\"${versions}\"")
