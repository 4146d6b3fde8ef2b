find_package(nlohmann_json REQUIRED)
find_package(utf8proc REQUIRED)

vgeo_add_library(scene arrays.cpp overrides.cpp placed_meshes.cpp text.cpp)
target_link_libraries(vgeo_scene PUBLIC vgeo_cooker_base PRIVATE nlohmann_json::nlohmann_json utf8proc::utf8proc)
