import json

from making import SAINTS


def test_info_finds_the_melody_and_lists_the_model(cli):
    facts = json.loads(cli("info", SAINTS, "--json").ok().out)
    assert (facts["metre"], facts["melody_track"]) == (["4/4"], 1)
    assert [track["name"] for track in facts["tracks"]] == ["Trumpet", "Piano", "Bass"]
    assert "jazz, pop, ragtime" in cli("info").ok().out
