import shutil

from tuneit.runtime.model import SHIPPED


def test_a_damaged_model_says_what_is_wrong(cli, song, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    arguments = "transfer", song, "--to", "jazz", "--model", folder
    (folder / "band.onnx").write_bytes(b"oops")
    cli(*arguments).fails(1, "band.onnx", "checksum")
    (folder / "band.onnx").unlink()
    cli(*arguments).fails(1, "band.onnx", "missing")
    (folder / "manifest.json").write_text('{"format_version": 99}')
    cli(*arguments).fails(1, "version 99", "newer")
    (folder / "manifest.json").write_text("[]")
    cli(*arguments).fails(1, "damaged manifest")
    (folder / "manifest.json").unlink()
    cli(*arguments).fails(1, "not a model folder")
