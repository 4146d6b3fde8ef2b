vgeo_add_library(cut src/asset_cut.cpp src/cut.cpp src/cut_checks.cpp src/cut_mesh.cpp)
target_link_libraries(vgeo_cut PUBLIC vgeo::formats)
