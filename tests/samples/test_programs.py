"""vgsamples, and the engine of samples/embed."""

import json
import os
from pathlib import Path

from harness import BIN, run
from pictures import cook_sample, read_ppm


def test_vgsamples_writes_every_sample_and_each_cooks_without_a_warning(tmp_path: Path) -> None:
    run(BIN / "vgsamples", tmp_path / "models", "--triangles", 3000, "--texture-size", 16)
    assets = json.loads(run(BIN / "vgcook", tmp_path / "models", "-o", tmp_path / "cooked", "--json").stdout)["assets"]
    names = {"rock", "terrain", "tree", "palm", "grass", "garden", "house", "oak", "fir"}
    assert {Path(asset["input"]).stem for asset in assets} == names
    assert [asset["warnings"] for asset in assets] == [[]] * len(names)


def test_a_landscape_has_a_model_for_every_name_in_its_layout(tmp_path: Path) -> None:
    run(BIN / "vgsamples", tmp_path, "--landscape")
    rows = [line.split() for line in (tmp_path / "landscape.layout").read_text().splitlines()[1:]]
    assert {row[0] for row in rows} == {path.stem for path in tmp_path.glob("*.glb")}
    assert len(rows) > 100_000 and {len(row) for row in rows} == {6}


def test_vgsamples_writes_many_different_models_and_the_same_ones_again(tmp_path: Path) -> None:
    for folder in "ab":
        run(BIN / "vgsamples", tmp_path / folder, "--count", 12, "--sample", "rock", "--sample", "grass")
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()} for folder in "ab")
    assert len(set(first.values())) == 12
    assert first == second


def test_vgsamples_refuses_wrong_usage_and_names_a_folder_that_it_cannot_write(tmp_path: Path) -> None:
    run(BIN / "vgsamples", tmp_path, "--sample", "dragon", expect=2)
    (tmp_path / "taken").write_text("a file")
    assert "taken" in run(BIN / "vgsamples", tmp_path / "taken", "--sample", "grass", expect=1).stderr


def test_embed_draws_plants_on_a_shadowed_floor_with_no_validation_message(tmp_path: Path) -> None:
    validation = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true"}
    palm = cook_sample(tmp_path, "palm", 4000)
    done = run(
        BIN / "vgeo_embed", palm, tmp_path / "out.ppm", env=os.environ | validation | {"VK_LOADER_DEBUG": "layer"}
    )
    assert 'Insert instance layer "VK_LAYER_KHRONOS_validation"' in done.stderr
    assert done.stdout.count("\n") == 1, done.stdout

    pixels = read_ppm(tmp_path / "out.ppm").pixels
    floor = [blue for red, green, blue in pixels if blue > green > red]
    assert sum(green > max(red, blue) for red, green, blue in pixels) > 0.02 * len(pixels), "leaves"
    assert sum(blue > 170 for blue in floor) > 0.2 * len(pixels), "sunlit floor"
    assert sum(blue < 130 for blue in floor) > 0.01 * len(pixels), "shadows on the floor"
