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


def test_a_damaged_install_is_reported_once_when_the_file_is_needed(cli, song, tmp_path, monkeypatch):
    monkeypatch.setattr("tuneit.runtime.model.SHIPPED", shutil.copytree(SHIPPED, tmp_path / "shipped"))
    (tmp_path / "shipped" / "chords.onnx").write_bytes(b"oops")
    cli("score", song).ok()
    cli("transfer", song, "--to", "jazz").fails(1, "chords.onnx", "checksum")
