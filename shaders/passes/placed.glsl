// A mesh in the world, as selection sees it: a slot, or one part of a slot's assembly. Parts have no record of their
// own in an instance, so each pass works them out again from their run.
#include "pass.glsl"

struct Placed {
  uint key;  // What the queues hold of it: the slot, or kPartKey | its run's place * VGEO_RUN_PARTS + its own in the
             // run.
  uint slot;
  VgeoRows rows;
  float stretch;
  float paddingMetres;  // The instance's own.
  bool mirrored;
  uvec2 mesh;
  uvec2 part;  // 0 for a slot.
  // The step and the error at which the assembly takes over from a part.
  uint endStep;
  float parentErrorPx;
};

const uint kPartKey = 0x80000000u;

#define meshOf(placed) Mesh(placed.mesh).m
#define instanceOf(placed) Instances(view.instances).at[placed.slot]

bool isPart(Placed placed) { return placed.part != uvec2(0u); }
bool isAssembly(Placed placed) { return meshOf(placed).parts != uvec2(0u); }

// The transpose of the matrix with these rows, times that matrix.
mat3 gram(mat3 rows) {
  precise mat3 product;
  for (int i = 0; i < 3; ++i) product[i] = rows[0] * rows[0][i] + rows[1] * rows[1][i] + rows[2] * rows[2][i];
  return product;
}

float largestRowSum(mat3 rows) {
  precise vec3 sums = abs(rows[0]) + abs(rows[1]) + abs(rows[2]);  // Of the columns, but the matrix is symmetric.
  return max(sums.x, max(sums.y, sums.z));
}

// As stretchBound in runtime/cut. The largest element is divided out first, so that the powers stay floats.
float stretchBound(VgeoRows rows) {
  vec3 sizes = max(abs(rows.x.xyz), max(abs(rows.y.xyz), abs(rows.z.xyz)));
  float largest = max(sizes.x, max(sizes.y, sizes.z));
  if (!(largest > 1e-30)) return 0.0;
  precise mat3 power = gram(mat3(rows.x.xyz, rows.y.xyz, rows.z.xyz) * (1.0 / largest));
  precise float bound = largest * sqrt(sqrt(sqrt(sqrt(largestRowSum(gram(gram(gram(power))))))));
  return bound;
}

Placed loadSlot(uint slot) {
  Instances instances = Instances(view.instances);
  return Placed(slot, slot, vgeoLoadTransform(viewAddress, slot * VGEO_INSTANCE_WORDS),
                instances.at[slot].transform.stretch, instances.at[slot].paddingMetres,
                (instances.at[slot].bits & VGEO_INSTANCE_MIRRORED) != 0u, instances.at[slot].mesh, uvec2(0u),
                VGEO_BLEND_STEPS, kRootError);
}

// Turns a slot with an assembly into one of its parts.
void enterPart(inout Placed placed, uvec2 part) {
  placed.rows = vgeoPlacePart(placed.rows, part);
  placed.stretch = stretchBound(placed.rows);
  placed.mirrored = placed.mirrored != (Part(part).p.mirrored != 0u);
  placed.mesh = Part(part).p.mesh;
  placed.part = part;
}

Placed loadPlaced(uint key) {
  if ((key & kPartKey) == 0u) return loadSlot(key);
  VgeoRun run = Runs(view.runs).at[(key & ~kPartKey) / VGEO_RUN_PARTS];
  Placed placed = loadSlot(run.instance);
  uint part = (run.parts >> 8) + key % VGEO_RUN_PARTS;
  enterPart(placed, offsetAddress(meshOf(placed).parts, part * VGEO_PART_WORDS * 4u));
  placed.key = key;
  placed.endStep = run.endStep;
  placed.parentErrorPx = run.parentErrorPx;
  return placed;
}
