find_package(glfw3 REQUIRED)
find_package(imgui REQUIRED)
find_package(nlohmann_json REQUIRED)

vgeo_add_program(vgview camera_control.cpp layout.cpp main.cpp models.cpp panel.cpp picture_pass.cpp screenshot.cpp
                 shortfalls.cpp swapchain.cpp window.cpp)
vgeo_embed_shaders(vgview SHADERS shaders/picture.frag shaders/picture.vert)
target_link_libraries(vgview PRIVATE vgeo::renderer CLI11::CLI11 glfw imgui::imgui nlohmann_json::nlohmann_json)
# Linking vgeo::inspect for this one file would bring the cooker's libraries along.
target_sources(vgview PRIVATE ${PROJECT_SOURCE_DIR}/cooker/inspect/text.cpp)
# Parsing and printing take no time, and optimising their templates takes long.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
