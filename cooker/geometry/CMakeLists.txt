vgeo_add_library(geometry
  bisect.cpp
  clusterise.cpp
  collapse.cpp
  mend.cpp
  merge.cpp
  normals.cpp
  parallel.cpp
  patch.cpp
  pieces.cpp
  seams.cpp
  snap.cpp
  sphere.cpp
  triangle_index.cpp
  weld.cpp)
target_link_libraries(vgeo_geometry PUBLIC vgeo_cooker_base PRIVATE meshoptimizer::meshoptimizer TBB::tbb)
vgeo_optimise_harder(vgeo_geometry)
