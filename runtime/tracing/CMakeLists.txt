vgeo_add_library(tracing src/chunk_builder.cpp src/level_store.cpp src/structures.cpp src/top_level.cpp
                         src/traced_scene.cpp src/whole_levels.cpp)
target_include_directories(vgeo_tracing PRIVATE ${PROJECT_SOURCE_DIR}/runtime/vulkan/src)
target_link_libraries(vgeo_tracing PUBLIC vgeo::runtime)

set(passes count_extras.comp decode.comp write_extras.comp write_instances.comp)
list(TRANSFORM passes PREPEND ${PROJECT_SOURCE_DIR}/shaders/tracing/)
vgeo_embed_shaders(vgeo_tracing SHADERS ${passes})
