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
    assert all(question.keys() == {"clips"} for question in page.evaluate("data.questions"))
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


def answer(page, study, choice, numbers=None):
    questions = json.loads((study / "key.json").read_text())["questions"]
    for number in numbers or range(len(questions)):
        page.check(f"input[name='{number}'][value='{choice if questions[number]['kind'] == 'genre' else 4}']")


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)


def heard_as(train_cli, study, folder):
    """The number of listeners, and how often each genre was heard."""
    lines = train_cli("study", "tally", study, folder).ok().out.splitlines()
    rows = [line.split("|")[2:4] for line in lines[4:8]]
    return int(lines[0].split()[0]), [sum(int(row[column]) for row in rows) for column in (0, 1)]


def test_answers_last_through_a_reload_and_the_latest_save_counts_once(train_cli, page, study, tmp_path):
    page.goto((study / "study.html").as_uri())
    answer(page, study, "jazz", [0, 1, 2])
    page.reload()
    assert page.locator("input:checked").count() == 3 and page.inner_text("#count") == "3 of 10 answered"
    answer(page, study, "jazz")
    save(page, tmp_path / "answers/z.json")
    assert page.inner_text("#status").startswith("Saved")
    page.reload()
    answer(page, study, "classic", [0])
    assert "save again" in page.inner_text("#status")
    save(page, tmp_path / "answers/a.json")
    (tmp_path / "answers/z.json").touch()
    assert heard_as(train_cli, study, tmp_path / "answers") == (1, [1, 7])
    page.click("#fresh")
    answer(page, study, "classic")
    save(page, tmp_path / "answers/friend.json")
    assert heard_as(train_cli, study, tmp_path / "answers") == (2, [9, 7])


def test_of_files_with_no_time_the_browsers_last_copy_counts(train_cli, study, tmp_path):
    key = json.loads((study / "key.json").read_text())
    (tmp_path / "answers").mkdir()
    for name, genre in (("answers-1-2345 (10)", "classic"), ("answers-1-2345 (2)", "jazz"), ("answers-1-2345", "jazz")):
        content = {"study": key["id"], "listener": "1-2345", "answers": [genre] * 8 + ["4"] * 2}
        (tmp_path / f"answers/{name}.json").write_text(json.dumps(content))
    assert heard_as(train_cli, study, tmp_path / "answers") == (1, [8, 0])


def test_a_skipped_question_comes_into_view_whole_and_play_shows_its_state(page, study):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((study / "study.html").as_uri())
    answer(page, study, "jazz", [0, *range(2, 10)])
    page.click("#save")
    question = page.locator("fieldset").nth(1)
    box = question.bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] < page.locator(".progress").bounding_box()["y"]
    assert page.inner_text("#status") == "Question 2 has no answer."
    for label in ("Stop", "Play"):
        question.get_by_role("button").click()
        assert question.get_by_role("button").inner_text().startswith(label)
