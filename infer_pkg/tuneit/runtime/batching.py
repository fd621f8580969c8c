"""Lets songs that are being worked on at the same time share the batches sent to a GPU."""

import threading
from collections import defaultdict
from concurrent.futures import Future
from queue import SimpleQueue

import numpy as np

from tuneit.music.arrays import OnnxValue
from tuneit.runtime.devices import Session

Request = tuple[tuple[str, ...], tuple[OnnxValue, ...], Future[list[OnnxValue]]]


class BatchingSession(Session):
    """While the device is busy, other threads' requests gather. The next thread to get it runs them all as one."""

    def __init__(self, model: bytes, device: str = "cpu", threads: int = 0, name: str = "the network") -> None:
        super().__init__(model, device, threads, name)
        self.device_lock = threading.Lock()
        self.waiting: SimpleQueue[Request] = SimpleQueue()

    def run_for(self, outputs: list[str], *inputs: OnnxValue) -> list[OnnxValue]:
        answer: Future[list[OnnxValue]] = Future()
        self.waiting.put((tuple(outputs), inputs, answer))
        with self.device_lock:
            alike: dict[object, list[Request]] = defaultdict(list)
            while not answer.done() and not self.waiting.empty():
                names, arrays, _ = request = self.waiting.get()
                alike[names, *(values.shape[1:] for values in arrays)].append(request)
            for requests in alike.values():
                self._answer(requests)
        return answer.result()

    def _answer(self, requests: list[Request]) -> None:
        names, inputs, answers = zip(*requests, strict=True)
        try:
            results = super().run_for(list(names[0]), *map(np.concatenate, zip(*inputs, strict=True)))
        except Exception as error:
            for answer in answers:
                answer.set_exception(error)
            return
        ends = np.cumsum([len(arrays[0]) for arrays in inputs])[:-1]
        for answer, *own in zip(answers, *(np.split(result, ends) for result in results), strict=True):
            answer.set_result(own)
