find_package(assimp REQUIRED)
find_package(draco REQUIRED)

vgeo_add_library(
  import
  assimp/convert_material.cpp
  assimp/copy_mesh.cpp
  assimp/fbx_extras.cpp
  assimp/fbx_instances.cpp
  assimp/fbx_outline.cpp
  assimp/load.cpp
  assimp/preflight.cpp
  assimp/read_plain_gltf.cpp
  assimp/read_scene.cpp
  gltf/accessor.cpp
  gltf/compression.cpp
  gltf/document.cpp
  gltf/field.cpp
  gltf/large_meshes.cpp
  gltf/material_reader.cpp
  gltf/nodes.cpp
  gltf/normalise.cpp
  image_set.cpp
  import.cpp
  import_log.cpp
  material_maps.cpp
  materials.cpp
  model_files.cpp
  node_selection.cpp
  packed_uvs.cpp
  spellings.cpp)
target_link_libraries(vgeo_import PUBLIC vgeo::scene
                      PRIVATE vgeo::image assimp::assimp Boost::url draco::draco meshoptimizer::meshoptimizer
                              nlohmann_json::nlohmann_json)
