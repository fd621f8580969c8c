import mido
import pytest

import tuneit
from making import ODE, SAINTS, band, band_file, keys, meta, midi, part, track
from tuneit.batch.sources import read_midi

INK = """[...document.querySelectorAll('.roll')].map(
    roll => roll.getContext('2d').getImageData(0, 0, roll.width, roll.height).data.filter(Boolean).length)"""


@pytest.fixture
def report(cli, tmp_path):
    cli("transfer", ODE, "--to", "jazz", "-o", tmp_path / "out.mid", "--report").ok()
    return tmp_path / "out.html"


@pytest.fixture
def opened(page, report):
    page.goto(report.as_uri())
    return page


def notes_of(page, song, name):
    return page.evaluate(
        "([n, name]) => songs[n].notes.pitch.filter((_, i) => songs[n].parts[songs[n].notes.part[i]].name === name)",
        [song, name],
    )


def is_on_screen(page, selector):
    return page.evaluate(
        "s => [...document.querySelectorAll(s)].map(e => e.getBoundingClientRect())"
        ".every(r => r.top >= 0 && r.bottom <= innerHeight && r.right <= innerWidth)",
        selector,
    )


def test_the_page_draws_plays_and_switches_at_the_same_bar(opened):
    assert min(opened.evaluate(INK)) > 10_000
    for key in ("ArrowRight", "ArrowRight", "b"):
        opened.keyboard.press(key)
    assert opened.input_value("#bar") == "3"
    assert opened.get_attribute("[data-song='1']", "aria-pressed") == "true"
    opened.wait_for_function("position > 2.1")
    opened.evaluate("window.meter = new AnalyserNode(player.context); player.synth.output.connect(meter)")
    opened.wait_for_function(
        "(samples => (meter.getFloatTimeDomainData(samples), Math.max(...samples) > 0.01))(new Float32Array(1024))"
    )
    opened.keyboard.press("a")
    assert opened.evaluate("player.playing && player.notes === songs[0].notes && position > 2")


@pytest.mark.parametrize("size", [(1280, 800), (390, 720)])
def test_the_first_screen_says_what_each_side_and_each_colour_is(opened, size):
    opened.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    assert opened.locator(".side").all_inner_texts() == ["original", "rewritten as jazz"]
    assert opened.evaluate("songs[1].parts.map(part => part.name)") == ["Melody", "Accompaniment", "Bass", "Drums"]
    assert len(set(opened.evaluate("songs[1].colours"))) == 4 and is_on_screen(opened, ".parts li")


def test_chords_sections_pitches_bars_and_time_are_labelled(opened):
    texts = opened.evaluate(
        """() => {
        const texts = {roll: [], along: []};
        CanvasRenderingContext2D.prototype.fillText = function (text) { texts[this.canvas.className].push(`${text}`) };
        moveTo(4);
        return texts;
    }"""
    )
    assert {"D", "1 A", "C4", "2"} <= set(texts["roll"]) and {"1", "9"} <= set(texts["along"])
    assert opened.inner_text("#elapsed") == f"0:08 / 0:{int(mido.MidiFile(ODE).length)}"


def test_mute_and_solo_choose_what_sounds(opened):
    def sounding():
        script = """() => {
            const heard = new Set(), sound = Synth.prototype.sound;
            Synth.prototype.sound = function (bus, note, ...times) {
                heard.add(note.pitch);
                return sound.call(this, bus, note, ...times);
            };
            moveTo(0, 1, true);
            Synth.prototype.sound = sound;
            return [...heard];
        }"""
        return set(opened.evaluate(script))

    everything, bass, card = sounding(), set(notes_of(opened, 1, "Bass")), opened.locator(".card").nth(1)
    card.get_by_label("Solo Bass").click()
    soloed = sounding()
    card.get_by_label("Solo Bass").click()
    card.get_by_label("Mute Bass").click()
    assert soloed and soloed <= bass and sounding() == everything - soloed != set()


@pytest.mark.parametrize("strength", [0, 1])
def test_it_marks_the_melody_that_the_transfer_used(page, cli, tmp_path, strength):
    cli(
        "transfer",
        SAINTS,
        "--to",
        "pop",
        "--melody-track",
        3,
        "--strength",
        strength,
        "--report",
        "-o",
        tmp_path / "out.mid",
    ).ok()
    page.goto((tmp_path / "out.html").as_uri())
    assert (
        notes_of(page, 0, "Melody") == notes_of(page, 1, "Melody") == part(read_midi(SAINTS), "Bass")["pitch"].tolist()
    )


def test_compare_alone_finds_that_melody_too(page, tmp_path):
    result = tuneit.rewrite(SAINTS, "classic", melody_track=3).to_bytes()
    page.goto(tuneit.compare(SAINTS, result, tmp_path / "page.html").as_uri())
    assert notes_of(page, 0, "Melody") == part(read_midi(SAINTS), "Bass")["pitch"].tolist()


def test_shortcuts_work_wherever_the_focus_is(opened):
    opened.click("text=Hear B")
    assert opened.evaluate("player.playing && heard === 1")
    opened.keyboard.press("Space")
    assert not opened.evaluate("player.playing")
    opened.focus("#zoom")
    for key in ("Home", "ArrowRight"):
        opened.keyboard.press(key)
    assert (opened.input_value("#zoom"), opened.input_value("#bar")) == ("16", "2")


def test_the_strip_marks_the_view_and_a_click_on_it_keeps_the_version(opened):
    opened.select_option("#zoom", "4")
    opened.evaluate(
        "() => { CanvasRenderingContext2D.prototype.strokeRect = (x, y, width) => { window.framed = [x, width]; }; }"
    )
    strip = opened.locator(".along").nth(1)
    width = strip.bounding_box()["width"]
    strip.click(position={"x": 0.52 * width, "y": 5})
    first, bars = opened.evaluate("[view.first, totalBars]")
    assert opened.evaluate("heard") == 0 and opened.input_value("#bar") == "9"
    assert opened.evaluate("framed") == pytest.approx([first / bars * width, 4 / bars * width], abs=3)


def test_on_a_phone_any_bar_can_be_typed_and_the_roll_dragged(page, tmp_path):
    long = band_file(band(bars=613))
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(tuneit.compare(long, long, tmp_path / "page.html").as_uri())
    page.click("#bar")
    page.keyboard.type("400\n")
    assert page.evaluate("[position, view.first]") == [399, 398]
    box = page.locator(".roll").first.bounding_box()
    page.mouse.move(300, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(300 - (box["width"] - 26) / 2, box["y"] + 60, steps=4)
    page.mouse.up()
    assert page.evaluate("[position, view.first]") == pytest.approx([399, 400], abs=0.05)


def test_the_page_fits_a_phone_and_names_stay_text(page, cli, tmp_path):
    name = "</script><img src=x onerror=alert(1)>$data"
    path = tmp_path / f"<b>{'long' * 30}.mid"
    path.write_bytes(
        midi(track([(0, meta(0x03, name.encode())), *keys(band()[1], 0)]), track(keys(band()[0], 1)), division=480)
    )
    cli("compare", path, ODE, "-o", tmp_path / "page.html").ok()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "page.html").as_uri())
    assert name in page.inner_text(".parts") and page.inner_text(".name") == path.name
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
