find_package(draco REQUIRED)
find_package(glm REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(WebP REQUIRED)
find_package(zstd REQUIRED)

vgeo_add_library(gltf_file gltf_file.cpp)
target_compile_options(vgeo_gltf_file PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
target_include_directories(vgeo_gltf_file PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vgeo_gltf_file PUBLIC nlohmann_json::nlohmann_json PRIVATE vgeo::image draco::draco
                                                                                 meshoptimizer::meshoptimizer)

vgeo_add_test(import
  SOURCES bad_input_test.cpp fbx_test.cpp gltf_test.cpp image_test.cpp maps_test.cpp obj_test.cpp polygon_test.cpp
          scan_test.cpp settings_test.cpp
  LIBRARIES vgeo::import vgeo::image vgeo::gltf_file vgeo::test_support libjpeg-turbo::turbojpeg PNG::PNG WebP::webp
            zstd::libzstd)

vgeo_add_test(shapes SOURCES shapes_test.cpp LIBRARIES vgeo::cut vgeo::image vgeo::test_support
              RELEASE_ONLY *ManySmallHardEdgedBoxes*)
