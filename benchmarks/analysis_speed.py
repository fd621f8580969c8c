"""Takes the whole analysis's CPU time, beside that of release 0.1.0, on a seeded draw from a folder of songs.

Usage: python benchmarks/analysis_speed.py SONGS CHECKOUT_OF_0.1.0
"""

import os
import random
import subprocess
import sys
from pathlib import Path

SONGS, ROUNDS = 200, 3
TIMER = """
import sys, time, tuneit
from tuneit.midi.read import parse_midi
if hasattr(tuneit, "chart"):
    from tuneit.analysis.analyse import analyse
    networks = [tuneit.load_model(threads=1)]
else:
    from tuneit.analysis.chart import analyse
    networks = []
seconds = []
for path in sys.argv[1:]:
    try:
        song, started = parse_midi(open(path, "rb").read()), time.process_time()
        analyse(song, *networks)
        seconds.append(time.process_time() - started)
    except tuneit.MidiError:
        pass
print(sum(seconds) / len(seconds))
"""


def main(folder, checkout):
    songs = random.Random(11).sample(sorted(Path(folder).rglob("*.mid")), SONGS)

    def milliseconds(**environment):
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment
        return 1000 * float(subprocess.check_output([sys.executable, "-c", TIMER, *songs], env=environment))

    rounds = [(milliseconds(PYTHONPATH=f"{checkout}/infer_pkg"), milliseconds()) for _ in range(ROUNDS)]
    before, now = map(min, zip(*rounds, strict=True))
    print(f"0.1.0: {before:.1f} ms a song; now: {now:.1f} ms, {now / before:.2f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
