import json
import shutil

import pytest


@pytest.fixture
def study(train_cli, corpus, tmp_path):
    for genre, source in (("classic", "ripple"), ("jazz", "Stomp")):
        shutil.copytree(corpus / source, tmp_path / "songs" / genre)
    train_cli("prepare", tmp_path / "songs", "--out", tmp_path / "data").ok()
    train_cli("study", "make", "--data", tmp_path / "data", "--out", tmp_path / "study", "--seed", 1).ok()
    return tmp_path / "study"


def test_a_scripted_listener_is_tallied(train_cli, page, study, tmp_path):
    key = json.loads((study / "key.json").read_text())
    page.goto((study / "study.html").as_uri())
    assert all(question.keys() == {"clips"} for question in page.evaluate("study.questions"))
    assert ".mid" not in page.content()
    page.get_by_role("button", name="Play", exact=True).first.click()
    page.wait_for_function("player.time > 0.1")
    for number, question in enumerate(key["questions"]):
        page.check(f"input[name='{number}'][value='{'jazz' if question['kind'] == 'genre' else 4}']")
    for name in ("first.json", "saved-again.json"):
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(tmp_path / "answers" / name)

    lines = train_cli("study", "tally", study, tmp_path / "answers").ok().out.splitlines()
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    assert lines[0] == "1 listeners"
    assert ["classic to jazz", "0", "2", "0", "100.0", "34.2 to 100.0"] in rows
    assert ["real classic", "0", "2", "0", "0.0", "0.0 to 65.8"] in rows
    assert ["jazz to classic", "0", "0", "0", "1", "0", "4.00", "needs two listeners"] in rows


def test_answers_to_another_study_are_refused(train_cli, study, tmp_path):
    (tmp_path / "other.json").write_text(json.dumps({"study": "other", "listener": "1", "answers": []}))
    train_cli("study", "tally", study, tmp_path / "other.json").fails(1, "other.json", "another study")
