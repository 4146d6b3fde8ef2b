// A host's wind. It blows a vertex along X by its weight in the second colour set, times the user word in metres.
#include <vgeo/cluster.glsl>

vec3 sway(VgeoCluster cluster, uint number, vec3 position) {
  return position + vec3(vgeoColour(cluster, number, 1u).r * float(cluster.user), 0.0, 0.0);
}
#define VGEO_MOVE_VERTEX(cluster, number, position) sway(cluster, number, position)
