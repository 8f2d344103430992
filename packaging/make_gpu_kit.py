"""make_gpu_kit.py BUILD FOLDER: writes a folder that checks the harness on a GPU host.

That host needs only NVIDIA's driver and a Python with PyTorch, JAX, onnx, onnxruntime and pytest.
"""

import json
import lzma
import shutil
import sys
from pathlib import Path

import portable

ROOT = Path(__file__).resolve().parents[1]
MOST_BYTES = 50 << 20
LAYER = "libVkLayer_khronos_validation.so"

# These keep their places, so that the tests find each other as they do in a checkout.
SOURCES = """
    docs/onnx.md plugins/torch-train/examples/classifier.py
    suites/suite.schema.json tests/end_to_end/conftest.py tests/end_to_end/driver.py
    tests/end_to_end/onnx_models.py tests/end_to_end/repositories.py
    tests/end_to_end/plugins/test_onnx.py
    tests/end_to_end/plugins/test_onnx_kernels.py tests/end_to_end/plugins/test_onnx_standard.py
    tests/end_to_end/plugins/test_onnx_rewrites.py tests/end_to_end/plugins/test_onnx_tuning.py
"""
BUILT_FOR_TESTS = "tests/plugins/onnx-gpu/libfaulty_vulkan.so tests/libnvtx_recorder.so"


def copy_files(names: str, source: Path, target: Path) -> None:
    for name in names.split():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, target / name)


def add_vulkan(environment: Path, folder: Path) -> list[Path]:
    """A loader and the validation layer. Returns the originals."""
    loader, layer = ((environment / "lib" / name).resolve() for name in ("libvulkan.so.1", LAYER))
    (folder / "loader").mkdir(parents=True)
    shutil.copy(loader, folder / "loader/libvulkan.so.1")
    (folder / f"{LAYER}.xz").write_bytes(lzma.compress(layer.read_bytes(), preset=1))
    manifests = environment / "share/vulkan/explicit_layer.d"
    manifest = json.loads((manifests / "VkLayer_khronos_validation.json").read_text())
    manifest["layer"]["library_path"] = f"./{LAYER}"
    (folder / "validation.json").write_text(json.dumps(manifest))
    return [loader, layer]


def pack_large_libraries(folder: Path) -> None:
    """The kit unpacks them when it first runs."""
    for library in [one for one in folder.iterdir() if one.stat().st_size > 2 << 20]:
        Path(f"{library}.xz").write_bytes(lzma.compress(library.read_bytes(), preset=1))
        library.unlink()


def main(build: Path, kit: Path) -> None:
    environment = portable.conda_environment(build)
    if environment is None:
        sys.exit("dev: the kit needs the conda environment's libraries")
    if kit.exists() and any(kit.iterdir()) and not (kit / "checks").is_dir():
        sys.exit(f"dev: {kit} holds something else than a kit")
    shutil.rmtree(kit, ignore_errors=True)
    shutil.copytree(ROOT / "packaging/gpu_kit", kit, ignore=shutil.ignore_patterns("__pycache__"))
    portable.copy_installation(build, kit / "harness")
    copy_files(BUILT_FOR_TESTS, build, kit / "harness")
    copy_files(SOURCES, ROOT, kit / "source")
    bundled = portable.bundle_libraries(environment, kit / "harness")
    portable.copy_licences(
        environment, [*bundled, *add_vulkan(environment, kit / "vulkan")], kit / "licences"
    )

    pack_large_libraries(kit / "harness/lib/harness/libraries")

    size = sum(file.stat().st_size for file in kit.rglob("*") if file.is_file())
    if size > MOST_BYTES:
        sys.exit(f"dev: the kit has {size >> 20} MiB, and may have {MOST_BYTES >> 20}")
    print(f"dev: wrote {kit}, {size / 2**20:.1f} MiB. On the GPU host: {kit.name}/run OUT_DIR")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
