vgeo_add_program(vgsamples main.cpp)
target_link_libraries(vgsamples PRIVATE vgeo::samples vgeo::inspect CLI11::CLI11)
target_compile_definitions(vgsamples PRIVATE VGEO_VERSION="${PROJECT_VERSION}")
# Parsing takes no time, and optimising its templates takes long.
target_compile_options(vgsamples PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
