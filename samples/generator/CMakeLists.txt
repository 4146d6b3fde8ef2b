vgeo_add_library(samples src/garden.cpp src/modelling.cpp src/plants.cpp src/random.cpp src/rock.cpp src/terrain.cpp
                 src/tree.cpp)
target_link_libraries(vgeo_samples PUBLIC vgeo_cooker_base PRIVATE vgeo::image)
