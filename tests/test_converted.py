import os
import time

from qgcore.converted import converted


def test_a_new_conversion_drops_only_the_models_unused_for_a_month(tmp_path, monkeypatch):
    monkeypatch.setenv("QG_CACHE", str(tmp_path))
    written = []

    def get(key):
        def write(folder):
            folder.mkdir()
            written.append(key)

        return converted("a model", key, write)

    used, unused, long_ago = get("used"), get("unused"), time.time() - 31 * 24 * 3600
    for folder in (used, unused):
        os.utime(folder, (long_ago, long_ago))
    get("used")
    new = get("new")
    assert written == ["used", "unused", "new"]
    assert set(new.parent.glob("*/")) == {used, new}
