vgeo_add_program(vgsamples main.cpp)
target_link_libraries(vgsamples PRIVATE vgeo::samples vgeo::inspect CLI11::CLI11)
target_include_directories(vgsamples PRIVATE ${PROJECT_SOURCE_DIR}/tools)
# Parsing takes no time, and optimising its templates takes long.
target_compile_options(vgsamples PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
