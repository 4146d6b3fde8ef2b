"""Inputs, outputs, settings and gates."""

import json
import os
from pathlib import Path

import pytest
from harness import BIN, cook, outputs, run, statuses, vgcook, vgcook_json, write, write_model, write_png


def test_a_folder_is_mirrored_and_one_bad_model_fails_alone() -> None:
    write_model("art/Große Statue.gltf")
    write_model("art/rocks/small.v2.gltf")
    write("art/broken.glb", "glTF")
    write("art/.git/hidden.glb", "")
    write("art/._resource fork.glb", "")
    Path("art/rocks/loop").symlink_to("..")
    assets = cook("art", "-o", "out", expect=1)
    assert {name: asset["status"] for name, asset in assets.items()} == {
        "Große Statue": "cooked",
        "small.v2": "cooked",
        "broken": "failed",
    }
    assert assets["broken"]["error"].startswith("art/broken.glb: ")
    assert assets["small.v2"]["source_triangles"] == 128
    assert set(outputs("out")) == {"Große Statue.vgeo", "rocks/small.v2.vgeo"}


def test_the_output_is_beside_the_model_or_the_named_file() -> None:
    write_model("art/a.gltf")
    vgcook("art/a.gltf")
    vgcook("art/a.gltf", "-o", "new/b.vgeo")
    assert Path("art/a.vgeo").read_bytes() == Path("new/b.vgeo").read_bytes()


def test_two_inputs_with_one_output_stop_all_work() -> None:
    for model in ("first.gltf", "a/rock.gltf", "b/rock.gltf"):
        write_model(model)
    error = vgcook_json("first.gltf", "a/rock.gltf", "b/rock.gltf", "-o", "out", expect=2)["error"]
    assert "a/rock.gltf and b/rock.gltf" in error
    assert not Path("out").exists()
    vgcook("a/rock.gltf", "b/rock.gltf", "./a/rock.gltf", "-o", "out", "--base", ".")
    assert set(outputs("out")) == {"a/rock.vgeo", "b/rock.vgeo"}


def test_a_list_saved_on_windows_gives_inputs() -> None:
    write_model("art/a b.gltf")
    write_model("art/c.gltf")
    write("list.txt", '\ufeff"art\\a b.gltf"\r\n\r\nart/c.gltf \r\n')
    assert statuses("@list.txt", "-o", "out") == {"a b": "cooked", "c": "cooked"}


def test_a_name_that_is_not_utf8_cooks_and_stays_unchanged() -> None:
    write(os.fsdecode(b"art/gr\xf6\xdfe.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert list(statuses("art", "-o", "out").values()) == ["cooked"]
    assert list(statuses("art", "-o", "out", "--prune").values()) == ["unchanged"]
    assert len(outputs("out")) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["a.gltf", "--foliage", "maybe"],
        ["a.gltf", "--merge=maybe"],
        ["a.gltf", "--precision", "nan"],
        ["a.gltf", "-j", "-1"],
        ["a.gltf", "--max-size", "big"],
        ["a.gltf", "--alpha-cutoff", "leaf=2"],
        ["a.gltf", "--cache-size", "1GB"],
        ["a.gltf", "-o", "a.gltf"],
        ["a.gltf", "-o", "b.glb"],
        ["--report", "a.gltf", "b.gltf"],
        ["a.gltf", "--depfile", "a.vgeo"],
        ["a.gltf", "--report", "vgcook.toml"],
        ["extract", "a.vgeo", "-o", "a.vgeo", "--error", "1"],
        [".", "-o", "one.vgeo"],
        ["a.vgeo"],
        ["--json", "info", "a.vgeo"],
        ["extract", "a.vgeo", "-o", "a.glb"],
        ["extract", "a.vgeo", "-o", "a.glb", "--error", "1", "--triangles", "5"],
        ["extract", "a.vgeo", "-o", "a.glb", "--eye", "1,2"],
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_with_2(arguments: list[str]) -> None:
    write_model("a.gltf")
    assert vgcook(*arguments, expect=2).stderr


def test_flags_override_the_config_and_both_reach_the_cooker() -> None:
    write_model("art/tile.gltf")
    write_model("art/wip/draft.gltf")
    write_png("art/mask.png", 255)
    write(
        "art/vgcook.toml",
        """lock-border = true
        precision = 0.001
        [[material]]
        match = "so*"
        opacity-image = "mask.png"
        [[rule]]
        match = "wip"
        skip = true""",
    )
    assert statuses("art", "-o", "out") == {"tile": "cooked"}
    info = vgcook_json("info", "out/tile.vgeo")
    assert (info["meshes"][0]["border_locked"], info["meshes"][0]["grid_step"]) == (True, 2**-10)
    assert (info["materials"][0]["alpha_mode"], info["images"][0]["embedded"]) == ("mask", True)

    materials = ["--alpha-mode", "soil=blend", "--double-sided", "*=on"]
    vgcook("art", "-o", "out", "--lock-border=off", "--precision", "0.0005", "--images", "reference", *materials)
    info = vgcook_json("info", "out/tile.vgeo")
    assert (info["meshes"][0]["border_locked"], info["meshes"][0]["grid_step"]) == (False, 2**-11)
    assert (info["materials"][0]["alpha_mode"], info["materials"][0]["double_sided"]) == ("blend", True)
    assert not info["images"][0]["embedded"]
    vgcook("art", "-o", "out", "--exclude-nodes", "gr*", expect=1)


def test_info_gives_the_node_tree_and_the_extras() -> None:
    model = write_model("a.gltf")
    document = json.loads(model.read_text())
    document["nodes"][0] |= {"children": [1], "translation": [5, 0, 0]}
    document["nodes"].append({"name": "spawn", "translation": [0, 2, 0], "extras": {"team": "rot", "sizes": [1, 2.5]}})
    document["materials"][0]["extras"] = {"sound": "mud"}
    write(model, json.dumps(document))
    vgcook(model)
    info = vgcook_json("info", "a.vgeo")
    ground, spawn = info["nodes"]
    assert (ground["parent"], ground["placements"], ground["extras"]) == (None, [0], None)
    assert (spawn["name"], spawn["parent"], spawn["placements"]) == ("spawn", 0, [])
    assert [row[3] for row in spawn["transform"]] == [5, 2, 0]
    assert spawn["extras"] == {"team": "rot", "sizes": [1, 2.5]}
    assert info["materials"][0]["extras"] == {"sound": "mud"}


def test_json_that_a_full_disk_loses_fails_the_run() -> None:
    write_model("a.gltf")
    for arguments in ("a.gltf", "info a.vgeo"):
        assert (
            "standard output" in run("sh", "-c", f'"$0" {arguments} --json >/dev/full', BIN / "vgcook", expect=1).stderr
        )


def test_a_misspelt_key_stops_the_batch() -> None:
    write_model("art/a.gltf")
    write("art/vgcook.toml", "folliage = false")
    assert 'vgcook.toml:1: unknown key "folliage"; did you mean "foliage"?' in vgcook("art", expect=1).stderr
    assert not outputs("art")


@pytest.mark.parametrize(
    ("flag", "field"),
    [("--max-triangles", "source_triangles"), ("--max-size", "file_bytes"), ("--max-gpu-size", "gpu_bytes")],
)
def test_a_budget_fails_with_the_figure_and_keeps_the_old_output(flag: str, field: str) -> None:
    write_model("a.gltf")
    figure = cook("a.gltf")["a"][field]
    old = outputs(".")
    assert statuses("a.gltf", flag, figure) == {"a": "unchanged"}
    assert f"{figure:,} " in cook("a.gltf", flag, figure - 1, expect=1)["a"]["error"]
    write_model("a.gltf", side=16)
    assert f"budget of {figure:,}" in vgcook("a.gltf", flag, figure, expect=1).stderr
    assert outputs(".") == old


def test_warnings_fail_an_asset_even_when_it_is_up_to_date_or_cached() -> None:
    write_model("a.gltf", texture="lost.png")
    assert "lost.png" in cook("a.gltf", "--cache", "cache", "--verify")["a"]["warnings"][0]
    assert "lost.png" in vgcook("a.gltf", "--warnings-as-errors", expect=1).stderr
    vgcook("a.gltf", "-o", "out", "--cache", "cache", "--warnings-as-errors", expect=1)
    assert not Path("out/a.vgeo").exists()


def test_a_switch_keeps_its_value_on_the_way_to_a_farm() -> None:
    write_model("a.gltf")
    for switches, locked in ((["--lock-border=off"], False), (["--lock-border=off", "--lock-border"], True)):
        vgcook("a.gltf", *vgcook_json("a.gltf", "--dry-run", *switches)["asset_arguments"])
        assert vgcook_json("info", "a.vgeo")["meshes"][0]["border_locked"] == locked


def test_a_precision_that_ruins_a_mesh_gets_a_warning() -> None:
    write_model("a.gltf")
    assert cook("a.gltf", "--precision", 0.125)["a"]["warnings"] == []
    assert "of its 128 triangles" in cook("a.gltf", "--precision", 0.5)["a"]["warnings"][0]


def test_an_image_with_no_file_of_its_own_stays_in_the_asset() -> None:
    run(BIN / "vgsamples", "art", "--sample", "rock", "--triangles", 200, "--texture-size", 4)
    vgcook("art", "--images", "reference")
    assert {image["embedded"] for image in vgcook_json("info", "art/rock.vgeo")["images"]} == {True}


def test_finding_no_model_fails_a_strict_build_before_it_prunes() -> None:
    write_model("art/a.gltf")
    vgcook("art", "-o", "out")
    Path("art/a.gltf").unlink()
    assert "no models" in vgcook("art", "-o", "out").stderr
    assert "no models" in vgcook_json("art", "-o", "out", "--prune", "--warnings-as-errors", expect=1)["error"]
    assert outputs("out")


def test_a_dry_run_writes_nothing() -> None:
    write_model("art/a.gltf")
    assert statuses("art", "-o", "out", "-n", "--cache", "c", "--depfile", "d", "--report", "r") == {"a": "stale"}
    assert os.listdir() == ["art"]


def test_logs_are_plain_off_a_terminal_and_quiet_prints_only_errors() -> None:
    write_model("art/a\x1b[2J.gltf", texture="lost.png")
    done = vgcook("art")
    assert done.stdout == ""
    assert "1 cooked, 0 unchanged, 0 failed" in done.stderr
    assert "\x1b" not in done.stderr
    assert vgcook("art", "--force", "--quiet").stderr == ""
    assert vgcook("none.glb", "--quiet", expect=1).stderr.startswith("error: none.glb: ")


def test_the_report_has_every_asset_whether_or_not_it_was_cooked_now() -> None:
    write_model("art/old.gltf", side=24)
    vgcook("art")
    write_model("art/<i>new.gltf", texture="lost.png")
    write("art/bad.glb", "")
    vgcook("art", "--report", "report.html", expect=1)
    _, new, bad, old = Path("report.html").read_text().split("<section")
    assert "&#60;i&#62;new.gltf" in new and "lost.png" in new
    assert "Error: art/bad.glb" in bad
    assert old.count("<img") >= 3 and "<svg" in old and "collapse" in old and "1,152 triangles" in old
