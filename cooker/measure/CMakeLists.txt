vgeo_add_library(measure
  curve.cpp
  deviation.cpp
  group_error.cpp
  largest_distances.cpp
  material_sampler.cpp
  raster.cpp
  samples.cpp
  scanner.cpp
  thin_pieces.cpp
  visibility.cpp)
target_link_libraries(vgeo_measure PUBLIC vgeo::geometry PRIVATE vgeo::image)
vgeo_optimise_harder(vgeo_measure)
