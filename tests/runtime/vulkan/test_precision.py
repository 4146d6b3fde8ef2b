"""No driver may round a shared vertex differently in two pipelines, or cracks would open."""

import re
from pathlib import Path

from harness import ROOT, run

SHADER = """#version 460
#include <vgeo/vertex.glsl>
layout(push_constant) uniform Push { uvec2 view; };
void main() {
  vec3 position = vgeoPosition(vgeoClusterOf(view, gl_VertexIndex), vgeoNumberOf(gl_VertexIndex));
  gl_Position = %s;
}
"""
ARITHMETIC = r"(%\w+) = Op(FAdd|FSub|FMul|FDiv|Dot|VectorTimes\w+|MatrixTimes\w+|ExtInst \S+ \S+ Fma)\b"


def contractible(expression: str, folder: Path) -> list[str]:
    """The floating-point operations that lack NoContraction, in the shader as an optimiser leaves it."""
    (folder / "test.vert").write_text(SHADER % expression)
    includes = [f"-I{ROOT / name / 'include'}" for name in ("shaders", "formats")]
    text = run("glslc", "--target-env=vulkan1.3", "-O", "-S", *includes, folder / "test.vert", "-o", "-").stdout
    exact = set(re.findall(r"OpDecorate (%\w+) NoContraction", text))
    assert len(exact) > 30
    return [kind for result, kind in re.findall(ARITHMETIC, text) if result not in exact]


def test_every_operation_from_a_page_to_clip_space_has_no_contraction(tmp_path: Path) -> None:
    assert contractible("vgeoClipPosition(view, position)", tmp_path) == []


def test_the_check_finds_a_fused_multiply_add(tmp_path: Path) -> None:
    assert len(contractible("vgeoClipPosition(view, fma(position, position.yzx, position.zxy))", tmp_path)) == 1
