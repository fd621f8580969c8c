import pytest

from making import ODE, band, keys, meta, midi, track

INK = """[...document.querySelectorAll('.roll')].map(
    roll => roll.getContext('2d').getImageData(0, 0, roll.width, roll.height).data.filter(Boolean).length)"""


@pytest.fixture
def report(cli, tmp_path):
    cli("transfer", ODE, "--to", "jazz", "-o", tmp_path / "out.mid", "--report").ok()
    return tmp_path / "out.html"


def test_the_page_draws_plays_and_switches_at_the_same_bar(page, report):
    page.goto(report.as_uri())
    assert "Melody kept 100%" in page.inner_text("#kept")
    assert min(page.evaluate(INK)) > 10_000
    for key in ("ArrowRight", "ArrowRight", "b"):
        page.keyboard.press(key)
    assert page.inner_text("#place").startswith("bar 3 of")
    assert page.get_attribute("[data-song='1']", "aria-pressed") == "true"
    page.keyboard.press("Space")
    page.wait_for_function("position > 2.1")
    page.evaluate("window.meter = new AnalyserNode(player.context); player.output.connect(meter)")
    page.wait_for_function(
        "(samples => (meter.getFloatTimeDomainData(samples), Math.max(...samples) > 0.01))(new Float32Array(1024))"
    )
    page.keyboard.press("a")
    assert page.evaluate("player.playing && player.notes === songs[0].notes && position > 2")


def test_the_page_fits_a_phone_and_names_stay_text(page, cli, tmp_path):
    name = "</script><img src=x onerror=alert(1)>$data"
    path = tmp_path / f"<b>{'long' * 30}.mid"
    path.write_bytes(midi(track([(0, meta(0x03, name.encode())), *keys(band()[0], 0)]), division=480))
    cli("compare", path, ODE, "-o", tmp_path / "page.html").ok()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "page.html").as_uri())
    assert name in page.inner_text(".tracks") and page.inner_text(".name") == path.name
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
