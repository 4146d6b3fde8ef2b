find_package(Boost CONFIG REQUIRED COMPONENTS url)
find_package(nlohmann_json REQUIRED)

vgeo_add_program(vgcook console.cpp cook_command.cpp inspect_commands.cpp json_output.cpp main.cpp)
target_link_libraries(vgcook PRIVATE vgeo::batch vgeo::import vgeo::inspect vgeo::pipeline Boost::url CLI11::CLI11
                                     nlohmann_json::nlohmann_json)
# Parsing and printing take no time at all, and optimising their templates takes most of a minute.
set_source_files_properties(main.cpp json_output.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
