"""The programs in version1/ stand for users' code, and test_archive.py builds them against each new version.

If one stops building, mend the library: a change to the program would hide that a promise was broken.
"""

import hashlib
from pathlib import Path

FOLDER = Path(__file__).parent / "version1"

# The start of each file's SHA-256. All are as released, but for one path in api/CMakeLists.txt.
RELEASED = {
    "api/CMakeLists.txt": "847d9ab234d9f773",
    "api/main.cpp": "accf2f8787649d00",
    "embed/CMakeLists.txt": "59f160d2b8faacf7",
    "embed/host.cpp": "51460113607cf702",
    "embed/host.h": "7583d6a14692e74e",
    "embed/main.cpp": "f78cc58598e6061d",
    "embed/shaders/clusters.vert": "329e041c690b212b",
    "embed/shaders/floor.vert": "a630367517bca7d1",
    "embed/shaders/pass.glsl": "718d57b0b28689f9",
    "embed/shaders/shadow.frag": "31d0b1c7bb52e0e5",
    "embed/shaders/surface.frag": "e64ff5d05d5f9ddf",
}


def test_the_programs_are_as_version_1_0_had_them() -> None:
    files = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()}
    assert {name: hashlib.sha256(data).hexdigest()[:16] for name, data in files.items()} == RELEASED
