"""Real builds: CMake with Ninja and Make, a plain depfile, and the CI script."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from harness import ROOT, VGCOOK, outputs, run, write, write_model, write_png

NO_MAKE = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


def let_the_clock_tick() -> None:
    time.sleep(0.02)


@pytest.mark.parametrize("generator", ["Ninja", pytest.param("Unix Makefiles", marks=NO_MAKE)])
def test_the_sample_build_cooks_just_what_changed(generator: str) -> None:
    shutil.copytree(ROOT / "samples/pipeline", "my game/samples/pipeline")
    shutil.copytree(ROOT / "tools/cmake", "my game/tools/cmake")
    art = Path("my game/samples/pipeline/art")
    write_model(art / "hills/Große Wiese.gltf", texture="my maps/soil #1.png")
    texture = write_png(art / "hills/my maps/soil #1.png", 1)
    run("cmake", "-S", art.parent, "-B", "my build", "-G", generator, f"-DVGEO_VGCOOK={VGCOOK}")

    def build() -> set[str]:
        let_the_clock_tick()
        log = run("cmake", "--build", "my build").stdout
        let_the_clock_tick()
        return {Path(path).stem for path in re.findall(r"Cooking (.+)", log)}

    assert build() == {"obelisk", "paving", "Große Wiese"}
    assert set(outputs("my build/cooked")) == {"old town/obelisk.vgeo", "tiles/paving.vgeo", "hills/Große Wiese.vgeo"}
    assert build() == set()
    write_png(texture, 2)
    assert build() == {"Große Wiese"}
    assert texture.read_bytes() in Path("my build/cooked/hills/Große Wiese.vgeo").read_bytes()
    os.utime(art / "old town/obelisk.mtl")
    assert build() == {"obelisk"}
    assert build() == set()

    texture.unlink()
    assert build() == {"Große Wiese"}
    write_png(texture, 3)
    assert build() == {"Große Wiese"}
    write_model(art / "[old]/ruin.gltf")
    assert build() == {"ruin"}
    write(art / "[old]/vgcook.toml", "lock-border = true")
    assert build() == {"ruin"}
    write(art / "tiles/vgcook.toml", "lock-border = false")
    assert build() == {"paving"}
    write(art / "tiles/vgcook.toml", "max-triangles = 1")
    for _ in range(2):
        failed = run("cmake", "--build", "my build", expect=1 if generator == "Ninja" else 2)
        assert "4 triangles are over the budget of 1" in failed.stdout + failed.stderr


@NO_MAKE
def test_a_makefile_settles_after_each_change() -> None:
    write_model("a.gltf", texture="$oil map.png")
    write("Makefile", f"a.vgeo:\n\t'{VGCOOK}' a.gltf --depfile a.d\n-include a.d\n")
    for change in (lambda: None, lambda: write_png("$oil map.png", 1), lambda: os.utime("$oil map.png")):
        let_the_clock_tick()
        change()
        run("make", "--question", expect=1)
        run("make")
        run("make", "--question")
    let_the_clock_tick()
    write("a.bin", "cut short")
    for _ in range(2):
        run("make", expect=2)


@NO_MAKE
@pytest.mark.parametrize("name", ["a;touch ran", "size=1", "a|b", "100%"])
def test_a_name_stays_a_name_in_a_depfile(name: str) -> None:
    texture = write_png(f"os=any/{name}.png", 1)
    write_model("os=any/a.gltf", texture=texture.name)
    config = write("os=any/vgcook.toml", "")
    write("os=any/Makefile", f"a.vgeo:\n\t'{VGCOOK}' a.gltf --depfile a.d\n-include a.d\n")
    for change in (lambda: None, lambda: write_png(texture, 2), lambda: write(config, "merge = true"), texture.unlink):
        let_the_clock_tick()
        change()
        run("make", "-C", "os=any", "--question", expect=1)
        assert "1 cooked" in run("make", "-C", "os=any").stderr
        run("make", "-C", "os=any", "--question")


def test_the_ci_job_restores_its_cache_and_gates() -> None:
    shutil.copytree(ROOT / "samples/pipeline/art", "my art")

    def job(output: str, expect: int = 0) -> list[bool]:
        environment = os.environ | {"VGCOOK": str(VGCOOK)}
        run(ROOT / "samples/pipeline/ci.sh", "my art", output, "cache.tar", expect=expect, env=environment)
        assert "<img" in Path(output, "report.html").read_text()
        return [asset["from_cache"] for asset in json.loads(Path(output, "cook.json").read_text())["assets"]]

    assert job("first") == [False, False]
    assert job("second") == [True, True]
    write_model("my art/warns.gltf", texture="lost.png")
    assert job("third", expect=1) == [True, True, False]
    assert outputs("third") == outputs("first")
