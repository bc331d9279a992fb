"""Download a dataset's official files, unless they are in data/raw already."""

from qgcore import layout
from qgcore.config.data import Download
from qgcore.corpora.download import RemoteFile, fetch
from qgcore.stages.runner import Stage, run_stage


def main(stage: Stage) -> None:
    download = stage.params.load(Download, "downloads", stage.name)
    files = [RemoteFile(name, file.url, file.checksum) for name, file in download.files.items()]
    fetch(files, layout.RAW / stage.name, download.retries)


if __name__ == "__main__":
    run_stage(main)
