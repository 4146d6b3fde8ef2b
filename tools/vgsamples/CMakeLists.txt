vgeo_add_program(vgsamples main.cpp)
target_link_libraries(vgsamples PRIVATE vgeo::samples vgeo::inspect CLI11::CLI11)
