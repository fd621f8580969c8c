import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tuneit
from making import GREENSLEEVES, ODE, SAINTS
from tuneit.batch.scoring import score_across_songs
from tuneit.batch.sources import read_midi
from tuneit.batch.workers import parallel_map
from tuneit.genre.scores import make_scorer
from tuneit.runtime.batching import BatchingSession
from tuneit.runtime.classifier import played_phrases
from tuneit.runtime.devices import Session
from tuneit.runtime.model import SHIPPED


def test_batching_across_songs_gives_the_same_scores(model, folder):
    alone = list(tuneit.score_many(folder, jobs=1))
    together = list(score_across_songs([score.path for score in alone], make_scorer(model), jobs=1))
    assert [(score.genre, score.error) for score in together] == [(score.genre, score.error) for score in alone]
    assert together[-1].probabilities == pytest.approx(alone[-1].probabilities, abs=1e-3)


def test_songs_that_wait_for_the_device_share_a_batch(model, monkeypatch):
    session, sizes = BatchingSession((SHIPPED / "cnn.onnx").read_bytes()), []
    run_for = Session.run_for
    songs = [played_phrases(read_midi(path), model)[1].astype(np.float32) for path in (ODE, SAINTS, GREENSLEEVES)]
    alone = [model.judge().probabilities(song) for song in songs]
    monkeypatch.setattr(Session, "run_for", lambda *call: sizes.append(len(call[2])) or run_for(*call))
    with ThreadPoolExecutor(4) as pool:
        with session.device_lock:
            answers = [pool.submit(session.run, "probabilities", song) for song in [*songs, songs[0][..., :5]]]
            while session.waiting.qsize() < 4:
                time.sleep(0.001)
        for answer, expected in zip(answers, alone, strict=False):
            np.testing.assert_allclose(answer.result(), expected, atol=1e-4)
        assert "dimension" in str(answers[3].exception())
    assert sorted(sizes) == [len(songs[0]), sum(map(len, songs))]


def test_the_threads_that_feed_a_gpu_write_what_processes_do(folder, tmp_path, monkeypatch):
    def written(name):
        results = tuneit.transfer_many(folder, "pop", tmp_path / name, jobs=2)
        return [result.error or result.output.read_bytes() for result in results]

    by_processes = written("processes")
    monkeypatch.setattr(
        "tuneit.batch.transferring.parallel_map", lambda *call, **_: parallel_map(*call, in_threads=True)
    )
    assert written("threads") == by_processes
